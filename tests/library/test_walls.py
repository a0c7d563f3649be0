"""Sign-in walls, human checks and the other ways in which a site says no."""

import pytest

from tests.selection import matrix
from tests.standins import Fail, Gate, Painted, Refusal

from .support import Live, codes, failure, only_tab, typed_text, ways


async def assert_left_for_the_user(chromium, site, selector):
    await chromium.until(await only_tab(chromium, site), f"document.querySelector({selector!r})")
    assert site.stray_presses == []


@pytest.mark.parametrize(
    ("way", "wall", "selector"),
    [
        ("wire", "challenge", "#challenge-stage"),
        matrix("page", "challenge", "#challenge-stage"),
        matrix("plain", "challenge", "#challenge-stage"),
        ("plain", "sign_in", "[type=password]"),
    ],
    indirect=["way"],
)
class TestAWallIsLeftForTheUser:
    async def test_on_load(self, chat, way, chromium, wall, selector):
        way.site.faults.wall = wall

        error = await failure(chat.ask(way.provider, "Hello"))

        assert (error.code, error.sent) == ("AUTH_REQUIRED", "no")
        assert (way.site.prompts, way.site.page_loads) == ([], ["/"])
        await assert_left_for_the_user(chromium, way.site, selector)

        way.site.faults.wall = None
        assert (await chat.ask(way.provider, "Hello")).text == "Echo: Hello"

    async def test_after_sending(self, chat, way, chromium, wall, selector):
        way.site.queue(Refusal(403 if wall == "challenge" else 401, wall=wall))

        error = await failure(chat.ask(way.provider, "Hello"))

        assert error.code == "AUTH_REQUIRED"
        assert error.sent != "no"
        await assert_left_for_the_user(chromium, way.site, selector)
        assert way.site.prompts == ["Hello"]


async def test_talk_of_walls_is_no_wall(chat, way):
    text = "Just a moment... Verify you are human, solve the CAPTCHA, then log in or sign up."
    way.site.faults.talks_of_walls = True
    way.site.reply(text)

    answer = await chat.ask(way.provider, "Why does it say: Sign up and repeat your request?")

    assert (answer.state, answer.text, codes(answer)) == ("complete", text, [])


@ways("wire", "page")
async def test_signed_out_sends_nothing_though_the_composer_works(chat, way, chromium):
    way.configure(shipped_settle=True)
    way.site.faults.signed_out = True

    error = await failure(chat.ask("perplexity", "Hello"))

    assert (error.code, error.sent, way.site.prompts) == ("AUTH_REQUIRED", "no", [])
    assert await typed_text(chromium, way.site) == ""


@pytest.mark.parametrize(
    ("kind", "code"),
    [("rate_limit", "RATE_LIMITED"), ("sign_in", "AUTH_REQUIRED"), ("error", "SITE_ERROR")],
)
async def test_a_refusal_inside_the_stream_is_no_answer(chat, perplexity, kind, code):
    perplexity.reply(Fail(kind))

    error = await failure(chat.ask("perplexity", "Hello"))

    assert (error.code, error.sent, perplexity.prompts) == (code, "yes", ["Hello"])


@ways("plain")
async def test_a_declared_error_notice_fails_the_turn(chat, way):
    way.configure("error")
    way.site.reply("Half", Painted(), " an ans", gate := Gate(), Fail("error"))
    turn = await chat.start("plain", "Hello")
    await Live(turn).until("Half an ans")
    gate.open()

    error = await failure(chat.result(turn.id))

    assert (error.code, error.sent, error.partial_text) == ("SITE_ERROR", "yes", "Half an ans")
    assert "The model fell over." in error.message


@pytest.mark.parametrize(
    ("refusal", "code"),
    [(Refusal(429, retry_after_s=120), "RATE_LIMITED"), matrix(Refusal(500), "SITE_ERROR")],
    ids=["429", "500"],
)
async def test_an_http_error_is_reported_and_not_retried(chat, way, refusal, code):
    way.site.queue(refusal)

    error = await failure(chat.ask(way.provider, "Hello"))

    assert (error.code, error.retry_after_s) == (code, refusal.retry_after_s)
    assert error.sent != "no"
    assert (await chat.ask(way.provider, "Later")).text == "Echo: Later"
    assert way.site.prompts == ["Hello", "Later"]
