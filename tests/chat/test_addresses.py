"""What is made of the addresses that a caller gives, before any browser is touched."""

import pytest

import cdpchat
from cdpchat.chat.addresses import address_to_load, same_project
from cdpchat.settings.sites import builtin_site
from cdpchat.testing import Script, connect
from cdpchat_drivers.site import PageHooks, Site
from tests.library.support import failure

ID = "67ab3c1f-9e2d-4b5a-8c7d-6e5f4a3b2c1d"
OWN = Site(name="own", url="http://localhost:8080/", page=PageHooks(composer=(), answer=()))


def site(name):
    return builtin_site(name) or OWN


@pytest.mark.parametrize(
    ("name", "given", "loaded"),
    [
        ("chatgpt", f"http://www.ChatGPT.com/c/{ID}?model=x#end", f"https://chatgpt.com/c/{ID}"),
        ("chatgpt", f"https://chatgpt.com/g/g-p-1-plans/c/{ID}", None),
        ("gemini", "https://gemini.google.com/u/1/app/0a1b2c3d4e5f6071", None),
        (
            "perplexity",
            "https://perplexity.ai/search/tea-Ab.c_1",
            "https://www.perplexity.ai/search/tea-Ab.c_1",
        ),
        ("own", "http://localhost:8080/c/trip?q=Hello", "http://localhost:8080/c/trip"),
        ("own", "http://localhost:8080/?q=hi&say=a+b&chat=7", "http://localhost:8080/?chat=7"),
        ("own", "http://localhost:8080/#/chat/7", None),
    ],
)
def test_only_what_names_the_chat_is_loaded(name, given, loaded):
    assert address_to_load(site(name), "conversation", given) == (loaded or given)


@pytest.mark.parametrize(
    ("name", "option", "url", "words"),
    [
        ("chatgpt", "conversation", f"https://claude.ai/chat/{ID}", "not on chatgpt.com"),
        ("chatgpt", "conversation", f"https://chatgpt.com.example.org/c/{ID}", "not on"),
        ("chatgpt", "conversation", f"https://chatgpt.com@example.org/c/{ID}", "not on"),
        ("chatgpt", "conversation", "https://[", "not on"),
        ("chatgpt", "conversation", f"chatgpt.com/c/{ID}", "whole address"),
        ("chatgpt", "conversation", "https://chatgpt.com/?q=Hello", "not the address"),
        ("chatgpt", "conversation", f"https://chatgpt.com/share/{ID}", "not the address"),
        ("chatgpt", "conversation", "https://chatgpt.com/c/%2e%2e", "not the address"),
        ("chatgpt", "session", "https://chatgpt.com/g/g-p-1/project", "a project's"),
        ("perplexity", "conversation", "https://www.perplexity.ai/search/new?q=x", "not the"),
        ("claude", "project", f"https://claude.ai/chat/{ID}", "a conversation's"),
        ("deepseek", "project", "https://chat.deepseek.com/p/1", "no projects"),
        ("demo", "conversation", "http://127.0.0.1:1/c/1", "keeps no chats"),
        ("claude", "conversation", "https://claude.ai/chat/AKIA" + "Q7" * 8, "policy"),
    ],
)
async def test_any_other_address_is_refused_with_no_browser(name, option, url, words):
    async with cdpchat.connect(cdp_url="http://chrome.example.test:9222") as chat:
        error = await failure(chat.ask(name, "Hello", **{option: url}))
    assert (error.sent, words in error.message) == ("no", True), error.message


@pytest.mark.parametrize(
    ("name", "asked", "shown", "same"),
    [
        ("claude", f"/project/{ID}", f"/cowork/project/{ID}", True),
        ("claude", f"/project/{ID}", "/projects", False),
        ("claude", f"/project/{ID}", f"/project/{ID[:-1]}0", False),
        ("chatgpt", "/g/g-p-67ab3c1f9e2d/project", "/g/g-p-67ab3c1f9e2d-plans/project", True),
        ("chatgpt", "/g/g-p-1-architecture/project", "/g/g-p-2-architecture/project", False),
    ],
)
def test_a_project_is_known_by_its_id(name, asked, shown, same):
    host = site(name).url.removesuffix("new").rstrip("/")
    assert same_project(site(name), host + asked, host + shown) == same


async def test_options_that_name_two_chats_send_nothing():
    script = Script().reply("site", "1").reply("site", "2")
    async with connect(script) as chat:
        url = (await chat.ask("site", "One")).conversation_url
        await chat.ask("site", "Two", session="mine")
        for options in (
            {"conversation": url, "session": "mine"},
            {"conversation": url, "new_chat": True},
            {"conversation": url, "project": url},
            {"conversation": url, "temporary": True},
            {"session": url, "new_chat": True},
            {"project": url, "session": "mine"},
        ):
            assert (await failure(chat.ask("site", "?", **options))).code == "INVALID_REQUEST"
        compared = chat.compare(["site"], "?", conversation=url)
        assert (await failure(compared)).code == "INVALID_REQUEST"
    assert script.prompts == ["One", "Two"]
