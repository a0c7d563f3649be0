"""What is particular to ChatGPT, through the library in a real Chromium."""

import pytest

import cdpchat
from tests.library.support import Live, codes, failure
from tests.selection import matrix
from tests.standins import Drop, Flicker, Gate, Handoff, Pause, Source, Sources, Thinking

PAGES = [Source("Tides", "https://tides.example/a"), Source("Moon", "https://moon.example/b")]
RICH = "**Bold**, *slanted* and `a_b`.\n\n---\n\n```python\nif a:\n\n    b()\n```"
TIDES = b"day,height\n1,2.5\n"
BINARY = bytes(range(256)) * 4000


@pytest.fixture
async def chat(chatgpt, cdp_url, home):
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as client:
        yield client


@pytest.fixture
def capture(request, site_file, chatgpt):
    site_file("chatgpt", min_interval_s=0, settle_s=0, capture=request.param)
    return request.param


both_ways = pytest.mark.parametrize("capture", ["wire", matrix("page")], indirect=True)


@both_ways
async def test_the_answer_follows_on_the_shared_socket(chat, chatgpt, capture):
    gate = Gate()
    chatgpt.hands_off = True
    chatgpt.reply(Thinking("Hm."), Sources(PAGES), "The moon[1]", gate, " pulls[2].")

    async with chat.stream("chatgpt", "Why tides?") as turn:
        live = Live(turn)
        await live.until("moon[1]")
        gate.open()
        answer = await live.finish()

    assert (answer.text, answer.reasoning) == ("The moon[1] pulls[2].", "Hm.")
    assert [source.url for source in answer.sources] == [page.url for page in PAGES]
    assert (answer.state, answer.capture, codes(answer)) == ("complete", capture, [])


@both_ways
async def test_a_long_silence_after_done_is_not_the_end(chat, chatgpt, capture):
    chatgpt.reply("First.", Handoff(), Flicker(1.9), Pause(6), " Second.")

    answer = await chat.ask("chatgpt", "Think hard")

    assert (answer.text, answer.capture, codes(answer)) == ("First. Second.", capture, [])


async def test_stopping_a_turn_on_the_socket(chat, chatgpt):
    chatgpt.hands_off = True
    chatgpt.reply("So far.", Gate())

    async with chat.stream("chatgpt", "Hello") as turn:
        await Live(turn).until("So far.")
        await turn.stop()

    assert (turn.answer.state, turn.answer.text, codes(turn.answer)) == ("stopped", "So far.", [])
    assert chatgpt.generations[0].stopped


@pytest.mark.parametrize("resumes", [True, False], ids=["resumed", "read again"])
async def test_a_broken_stream_is_taken_up(chat, chatgpt, resumes):
    gate = Gate()
    chatgpt.resumes = resumes
    chatgpt.reply("One", " two", gate, Drop(), " three")

    async with chat.stream("chatgpt", "Count") as turn:
        live = Live(turn)
        await live.until("One two")
        gate.open()
        answer = await live.finish()

    assert (answer.state, answer.text, answer.capture) == ("complete", "One two three", "wire")
    assert (chatgpt.prompts, codes(answer)) == (["Count"], [])


async def test_a_broken_stream_that_nothing_takes_up_is_truncated(chat, chatgpt):
    gate = Gate()
    chatgpt.faults.reconnects = False
    chatgpt.reply("One", gate, Drop(), " two")

    async with chat.stream("chatgpt", "Count") as turn:
        live = Live(turn)
        await live.until("One")
        gate.open()
        answer = await live.finish()

    assert (answer.state, answer.text) == ("truncated", "One")


@both_ways
@pytest.mark.parametrize(
    "options",
    [{"layout": "classic"}, {"components": True}, {"hidden_copy": True}],
    ids=lambda options: next(iter(options)),
)
async def test_each_layout(chat, chatgpt, capture, options):
    chatgpt.options = options
    chatgpt.reply(RICH, "\n\nSo \\(x_1\\).")

    answer = await chat.ask("chatgpt", "Is a_b *one* [name]?\n\n\t`yes`")

    assert chatgpt.prompts == ["Is a_b *one* [name]?\n\n\t`yes`"]
    assert answer.text == f"{RICH}\n\nSo $x_1$."
    assert (answer.capture, answer.reasoning, codes(answer)) == (capture, "", [])


