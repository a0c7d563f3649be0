"""What is particular to Gemini, through the library in a real Chromium."""

import pytest

import cdpchat
from tests.contract.support import png
from tests.library.support import Live, codes, failure, only_tab
from tests.selection import matrix
from tests.standins import Gate, Handoff, Image, Painted, Pause, Raw, Reply, Source, Sources
from tests.standins.gemini import wire

HOLDER = "http://googleusercontent.com"
PAGES = [Source("Tea", "https://tea.example/"), Source("Milk", "https://milk.example/")]


@pytest.fixture
async def chat(gemini, cdp_url, home):
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as client:
        yield client


@pytest.fixture(params=["wire", matrix("page")])
def capture(request, gemini, site_file):
    site_file("gemini", min_interval_s=0, settle_s=0, capture=request.param)
    return request.param


async def test_patched_snapshots_reach_the_caller_as_plain_growth(chat, gemini, chromium):
    bold, code = Gate(), Gate()
    gemini.reply(
        Sources(PAGES), "🍵 Thé[1] is **ve", bold, "ry** hot.[2]\n\n```py\nx", code, "y\n```"
    )
    async with chat.stream("gemini", "Tea?") as turn:
        live = Live(turn)
        await live.until("Thé[1] is")
        bold.open()
        await live.until("py\nx")
        code.open()
        answer = await live.finish()

    assert answer.text == "🍵 Thé[1] is **very** hot.[2]\n\n```py\nxy\n```"
    assert all(answer.text.startswith(state) for state in live.states)
    assert [source.url for source in answer.sources] == [page.url for page in PAGES]
    assert (answer.capture, codes(answer)) == ("wire", [])
    refused = "try { document.body.innerHTML = ''; false } catch { true }"
    assert await chromium.evaluate(await only_tab(chromium, gemini), refused)


async def test_markup_and_a_trailing_1096_leave_a_good_answer(chat, gemini, capture):
    gemini.reply(
        "```python?code_reference&code_event_index=0\nprint(6 * 7)\n```\n",
        "It is 42[cite: 1].\n",
        '<ElicitationsGroup message="More?"><Elicitation label="a" query="b"/></ElicitationsGroup>',
        Raw(wire.error(1096)),
    )
    answer = await chat.ask("gemini", "Six times seven?")
    assert (answer.state, answer.text, codes(answer)) == ("complete", "It is 42.", [])
    assert answer.capture == capture


async def test_an_apology_is_a_failure(chat, gemini):
    gemini.reply("I encountered an error doing what you asked.", " Could you try again?")
    error = await failure(chat.ask("gemini", "Hello"))
    assert (error.code, error.sent, error.partial_text) == ("SITE_ERROR", "yes", None)


@pytest.mark.parametrize("start", ["", "First this."])
async def test_the_request_ends_before_the_answer(chat, gemini, capture, start):
    gemini.reply(start, Handoff(), Pause(2), " The rest came after the request had ended.")
    answer = await chat.ask("gemini", "Think")
    assert answer.text == f"{start} The rest came after the request had ended.".strip()
    assert (answer.state, answer.capture, gemini.prompts) == ("complete", "page", ["Think"])


@pytest.mark.parametrize("phase", [wire.GENERATING, wire.COMPLETE])
async def test_a_stopped_stream_may_end_in_either_phase(chat, gemini, phase):
    gemini.stopped_phase = phase
    gemini.reply("Up to here.", Gate())
    async with chat.stream("gemini", "Go") as turn:
        await Live(turn).until("here.")
        await turn.stop()
    assert (turn.answer.state, turn.answer.text) == ("stopped", "Up to here.")
    assert (len(gemini.stops), codes(turn.answer)) == (1, [])


async def test_a_second_account_keeps_its_prefix(chat, gemini, capture):
    gemini.account = 1
    first = await chat.ask("gemini", "One")
    await chat.ask("gemini", "Elsewhere")
    again = await chat.ask("gemini", "Two", session=first.session)

    url = f"https://gemini.google.com/u/1/app/{gemini.generations[0].conversation}"
    assert (first.conversation_url, again.conversation_url, again.capture) == (url, url, capture)
    assert gemini.generations[2].conversation == gemini.generations[0].conversation
    assert {path[:5] for path in gemini.send_paths} == {"/u/1/"}


async def test_a_model_by_its_hash_and_a_level_in_the_submenu(chat, gemini):
    gemini.options["level_submenu"] = True
    pro = gemini.find_model("3.1 Pro")
    answer = await chat.ask("gemini", "Hello", model=pro.id, mode="high")
    assert (gemini.messages[0].model, gemini.messages[0].modes) == (pro, {"high"})
    assert (answer.model, codes(answer)) == ("3.1 Pro", [])


async def test_a_tool_that_the_account_lacks_sends_nothing(chat, gemini):
    gemini.options["lacks_tool"] = "Deep Think"
    error = await failure(chat.ask("gemini", "Hello", mode="thinking"))
    assert (error.code, error.sent, gemini.prompts) == ("MODEL_UNAVAILABLE", "no", [])


async def test_a_translated_mode_is_refused_until_the_site_file_names_it(gemini, cdp_url, home):
    gemini.faults.language = "pt"
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        assert (await failure(chat.ask("gemini", "Hello", mode="high"))).sent == "no"
    with (home / "sites" / "gemini.toml").open("a", encoding="utf-8") as file:
        file.write('\n[modes.high]\nnames = ["jíhj"]\n')
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        await chat.ask("gemini", "Hello", mode="high")
    assert [message.modes for message in gemini.messages] == [{"high"}]


