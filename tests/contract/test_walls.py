"""Walls, limits and errors map to their codes, and nothing is tried again."""

import pytest

from tests.library.support import failure
from tests.selection import matrix
from tests.standins import Fail, Refusal

from .support import assert_nothing_sent, by_wire, core, every_way, other_model


@pytest.mark.parametrize("wall", ["challenge", matrix("sign_in")])
@core
async def test_a_wall_is_left_for_the_user(ask, site, wall):
    site.faults.wall = wall

    assert_nothing_sent(site, await failure(ask("Hello")), "AUTH_REQUIRED")
    assert len(site.page_loads) == 1


@every_way("chatgpt-page", "claude-wire")
async def test_signed_out_sends_nothing(ask, way, site):
    way.configure(shipped_settle=True)
    site.faults.signed_out = True

    assert_nothing_sent(site, await failure(ask("Hello")), "AUTH_REQUIRED")


@every_way("deepseek-page")
async def test_talk_of_walls_and_limits_is_neither(ask, site):
    text = "Just a moment... Log in or sign up. You have reached your usage limit."
    site.faults.talks_of_walls = True
    site.reply(text)

    answer = await ask("Why does it say: too many requests, rate limit reached?")

    assert (answer.state, answer.text) == ("complete", text)


@pytest.mark.parametrize("choosing", [False, matrix(True)], ids=["editor", "model menu"])
@by_wire("gemini")
async def test_a_limit_dialog_is_a_rate_limit_with_its_reset_time(ask, site, choosing):
    site.faults.limit_dialog = "3:45 PM"

    error = await failure(ask("Hello", model=other_model(site).name if choosing else None))

    assert_nothing_sent(site, error, "RATE_LIMITED")
    assert "3:45" in error.message
    assert len(site.page_loads) == 1


@every_way("chatgpt-wire")
async def test_a_refused_send_is_a_rate_limit_and_is_not_retried(ask, way, site):
    site.queue(Refusal(429, retry_after_s=7200))

    error = await failure(ask("Hello"))

    assert (error.code, site.prompts) == ("RATE_LIMITED", ["Hello"]), error.message
    assert error.sent != "no"
    if site.features.reset_time and way.capture == "wire":
        assert error.retry_after_s == pytest.approx(7200, abs=120)


@pytest.mark.parametrize(
    ("kind", "code"), [("rate_limit", "RATE_LIMITED"), ("error", "SITE_ERROR")]
)
@by_wire("claude")
async def test_a_failure_inside_the_stream_is_no_answer(ask, site, kind, code):
    site.reply(Fail(kind))

    error = await failure(ask("Hello"))

    assert (error.code, error.sent) == (code, "yes"), error.message
    assert (await ask("Later")).text == "Echo: Later"
    assert site.prompts == ["Hello", "Later"]
