import math

import pytest
import trio

import cdpchat
from cdpchat.testing import Delay, Script, connect


async def test_sites_answer_at_once_and_one_failure_leaves_the_others(autojump_clock):
    script = Script().reply("one", Delay(5), "1").reply("two", Delay(5), "2")
    script.reply("three", cdpchat.AuthRequired("Sign in."))
    async with connect(script) as chat:
        results = await chat.compare(["one", "two", "three"], "?", mode="search, high")
    assert (results["one"].text, results["two"].text) == ("1", "2")
    assert isinstance(results["three"], cdpchat.AuthRequired)
    assert results["one"].session == results["two"].session
    assert [sent.modes for sent in script.sent] == [("search", "high")] * 2
    assert trio.current_time() == 5


async def test_each_has_its_own_model_and_its_own_conversation():
    script = Script().reply("one", "x").reply("one", "x").reply("two", "x")
    async with connect(script) as chat:
        results = await chat.compare(["one/Big 1", "one/Small", "two"], "?", model={"two": "Mid"})
    assert [answer.model_requested for answer in results.values()] == ["Big 1", "Small", "Mid"]
    assert len({answer.conversation_url for answer in results.values()}) == 3


@pytest.mark.parametrize(
    ("providers", "options"),
    [
        (["one", "twoo"], {}),
        ([], {}),
        (["one", "one"], {}),
        ([1], {}),
        (["one"], {"model": {"x": "y"}}),
    ],
)
async def test_a_bad_request_sends_to_nobody(providers, options):
    script = Script().reply("one", "x").reply("two", "x")
    async with connect(script) as chat:
        with pytest.raises(cdpchat.InvalidRequest):
            await chat.compare(providers, "?", **options)
    assert script.sent == []


async def test_cancelling_stops_every_site(autojump_clock):
    script = Script().reply("one", Delay(math.inf)).reply("two", Delay(math.inf))
    async with connect(script) as chat:
        with trio.move_on_after(1):
            await chat.compare(["one", "two"], "?")
        assert len(script.stopped) == 2


@pytest.mark.parametrize("session", ["trip", "t" * 200])
async def test_a_second_model_keeps_out_of_the_users_sessions_and_can_be_continued(session):
    script = Script()
    for _ in range(6):
        script.reply("one", "x")
    async with connect(script) as chat:
        own = await chat.ask("one", "Mine", session=f"{session[:198]}-2")
        first = await chat.compare(["one/A", "one/B"], "?", session=session)
        again = await chat.compare(["one/A", "one/B"], "?", session=session)
        alone = await chat.ask("one", "?", session=first["one/B"].session)
    chats = [first["one/A"].conversation_url, first["one/B"].conversation_url]
    assert len({own.conversation_url, *chats}) == 3
    assert [answer.conversation_url for answer in again.values()] == chats
    assert alone.conversation_url == chats[1]
