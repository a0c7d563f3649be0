import pytest

import cdpchat
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home
from cdpchat.settings.names import match_provider
from cdpchat.settings.sites import load_site, site_names

SITE = """\
url = "http://127.0.0.1:7860/"  # Café
[page]
composer = ["textarea"]
answer = [".bot", '[aria-label="Réponse"]']
stop = ["button.stop"]
"""


@pytest.fixture
def write(home):
    def write(name, content):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Home.locate(home)

    return write


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_ordinary_file_reads_like_a_clean_one(write, encoding, line_end):
    home = write("sites/Mine.TOML", SITE.replace("\n", line_end).encode(encoding))
    assert load_site(home, "mine").page.answer == (".bot", '[aria-label="Réponse"]')


def test_a_file_overrides_single_keys_of_a_built_in_site(write):
    shipped = load_site(write("config.toml", ""), "perplexity")
    home = write("sites/perplexity.toml", '[page]\nstop = ".halt"\n[wire]\nsend = ["/v2/ask"]')
    site = load_site(home, "perplexity")
    assert (site.page.stop, site.wire.send) == ((".halt",), ("/v2/ask",))
    assert (site.page.answer, site.wire.format) == (shipped.page.answer, shipped.wire.format)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "url is missing; page is missing"),
        ("url = ", "not valid TOML"),
        (r'url = "C:\Users"', "single quotes"),
        (r'url = "C:\Program Files"', "single quotes"),
        ('answer = [".a"]\n' + SITE, r"answer belongs under \[page\]"),
        (b"\x89PNG\0\0\0\r", "not a text file"),
        (SITE.replace("composer", "composr"), r"page.composr is not a known key \(did you mean"),
        (SITE.replace('["textarea"]', "[]"), "page.composer needs at least one"),
        (SITE.replace('["textarea"]', "[1]"), "page.composer must be a list of texts"),
        (SITE.replace("http://", "file://"), "url must be a whole address"),
        (SITE.replace("7860", "port"), "url must be a whole address"),
        ('url = "http://a.test/"\npage = 1', r"page must be a \[table\]"),
        ("min_interval_s = -1\n" + SITE, "min_interval_s must be a number"),
        ("min_interval_s = inf\n" + SITE, "min_interval_s must be a number"),
        ('capture = "dom"\n' + SITE, "capture must be one of 'wire', 'page'"),
        ("version = 2\nnovel = 1\n" + SITE, "Upgrade cdpchat"),
        (SITE + '[wire]\nformat = "x"\nsend = ["/a"]', "wire.format must be one of"),
    ],
)
def test_a_broken_site_file_is_named_with_its_key_and_spoils_no_other(write, content, problem):
    home = write("sites/mine.toml", content)
    with pytest.raises(cdpchat.InvalidRequest, match=f"mine.toml.*{problem}"):
        load_site(home, "mine")
    assert {"demo", "mine", "perplexity"} <= set(site_names(home))
    assert load_site(home, "perplexity").wire


def test_arguments_override_the_environment_which_overrides_the_file(write, monkeypatch):
    home = write("config.toml", 'cdp_url = "file"\n[policy]\nsecret = "allow"')
    assert (load_config(home).cdp_url, load_config(home).policy.secret) == ("file", "allow")
    monkeypatch.setenv("CDPCHAT_CDP_URL", "environment")
    assert load_config(home).cdp_url == "environment"
    config = load_config(home, cdp_url="argument", policy=cdpchat.Policy())
    assert (config.cdp_url, config.policy.secret) == ("argument", "block")


def test_a_mistake_in_the_config_is_never_passed_over(write):
    with pytest.raises(cdpchat.InvalidRequest, match=r"config\.toml: policy\.secret must be one"):
        load_config(write("config.toml", '[policy]\nsecret = "alow"'))


NAMES = ["chatgpt", "deepseek", "gemini", "my-chat", "perplexity"]


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("ChatGPT Web", "chatgpt"),
        ("chat-gpt", "chatgpt"),
        ("chatgpt_web", "chatgpt"),
        (" Perplexity AI ", "perplexity"),
        ("https://www.perplexity.ai/", "perplexity"),
        ("Google Gemini", "gemini"),
        ("chat.deepseek.com", "deepseek"),
        ("My Chat", "my-chat"),
    ],
)
def test_a_provider_may_be_spelled_as_people_do(spelling, name):
    assert match_provider(spelling, NAMES) == name


def test_a_typo_gets_a_suggestion_and_is_not_guessed_at():
    with pytest.raises(cdpchat.InvalidRequest, match="Did you mean 'perplexity'"):
        match_provider("perplexty", NAMES)
    with pytest.raises(cdpchat.InvalidRequest, match="Known: chatgpt, "):
        match_provider("", NAMES)
