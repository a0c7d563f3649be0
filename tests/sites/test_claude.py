"""What is particular to Claude: two transports, and a stream that outlives every turn."""

import pytest

import cdpchat
from cdpchat_drivers.omissions import without_notes
from tests.contract.support import NORTH, NOTES
from tests.library.conftest import chat
from tests.library.support import Live, codes, failure
from tests.selection import matrix
from tests.standins import Drop, Fail, Gate, Handoff, Refusal, Source, Sources, Thinking
from tests.standins.claude import Presented, Report, Tool

__all__ = ["chat"]

WARM_UP, SEND, STOP = 15, 2, 3


@pytest.fixture
def legacy(claude):
    claude.options["legacy"] = True
    return claude


@pytest.mark.parametrize("ending", [Handoff(), matrix(Drop())], ids=repr)
async def test_a_reopened_timeline_repeats_nothing(chat, claude, ending):
    reopen, finish = Gate(), Gate()
    claude.reply("One", " two", " three", reopen, ending, " four", finish, ".")

    async with chat.stream("claude", "Count") as turn:
        live = Live(turn)
        await live.until("three")
        reopen.open()
        await live.until("four")
        finish.open()
        answer = await live.finish()

    assert (answer.text, answer.capture, codes(answer)) == ("One two three four.", "wire", [])
    assert all(answer.text.startswith(state) for state in live.states)
    assert claude.timelines[-1] > 0


async def test_a_warm_up_and_a_stop_pass_beside_the_one_send(chat, claude):
    claude.reply("So far", Gate())

    async with chat.stream("claude", "Hello") as turn:
        await Live(turn).until("So far")
        await turn.stop()

    assert (claude.actions, codes(turn.answer)) == ([WARM_UP, SEND, STOP], [])


async def test_replayed_history_with_the_same_prompt_is_not_the_answer(chat, claude):
    claude.reply("The old answer.")
    claude.reply("The new answer.")
    first = await chat.ask("claude", "Again")

    second = await chat.ask("claude", "Again", session=first.session)

    assert (second.text, second.capture) == ("The new answer.", "wire")


async def test_a_follow_up_waits_for_no_draft(chat, claude, site_file, cdp_url):
    first = await chat.ask("claude", "One")
    site_file("claude", min_interval_s=0, settle_s=3600)

    async with cdpchat.connect(cdp_url=cdp_url) as patient:
        second = await patient.ask("claude", "Two", session=first.session)

    assert (second.text, second.capture, len(claude.page_loads)) == ("Echo: Two", "wire", 2)


@pytest.mark.parametrize("way", ["legacy", matrix("wire"), matrix("page")])
async def test_text_around_a_search_with_a_citation(chat, claude, site_file, way):
    claude.options["legacy"] = way == "legacy"
    capture = "page" if way == "page" else "wire"
    site_file("claude", min_interval_s=0, settle_s=0, capture=capture)
    source = Source("Tides", "https://example.org/tides")
    claude.reply(
        Thinking("Planning."), "Let me look.", Tool("web_search"), Sources([source]), "🌊 Twice.[1]"
    )

    answer = await chat.ask("claude", "Tides?")

    assert (answer.text, answer.reasoning) == ("Let me look.\n\n🌊 Twice.[1]", "Planning.")
    assert ([s.url for s in answer.sources], answer.capture) == ([source.url], capture)
    assert codes(answer) == []


async def test_a_legacy_limit_gives_its_reset_time(chat, legacy):
    legacy.queue(Refusal(429, retry_after_s=7200))

    error = await failure(chat.ask("claude", "Hello"))

    assert (error.code, legacy.prompts) == ("RATE_LIMITED", ["Hello"])
    assert error.retry_after_s == pytest.approx(7200, abs=120)


async def test_a_legacy_stream_is_stopped_and_the_chat_goes_on(chat, legacy):
    legacy.reply("So far", Gate())
    async with chat.stream("claude", "Hello", session="notes") as turn:
        await Live(turn).until("So far")
        await turn.stop()

    after = await chat.ask("claude", "Again", session="notes")

    assert (turn.answer.state, codes(turn.answer)) == ("stopped", [])
    assert (after.text, after.capture) == ("Echo: Again", "wire")