@pytest.mark.parametrize("options", [{"layout": "classic"}, {"hidden_copy": True}], ids=str)
async def test_choices_and_files_in_other_layouts(chat, chatgpt, tmp_path, options):
    chatgpt.options = options
    (tmp_path / "a.txt").write_text("Tea")

    await chat.ask("chatgpt", "Hi", model="Nova 2", mode="high", attachments=[tmp_path / "a.txt"])

    (message,) = chatgpt.messages
    assert (message.model.name, message.modes) == ("Nova 2", {"high"})
    assert ([file.name for file in message.files], chatgpt.stray_presses) == (["a.txt"], [])


async def test_component_citations_whose_addresses_are_only_on_the_wire(chat, chatgpt):
    chatgpt.options = {"components": True}
    chatgpt.reply(Sources(PAGES), "Tides", "[1][2]", " turn.")

    answer = await chat.ask("chatgpt", "Tides?")

    assert (answer.text, len(answer.sources), codes(answer)) == ("Tides[1][2] turn.", 2, [])


async def test_a_guests_send_never_leaves(chat, chatgpt):
    chatgpt.faults.signed_out = True
    chatgpt.options = {"unmarked_guest": True}

    error = await failure(chat.ask("chatgpt", "Hello"))

    assert (error.code, error.sent, chatgpt.guest_sends) == ("AUTH_REQUIRED", "no", 0)


async def test_a_turn_that_stays_in_progress_does_not_block_the_next(chat, chatgpt):
    chatgpt.options = {"stuck_in_progress": True}

    first = await chat.ask("chatgpt", "one")
    second = await chat.ask("chatgpt", "two", session=first.session)

    assert (second.text, codes(second)) == ("Echo: two", [])


async def test_an_upload_whose_busy_mark_comes_late(chat, chatgpt, tmp_path):
    chatgpt.options = {"busy_mark_delay_s": 2.5}
    chatgpt.uploads.delay("a.txt", 4)
    (tmp_path / "a.txt").write_text("Tea")

    await chat.ask("chatgpt", "Read it", attachments=[tmp_path / "a.txt"])

    assert [len(message.files) for message in chatgpt.messages] == [1]


async def test_an_effort_that_the_plan_lacks_sends_nothing(chat, chatgpt):
    chatgpt.options = {"efforts": 3}

    error = await failure(chat.ask("chatgpt", "Hello", mode="pro"))

    assert (error.code, error.sent, chatgpt.prompts) == ("MODEL_UNAVAILABLE", "no", [])


async def test_search_is_never_lost_with_a_draft(chat, chatgpt):
    chatgpt.faults.saves_drafts, chatgpt.faults.draft_delay_s = True, 0
    chatgpt.draft = "My own words"

    try:
        await chat.ask("chatgpt", "Hello", mode="search")
    except cdpchat.ChatError as error:
        assert (error.sent, chatgpt.prompts) == ("no", [])
    else:
        assert "search" in chatgpt.messages[0].modes


def link(name):
    return f"[Download {name}](sandbox:/mnt/data/{name})"


@both_ways
@pytest.mark.parametrize("language", ["en", matrix("ja")])
async def test_files_come_by_their_download_buttons(chat, chatgpt, capture, language):
    chatgpt.faults.language = language
    chatgpt.sandbox = {"tides.csv": TIDES, "moon.zip": BINARY}
    chatgpt.reply(f"Here: {link('tides.csv')}", f" and {link('moon.zip')}")

    answer = await chat.ask("chatgpt", "Tabulate", timeout_s=60)

    assert [(file.name, file.media_type, file.data) for file in answer.files] == [
        ("tides.csv", "text/csv", TIDES),
        ("moon.zip", "application/zip", BINARY),
    ]
    assert (answer.capture, codes(answer), chatgpt.stray_presses) == (capture, [], [])
    if capture == "wire":
        assert answer.text == "Here: [File: tides.csv] and [File: moon.zip]"


async def test_an_expired_file_is_named_in_a_warning(chat, chatgpt):
    chatgpt.sandbox = {"tides.csv": TIDES}
    chatgpt.reply(link("tides.csv"))
    chatgpt.reply(f"{link('gone.csv')} and {link('tides.csv')}")

    first = await chat.ask("chatgpt", "Tabulate", timeout_s=60)
    answer = await chat.ask("chatgpt", "Again", session=first.session, timeout_s=90)

    (warning,) = answer.warnings
    assert (answer.state, warning.code) == ("complete", "FILE_NOT_CAPTURED")
    assert ("gone.csv" in warning.message, "tides.csv" in warning.message) == (True, False)
    assert [file.data for file in answer.files] == [TIDES]