async def test_a_guests_composer_is_not_used(chat, gemini):
    gemini.faults.signed_out = True
    error = await failure(chat.ask("gemini", "Hello"))
    assert (error.code, error.sent, gemini.prompts) == ("AUTH_REQUIRED", "no", [])


async def test_a_plan_that_was_not_asked_for_is_returned_and_left_to_the_user(
    chat, gemini, capture
):
    gemini.reply(f"Here is my plan.\n{HOLDER}/deep_research_confirmation_content/0")
    answer = await chat.ask("gemini", "Tea")
    assert answer.text.startswith("Here is my plan.")
    assert "importers have published on tea." in answer.text
    assert "REPORT_NOT_CAPTURED" in codes(answer)
    assert (gemini.prompts, gemini.stray_presses) == (["Tea"], [])


async def test_generated_files_are_taken_through_their_viewer(chat, gemini, capture):
    tides, gone = gemini.file_tag("tides.csv", b"high,06:10"), gemini.file_tag("old.pdf", None)
    gemini.reply(f"Ready\n\n{gone}\n\n{tides}\n\nIt has one row.")

    answer = await chat.ask("gemini", "Put the tides in a file", timeout_s=40)
    again = await chat.ask("gemini", "Thanks", session=answer.session, timeout_s=20)

    assert [(f.name, f.media_type, f.data) for f in answer.files] == [
        ("tides.csv", "text/csv", b"high,06:10")
    ]
    assert answer.text == "Ready\n\n[File: old.pdf]\n\n[File: tides.csv]\n\nIt has one row."
    assert codes(answer) == ["FILE_NOT_CAPTURED"]
    assert "old.pdf" in answer.warnings[0].message and "tides" not in answer.warnings[0].message
    assert (again.text, again.files, codes(again)) == ("Echo: Thanks", [], [])


@pytest.mark.parametrize("panel_opens", [True, matrix(False)])
async def test_a_report_is_read_from_its_panel(chat, gemini, capture, panel_opens):
    report = "# Tea\n\nMost of the world's tea is grown on hillsides in Asia."
    if panel_opens:
        gemini.options["report"] = {
            "text": report,
            "used": [PAGES[0].url],
            "unused": [PAGES[1].url],
        }
    gemini.reply(f"I've completed your research.\n{HOLDER}/immersive_entry_chip/0")
    answer = await chat.ask("gemini", "Start research")

    assert answer.text.startswith("I've completed your research.")
    assert answer.text.endswith(report) == panel_opens
    assert [source.url for source in answer.sources] == [PAGES[0].url] * panel_opens
    assert ("REPORT_NOT_CAPTURED" in codes(answer)) != panel_opens


async def test_an_answer_that_is_only_images(chat, gemini, capture):
    gemini.reply(Image(png(10)), Painted(), Image(png(90)))
    answer = await chat.ask("gemini", "Draw two cups")
    assert [image.data for image in answer.images] == [png(10), png(90)]
    assert (answer.state, answer.text, codes(answer)) == ("complete", "", [])


async def test_a_stop_while_images_are_awaited_leaves_the_wires_text(
    chat, gemini, chromium, site_file
):
    site_file("gemini", min_interval_s=0, settle_s=0, page={"image": ["#never"]})
    text = "First this.\n\n\n\n\n\nThen that."  # Longer than the page's account of it.
    gemini.reply(Painted(), gate := Gate(), text, Image(png(10)), Painted(), last := Gate())
    turn = await chat.start("gemini", "Draw a cup")
    live = Live(turn)
    await gate.reached()
    early = "<message-content><div class=markdown><p>Drawing it.</p></div></message-content>"
    holder = "document.querySelector('.model-response-text')"
    # The page draws the turn again when its stop control comes, which would wipe this text.
    tab = await only_tab(chromium, gemini)
    await chromium.until(tab, "Boolean(document.querySelector('.send-button.stop'))")
    await chromium.evaluate(tab, f"{holder}.setHTML({early!r}, {{sanitizer: {{}}}})")
    await live.until("Drawing it.")
    gate.open()
    await live.until("Then that.")
    last.open()
    await live.until(text)

    await turn.stop()

    assert (turn.answer.text, turn.answer.capture) == (text, "wire")


async def test_the_recorded_stream_in_small_pieces(chat, gemini, captures):
    recorded = (captures / "gemini" / "stream-short-answer-2026-08.txt").read_bytes()
    gemini.queue(Reply.recording(recorded, chunk_bytes=300))
    answer = await chat.ask("gemini", "I am Alice")
    assert answer.text == "Hello Alice! I've made a note of your name. How can I help you today?"
    assert (answer.model, answer.capture, codes(answer)) == ("3.5 Flash-Lite", "wire", [])


async def test_a_file_input_that_takes_a_second_click(chat, gemini, tmp_path):
    gemini.options["late_input"] = True
    (tmp_path / "a.png").write_bytes(png(9))

    await chat.ask("gemini", "Look", attachments=[tmp_path / "a.png"])

    assert [file.name for file in gemini.messages[0].files] == ["a.png"]
