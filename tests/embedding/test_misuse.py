"""Each usual slip is met with what to write instead, and a strict script refuses as a site does."""

import pytest

import cdpchat
from cdpchat.testing import Script, connect
from tests.library.support import failure


async def test_slips_of_form():
    with pytest.raises(TypeError, match=r"cdpchat\.sync\.connect"), cdpchat.connect():
        pass
    with pytest.raises(TypeError, match="async with"), cdpchat.aio.connect():
        pass
    with pytest.raises(TypeError, match="async with"):
        await cdpchat.connect()
    script = Script().reply("site", "Hello")
    async with connect(script) as chat:
        with pytest.raises(TypeError, match=r"async with chat\.stream"):
            async for _ in chat.stream("site", "Hi"):
                pass
    with cdpchat.sync.connect() as chat, pytest.raises(TypeError, match=r"`with chat\.stream"):
        next(iter(chat.stream("demo", "Hi")))
    with pytest.raises(cdpchat.InvalidRequest, match="policy must"):
        cdpchat.sync.connect(policy="none")
    assert script.prompts == []


@pytest.mark.parametrize(
    ("provider", "options", "code"),
    [
        ("deepseek", {"mode": "research"}, "INVALID_REQUEST"),
        ("deepseek", {"temporary": True}, "INVALID_REQUEST"),
        ("gemini", {"mode": "research", "temporary": True}, "INVALID_REQUEST"),
        ("gemini", {"conversation": "https://chatgpt.com/c/1234"}, "INVALID_REQUEST"),
        ("grok", {"attachments": [__file__]}, "ATTACHMENT_FAILED"),
        ("claude", {"model": "Opus 5"}, "MODEL_UNAVAILABLE"),
        ("nowhere", {}, "INVALID_REQUEST"),
    ],
)
async def test_a_strict_script_refuses_what_the_site_would(provider, options, code):
    script = Script(models={"claude": [cdpchat.Model("Opus 5", False, False)]})
    script.reply(provider, "Fine.")
    async with connect(script, strict=True) as chat:
        error = await failure(chat.ask(provider, "Hi", **options))
    assert (error.code, script.sent) == (code, [])
    async with connect(script) as chat:
        assert (await chat.ask(provider, "Hi", **options)).text == "Fine."


async def test_it_takes_what_the_site_would_and_a_site_of_your_own(home, site_file):
    site_file("mine", url="https://chat.test/", page={"composer": ["a"], "answer": ["b"]})
    script = Script(models={"claude": [cdpchat.Model("Opus 5", False, True)]})
    script.reply("claude", "One").reply("mine", "Two")
    async with connect(script, strict=True, home=home) as chat:
        assert (await chat.ask("claude", "Hi", model="opus-5", mode="high")).text == "One"
        assert (await chat.ask("mine", "Hi")).text == "Two"
        assert [bool(each.modes) for each in await chat.providers()] == [True, False]