@pytest.mark.parametrize("by_sse", [False, matrix(True)])
async def test_a_text_file_makes_no_upload_request(chat, claude, tmp_path, by_sse):
    claude.options["legacy"] = by_sse
    for file in (NORTH, NOTES):
        (tmp_path / file.name).write_bytes(file.data)

    await chat.ask("claude", "Read", attachments=[tmp_path / NORTH.name, tmp_path / NOTES.name])

    assert claude.messages[0].files == (NORTH, NOTES)
    assert [upload.file for upload in claude.uploads.received] == [NORTH]


@pytest.mark.parametrize("capture", ["wire", "page"])
async def test_an_artifact_is_said_to_be_missing(chat, claude, site_file, capture):
    site_file("claude", min_interval_s=0, settle_s=0, capture=capture)
    claude.reply("Here it is.", Tool("artifacts"))

    answer = await chat.ask("claude", "Write it up")

    assert (without_notes(answer.text).strip(), codes(answer)) == (
        "Here it is.",
        ["REPORT_NOT_CAPTURED"],
    )


@pytest.mark.parametrize(
    ("way", "warnings"), [("page", []), matrix("legacy", []), matrix("wire", ["WIRE_INCOMPLETE"])]
)
async def test_a_report_in_its_panel_is_returned(chat, claude, site_file, way, warnings):
    claude.options["legacy"] = way == "legacy"
    site_file("claude", min_interval_s=0, settle_s=0, capture="page" if way == "page" else "wire")
    report = "The tide comes in twice a day, and the moon is the reason for it."
    claude.reply("The report is ready.", Report(report))

    answer = await chat.ask("claude", "Tides?", timeout_s=30)

    assert (answer.text, codes(answer)) == (f"The report is ready.\n\n{report}", warnings)


async def test_a_permission_prompt_is_left_for_the_user(chat, claude):
    claude.reply("May I?", Fail("permission"), Gate())

    error = await failure(chat.ask("claude", "Tidy my files"))

    assert (error.code, error.partial_text) == ("INPUT_REQUIRED", "May I?")


@pytest.mark.parametrize(("ids", "language"), [(True, "ja"), (False, "en")])
async def test_effort_by_test_id_or_by_label(chat, claude, ids, language):
    claude.options["effort_ids"], claude.faults.language = ids, language

    await chat.ask("claude", "Hello", model="Nova", mode="extra,thinking")

    (message,) = claude.messages
    assert (message.model.name, message.modes) == ("Nova", {"extra", "thinking"})


async def test_an_incognito_chat_has_no_address(chat, claude):
    first = await chat.ask("claude", "one", temporary=True)
    second = await chat.ask("claude", "two", session=first.session, temporary=True)

    assert (first.conversation_url, second.conversation_url) == (None, None)
    assert (first.capture, second.text) == ("wire", "Echo: two")


@pytest.mark.parametrize(
    ("download", "way"),
    [("blob", "wire"), ("link", "legacy"), matrix("link", "wire"), matrix("blob", "page")],
)
async def test_generated_files_come_by_their_download_buttons(
    chat, claude, site_file, download, way
):
    claude.options |= {"legacy": way == "legacy", "download": download}
    site_file("claude", min_interval_s=0, settle_s=0, capture="page" if way == "page" else "wire")
    table, chart = Presented("tide_times.csv", b"day,high\nMon,6\n"), Presented("å.png", NORTH.data)
    claude.reply("Both are ready.", table, chart)

    answer = await chat.ask("claude", "Make them", timeout_s=30)

    assert [(file.name, file.media_type, file.data) for file in answer.files] == [
        (table.name, "text/csv", table.data),
        (chart.name, "image/png", chart.data),
    ]
    assert (claude.downloads, codes(answer)) == ([table.name, chart.name], [])
    if way != "page":  # A card shows a title, and not the name.
        assert answer.text == "Both are ready.\n\n[File: tide_times.csv]\n\n[File: å.png]"


async def test_an_earlier_answers_file_is_not_taken_again(chat, claude):
    claude.reply("Here.", Presented("one.txt", b"1"))
    claude.reply("And here.", Presented("two.txt", b"2"))
    first = await chat.ask("claude", "One", timeout_s=30)

    second = await chat.ask("claude", "Two", session=first.session, timeout_s=30)

    assert ([file.data for file in second.files], codes(second)) == ([b"2"], [])
