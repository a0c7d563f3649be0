"""The client's contract, over scripted turns and Trio's mock clock."""

import math

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

import cdpchat
from cdpchat import Notice, Source, SourcesUpdate, Status, TextDelta, TextReplace
from cdpchat.chat.queue import MAX_WAITING
from cdpchat.chat.scheduler import MAX_KEPT_BYTES, MAX_KEPT_TURNS
from cdpchat.testing import Delay, Script, connect

FOREVER = Delay(math.inf)


def saying(*steps, **options):
    return Script().reply("site", *steps, **options)


async def texts(turn):
    return [event async for event in turn if isinstance(event, TextDelta | TextReplace)]


async def test_an_answer_has_every_field_of_the_contract(autojump_clock):
    source = Source(1, "Tea", "https://example.org/tea")
    script = saying(
        cdpchat.ReasoningDelta("Hm."),
        "Tea",
        Delay(600),
        "[1]",
        SourcesUpdate([source]),
        Notice("ODD", "Odd."),
        model="big",
    )
    async with connect(script) as chat:
        answer = await chat.ask("site", "What?", session="s")
    assert answer.to_json() == {
        "state": "complete",
        "text": "Tea[1]",
        "reasoning": "Hm.",
        "sources": [{"index": 1, "title": "Tea", "url": "https://example.org/tea"}],
        "images": [],
        "files": [],
        "provider": "site",
        "session": "s",
        "turn_id": answer.turn_id,
        "conversation_url": script.sent[0].conversation_url,
        "duration_ms": 600_000,
        "model": "big",
        "model_requested": None,
        "capture": "wire",
        "warnings": [{"code": "ODD", "message": "Odd."}],
    }
    assert script.prompts == ["What?"]


async def test_a_reader_that_keeps_up_sees_each_step(autojump_clock):
    script = saying("a", "b", TextReplace("x"), TextReplace("xy"), "z")
    async with connect(script) as chat, chat.stream("site", "?") as turn:
        events = await texts(turn)
    assert events == [*map(TextDelta, "ab"), TextReplace("x"), *map(TextDelta, "yz")]


async def test_unread_events_coalesce_and_hold_up_nobody(autojump_clock):
    script = saying("a", Delay(1), "b", "c", TextReplace("x"), "y").reply("site", "next")
    async with connect(script) as chat, chat.stream("site", "?") as turn:
        async for event in turn:
            if event == TextDelta("a"):
                break
        assert (await chat.ask("site", "?")).text == "next"
        assert await texts(turn) == [TextReplace("xy")]


async def test_stop_keeps_the_partial_answer_and_may_be_repeated_from_any_task(autojump_clock):
    script = saying("so far", FOREVER)
    async with connect(script) as chat, chat.stream("site", "?") as turn:
        await wait_all_tasks_blocked()
        with pytest.raises(RuntimeError, match="not ended"):
            _ = turn.answer
        async with trio.open_nursery() as nursery:
            nursery.start_soon(turn.stop)
            nursery.start_soon(chat.stop, turn.id)
        await turn.stop()
    assert (turn.answer.state, turn.answer.text) == ("stopped", "so far")
    assert script.stopped == script.sent != []


async def test_the_bodys_exception_stops_the_turn_and_comes_out_unwrapped(autojump_clock):
    script = saying("so far", FOREVER)
    with pytest.raises(KeyError):
        async with connect(script) as chat, chat.stream("site", "?"):
            await wait_all_tasks_blocked()
            raise KeyError
    assert len(script.stopped) == 1


@pytest.mark.parametrize("around_client", [False, True])
async def test_cancelling_the_caller_stops_the_site(autojump_clock, around_client):
    script = saying(FOREVER)
    with trio.move_on_after(5 if around_client else math.inf) as outer:
        async with connect(script) as chat:
            with trio.move_on_after(10) as inner:
                await chat.ask("site", "?")
            assert len(script.stopped) == 1
    assert (outer.cancelled_caught, inner.cancelled_caught) == (around_client, not around_client)
    assert len(script.stopped) == 1


async def test_a_started_turn_outlives_a_cancelled_wait_but_not_its_client(autojump_clock):
    script = saying("a", Delay(100), "b").reply("site", "c", FOREVER)
    async with connect(script) as chat:
        turn = await chat.start("site", "?")
        with trio.move_on_after(1):
            await chat.result(turn.id)
        running = await chat.result(turn.id, wait_s=1)
        assert (running.state, running.text) == ("running", "a")
        assert (await chat.result(turn.id)).text == "ab"
        left = await chat.start("site", "?")
        await wait_all_tasks_blocked()
    assert left.answer.state == "stopped"
    with pytest.raises(cdpchat.InvalidRequest, match="closed"):
        await chat.ask("site", "?")


async def test_the_deadline_counts_from_the_send_and_not_from_the_queue(autojump_clock):
    script = saying(Delay(100), "first").reply("site", "part", FOREVER)
    async with connect(script) as chat:
        await chat.start("site", "?")
        with pytest.raises(cdpchat.PromptTimeout) as caught:
            await chat.ask("site", "?", timeout_s=30)
    assert trio.current_time() == 130
    assert (caught.value.sent, caught.value.partial_text) == ("yes", "part")
    assert len(script.stopped) == 1


async def test_one_provider_takes_turns_in_order_while_another_runs_beside_it(autojump_clock):
    script = Script()
    for _ in range(20):
        script.reply("one", Delay(1), "x").reply("two", Delay(1), "x")
    async with connect(script) as chat:
        turns = [await chat.start(name, str(n)) for n in range(20) for name in ("one", "two")]
        for turn in turns:
            await chat.result(turn.id)
    assert [s.prompt for s in script.sent if s.provider == "one"] == [str(n) for n in range(20)]
    assert trio.current_time() == 20


