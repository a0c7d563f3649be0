"""What is particular to DeepSeek, through the library in a real Chromium."""

import pytest

import cdpchat
from cdpchat_drivers.catalog import builtin_site_tables
from tests.library.support import Live, codes, failure, only_tab
from tests.selection import matrix
from tests.standins import Drop, Fail, Gate, Handoff, Painted, Refusal, Source, Sources, Thinking
from tests.standins.deepseek.wire import WITHDRAWN

PAGES = [Source("Tides", "https://tides.example/"), Source("Moon", "https://moon.example/")]


@pytest.fixture
async def chat(deepseek, cdp_url, home):
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as client:
        yield client


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("High water at noon.\n")
    return path


def test_the_shipped_pace_is_far_below_the_burst_that_got_an_account_muted():
    assert builtin_site_tables()["deepseek"]["min_interval_s"] >= 2 * 31 / 5


@pytest.mark.parametrize("mode", ["search,thinking", "search,no-thinking"])
async def test_both_kinds_of_citation(chat, deepseek, mode):
    seen = Gate()
    deepseek.reply(Sources(PAGES), "The moon[2]", seen, " pulls[1][2].")
    async with chat.stream("deepseek", "Why tides?", mode=mode) as turn:
        live = Live(turn)
        await live.until("[2]")  # So the XHR is read while it is open.
        seen.open()
        answer = await live.finish()
    assert (answer.text, answer.capture, codes(answer)) == ("The moon[2] pulls[1][2].", "wire", [])
    assert all(answer.text.startswith(state) for state in live.states)
    assert [source.url for source in answer.sources] == [page.url for page in PAGES]
    assert deepseek.messages[0].modes == set(mode.split(","))
    conversation = deepseek.generations[0].conversation
    assert answer.conversation_url == f"https://chat.deepseek.com/a/chat/s/{conversation}"


@pytest.mark.parametrize(
    ("cut", "delay_s"), [(Drop(), 0.2), matrix(Drop(), 3), matrix(Handoff(), 3)]
)
async def test_an_answer_goes_on_in_a_new_request(chat, deepseek, cut, delay_s):
    deepseek.options["resume_delay_s"] = delay_s
    resumed = Gate()
    deepseek.reply("One", Painted(), cut, " two", resumed, " three")
    async with chat.stream("deepseek", "Count") as turn:
        live = Live(turn)
        await live.until("two")
        resumed.open()
        answer = await live.finish()
    assert (answer.text, answer.capture, codes(answer)) == ("One two three", "wire", [])
    assert not any(isinstance(event, cdpchat.TextReplace) for event in live.events)
    assert (deepseek.prompts, deepseek.resumes) == (["Count"], 1)


async def test_an_answer_that_ended_meanwhile_is_resumed_as_json(chat, deepseek):
    deepseek.reply("One", Painted(), Drop(), " two")
    answer = await chat.ask("deepseek", "Count")
    assert (answer.text, answer.capture, answer.state) == ("One two", "wire", "complete")


async def test_a_withdrawn_answer_is_not_returned(chat, deepseek):
    deepseek.reply("It happened in", Painted(), WITHDRAWN)
    error = await failure(chat.ask("deepseek", "What happened?"))
    assert (error.code, error.sent, error.partial_text) == ("SITE_ERROR", "yes", None)
    assert "Let us change the topic" in str(error)


async def test_a_mute_is_a_limit_with_its_end(chat, deepseek):
    deepseek.queue(Refusal(429, retry_after_s=7200))
    error = await failure(chat.ask("deepseek", "Again"))
    assert (error.code, deepseek.prompts) == ("RATE_LIMITED", ["Again"])
    assert error.retry_after_s == pytest.approx(7200, abs=60)


@pytest.mark.parametrize("refusal", [Refusal(401), Refusal(403, wall="challenge")])
async def test_walls_that_come_with_a_good_status(chat, deepseek, refusal):
    deepseek.queue(refusal)
    error = await failure(chat.ask("deepseek", "Hello"))
    assert (error.code, deepseek.stray_presses) == ("AUTH_REQUIRED", [])


