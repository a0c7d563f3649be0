"""`cdpchat config`."""

import json

import pytest

from cdpchat.cli import _run
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home

WRITTEN = """\
# Café settings

chrome = 'old'  # mine

# What may leave
[policy]
pii = "redact"  # always

[[policy.rules]]
name = "ticket"
pattern = 'T-\\d+'
"""


@pytest.fixture
def config(capsys, monkeypatch):
    monkeypatch.delenv("CDPCHAT_CHROME", raising=False)

    def run(*arguments, status=0):
        assert _run(["config", *arguments]) == status, capsys.readouterr()
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def file(home):
    home.mkdir()
    return home / "config.toml"


def test_the_path_is_shown_and_reading_writes_nothing(config, home):
    path = str(home / "config.toml")
    assert config() == config("path") == f"{path}\n"
    assert json.loads(config("--json")) == {"file": path, "exists": False}
    assert config("get", "policy.secret") == "block\n"
    assert 'serve.default_provider = ""\n' in config("get")
    assert json.loads(config("get", "--json"))["gateway"]["bind"] == "127.0.0.1"
    assert config("unset", "chrome") == "chrome is not in the file.\n"
    assert not home.exists()


@pytest.mark.parametrize("before", [None, WRITTEN], ids=["new", "written"])
@pytest.mark.parametrize(
    ("key", "words", "value"),
    [
        ("default_provider", ["ChatGPT/GPT 5.1"], "chatgpt/GPT 5.1"),
        ("chrome", [r"C:\Users\Zoë 茶\new\chrome.exe"], r"C:\Users\Zoë 茶\new\chrome.exe"),
        ("everyday_chrome_dir", ["true"], "true"),
        ("everyday_chrome", ["True"], True),
        ("version", ["1"], 1),
        ("policy.secret", ["redact"], "redact"),
        ("policy.deny_files", ["[ab]*.pem", "*.{a,b}"], ["[ab]*.pem", "*.{a,b}"]),
        ("gateway.allowed_hosts", ['["a", "b"]'], ["a", "b"]),
        ("serve.allowed_origins", ["[]"], []),
        ("serve.models.gpt-4.1", ["claude"], "claude"),
        (
            "policy.rules",
            ["[{name = 'n', pattern = 'p+'}]"],
            [{"name": "n", "pattern": "p+", "category": "secret"}],
        ),
    ],
)
def test_a_value_is_taken_by_its_keys_type(config, file, before, key, words, value):
    if before:
        file.write_text(before, "utf-8")
    config("set", key, *words)
    assert json.loads(config("get", key, "--json")) == {"key": key, "value": value}
    assert json.loads(config("unset", key, "--json"))["changed"]
    assert not json.loads(config("unset", key, "--json"))["changed"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_rest_of_the_file_keeps_its_very_bytes(config, file, encoding, newline):
    def saved(text):
        return text.replace("\n", newline).encode(encoding)

    file.write_bytes(saved(WRITTEN))
    config("set", "policy.pii", "allow")
    config("set", "default_provider", "demo")
    wanted = WRITTEN.replace('"redact"', '"allow"')
    assert file.read_bytes() == saved(wanted.replace("mine\n", 'mine\ndefault_provider = "demo"\n'))
    config("unset", "default_provider")
    assert file.read_bytes() == saved(wanted)


def test_the_first_key_goes_between_the_files_comment_and_the_tables(config, file):
    file.write_text("# Mine\n\n# Strict\n[policy]\n")
    config("set", "chrome", "x")
    assert file.read_text() == '# Mine\n\nchrome = "x"\n\n# Strict\n[policy]\n'


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["set", "default_provder", "demo"], "Did you mean default_provider?"),
        (["get", "secret"], "Did you mean policy.secret?"),
        (["unset", "policy.pi"], "Did you mean policy.pii?"),
        (["set", "default_provider", "cluade/Opus"], "Did you mean 'claude'?"),
        (["set", "policy.secret", "maybe"], "must be one of 'block', 'redact', 'allow'"),
        (["set", "everyday_chrome", "ture"], "must be true or false"),
        (["set", "version", "2"], "format version 2"),
        (["set", "chrome", "Program", "Files"], "takes one value"),
        (["set", "chrome"], "Give a value"),
        (["set", "policy.deny_files", '["a"'], "not a list"),
        (["unset", "policy"], "is a table"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(config, file, arguments, told):
    file.write_text(WRITTEN, "utf-8")
    assert told in config(*arguments, status=2)
    assert file.read_text("utf-8") == WRITTEN


def test_a_broken_file_is_repaired_one_mistake_at_a_time(config, file):
    file.write_text('chrome = "C:\\Users\\me" # mine\ncolour = 1\n[policy]\npii = "never"\n')
    assert "not valid TOML" in config("set", "default_provider", "demo", status=2)
    assert "still has a mistake" in config("set", "chrome", "C:\\Users\\me")
    assert "colour" in config("set", "default_provider", "demo", status=2)
    assert "still has a mistake" in config("unset", "colour")
    assert config("set", "policy.pii", "redact") == 'policy.pii = "redact"\n'
    assert load_config(Home.locate()).chrome == "C:\\Users\\me"
    assert "# mine" in file.read_text()


def test_a_variable_that_overrides_the_file_is_pointed_out(config, monkeypatch):
    monkeypatch.setenv("CDPCHAT_CHROME", "theirs")
    assert "CDPCHAT_CHROME is set" in config("set", "chrome", "ours")
    assert config("get", "chrome") == "theirs\n"


@pytest.mark.parametrize("arguments", ["sett a", "set nope 1"])
async def test_an_error_speaks_of_no_prompt_and_no_send(cli, arguments):
    done = await cli("config", *arguments.split())
    assert (done.returncode, "prompt" in done.err, "sent" in done.err) == (2, False, False)