async def test_a_turn_stopped_in_the_queue_is_never_sent(autojump_clock):
    script = saying(FOREVER)
    async with connect(script) as chat:
        await chat.start("site", "first")
        queued = await chat.start("site", "second")
        assert await anext(queued) == Status("queued")
        await queued.stop()
        with pytest.raises(cdpchat.TurnCancelled) as caught:
            await chat.result(queued.id)
    assert (caught.value.code, caught.value.sent) == ("CANCELLED", "no")
    assert script.prompts == ["first"]


async def test_the_queue_is_bounded_in_length_and_in_time(autojump_clock):
    async with connect(saying(FOREVER)) as chat:
        turns = [await chat.start("site", "?", timeout_s=9999) for _ in range(MAX_WAITING + 1)]
        with pytest.raises(cdpchat.TabBusy, match="waiting"):
            await chat.ask("site", "?")
        with pytest.raises(cdpchat.TabBusy, match="hour"):
            await chat.result(turns[-1].id)


async def test_sessions_are_kept_by_name_and_provider(autojump_clock):
    script = Script()
    for _ in range(5):
        script.reply("one", "x").reply("two", "x")
    async with connect(script) as chat:
        first = await chat.ask("one", "?")
        asked = [
            await chat.ask("one", "?"),
            await chat.ask("two", "?", session=first.session),
            await chat.ask("one", "?", session=first.session),
            await chat.ask("one", "?", session=first.session, new_chat=True),
        ]
    same = [answer.conversation_url == first.conversation_url for answer in asked]
    assert same == [False, False, True, False]


async def test_a_failure_says_what_had_come_and_spares_the_next_turn(autojump_clock):
    script = saying("part", cdpchat.RateLimited("Slow down.", retry_after_s=9))
    script.reply("site", cdpchat.AuthRequired("Sign in.")).reply("site", "fine", truncated=True)
    async with connect(script) as chat:
        with pytest.raises(cdpchat.RateLimited) as caught:
            async with chat.stream("site", "1") as turn:
                await texts(turn)
        with pytest.raises(cdpchat.AuthRequired) as unsent:
            await chat.ask("site", "2")
        assert (await chat.ask("site", "3")).state == "truncated"
    assert caught.value.to_json()["error"] == {
        "code": "RATE_LIMITED",
        "message": "Slow down.",
        "sent": "yes",
        "partial_text": "part",
        "conversation_url": script.sent[0].conversation_url,
        "turn_id": turn.id,
        "retry_after_s": 9,
    }
    assert unsent.value.sent == "no"
    assert script.prompts == ["1", "3"]


async def test_old_turns_are_forgotten(autojump_clock):
    script = Script()
    async with connect(script) as chat:
        answers = []
        for _ in range(MAX_KEPT_TURNS + 1):
            script.reply("site", "x")
            answers.append(await chat.ask("site", "?"))
        assert await chat.result(answers[1].turn_id) == answers[1]
        with pytest.raises(cdpchat.NotFound):
            await chat.result(answers[0].turn_id)


async def test_large_answers_are_forgotten_sooner():
    script, picture = Script(), cdpchat.Image("image/png", bytes(MAX_KEPT_BYTES * 2 // 5))
    async with connect(script) as chat:
        answers = []
        for _ in range(3):
            script.reply("site", picture)
            answers.append(await chat.ask("site", "?"))
        assert [len((await chat.result(each.turn_id)).images) for each in answers[1:]] == [1, 1]
        with pytest.raises(cdpchat.NotFound):
            await chat.result(answers[0].turn_id)


@pytest.mark.parametrize(
    ("prompt", "options", "advice"),
    [
        ("", {}, "empty"),
        (" \n\t", {}, "empty"),
        (None, {}, "must be a string"),
        ("a\0b", {}, "U\\+0000"),
        ("a\ud800", {}, "U\\+D800"),
        pytest.param("x" * 16_000_001, {}, "limit is 16,000,000", id="huge"),
        ("?", {"timeout_s": 0}, "more than zero"),
        ("?", {"timeout_s": math.nan}, "number of seconds"),
        ("?", {"timeout_s": "5"}, "number of seconds"),
        ("?", {"session": ""}, "session must be"),
        ("?", {"session": "a\nb"}, "session must be"),
        ("?", {"sesion": "a"}, "no option 'sesion'"),
    ],
)
async def test_a_bad_request_is_refused_and_nothing_is_sent(
    autojump_clock, prompt, options, advice
):
    script = saying("x")
    async with connect(script) as chat:
        with pytest.raises(cdpchat.InvalidRequest, match=advice):
            await chat.ask("site", prompt, **options)
    assert script.sent == []


async def test_the_policy_stands_before_every_backend(autojump_clock):
    key = "ghp_" + "a1B2" * 9
    script = saying("x")
    async with connect(script) as chat:
        with pytest.raises(cdpchat.BlockedByPolicy) as caught:
            await chat.ask("site", f"é {key}.")
    assert [(f.category, f.start, f.end) for f in caught.value.findings] == [("secret", 2, 42)]
    assert key not in str(caught.value.to_json())
    assert script.sent == []
    async with connect(script, policy=cdpchat.Policy(secret="allow")) as chat:
        await chat.ask("site", key + "\r\nend")
    assert script.prompts == [key + "\nend"]