async def test_the_cloudflare_overlay_is_a_wall_only_when_it_shows(chat, deepseek, chromium):
    deepseek.reply("Fine")
    deepseek.reply("So far", held := Gate())
    assert (await chat.ask("deepseek", "One")).text == "Fine"
    turn = await chat.start("deepseek", "Two")
    await held.reached()
    tab = await only_tab(chromium, deepseek)
    await chromium.evaluate(tab, "document.getElementById('cf-overlay').style.display = 'block'")
    assert (await failure(chat.result(turn.id))).code == "AUTH_REQUIRED"
    assert deepseek.stray_presses == []


@pytest.mark.parametrize("old_buttons", [False, matrix(True)])
async def test_the_one_control_sends_and_then_stops(chat, deepseek, old_buttons):
    deepseek.options["old_buttons"] = old_buttons
    deepseek.reply(Thinking("Let me see"), Painted(), thought := Gate(), "never")
    turn = await chat.start("deepseek", "Ponder")
    await thought.reached()
    await turn.stop()
    answer = await chat.result(turn.id)
    assert (answer.state, answer.reasoning, codes(answer)) == ("stopped", "Let me see", [])
    assert (deepseek.prompts, len(deepseek.stops), deepseek.stray_presses) == (["Ponder"], 1, [])


async def test_by_the_page_the_retry_button_is_an_error(chat, deepseek, site_file):
    site_file("deepseek", min_interval_s=0, settle_s=0, capture="page")
    deepseek.reply("Half", Fail("error"))
    assert (await failure(chat.ask("deepseek", "Hello"))).code == "SITE_ERROR"


async def test_an_account_without_the_model_radios(chat, deepseek):
    deepseek.options["radios"] = False
    assert await chat.models("deepseek") == []
    error = await failure(chat.ask("deepseek", "One", model="Expert"))
    assert (error.code, error.sent) == ("MODEL_UNAVAILABLE", "no")
    assert (await chat.ask("deepseek", "Two")).model == "default"
    assert deepseek.prompts == ["Two"]


async def test_a_conversation_keeps_its_model(chat, deepseek):
    first = await chat.ask("deepseek", "One", model="expert")
    second = await chat.ask("deepseek", "Two", session=first.session)
    assert [(a.model, codes(a)) for a in (first, second)] == [("expert", [])] * 2
    error = await failure(chat.ask("deepseek", "Three", session=first.session, model="Instant"))
    assert (error.code, deepseek.prompts) == ("MODEL_UNAVAILABLE", ["One", "Two"])


async def test_there_are_no_temporary_chats(chat, deepseek):
    error = await failure(chat.ask("deepseek", "Forget this", temporary=True))
    assert (error.code, deepseek.page_loads) == ("INVALID_REQUEST", [])


@pytest.mark.parametrize("parse_lag_s", [0, matrix(3)])
async def test_a_file_is_sent_once_a_poll_accepts_it(chat, deepseek, notes, parse_lag_s):
    deepseek.options["parse_lag_s"] = parse_lag_s
    deepseek.uploads.delay(notes.name, 0.8)
    answer = await chat.ask("deepseek", "When?", attachments=[notes])
    assert [file.data for file in deepseek.messages[0].files] == [notes.read_bytes()]
    assert codes(answer) == []


async def test_a_file_that_fails_to_parse_sends_nothing_and_is_not_left(chat, deepseek, notes):
    deepseek.uploads.reject(notes.name)
    error = await failure(chat.ask("deepseek", "When?", attachments=[notes]))
    assert (error.code, error.sent, deepseek.prompts) == ("ATTACHMENT_FAILED", "no", [])
    await chat.ask("deepseek", "Plain")
    assert deepseek.messages[0].files == ()
