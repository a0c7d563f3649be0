"""Nothing depends on a label being in English."""

import pytest

from tests.library.support import Live, codes, failure
from tests.selection import matrix
from tests.standins import Gate

from .support import NORTH, assert_nothing_sent, by_wire, every_way, other_model


@pytest.fixture(params=["ar", matrix("ja"), matrix("pt")], autouse=True)
def language(request, site):
    site.faults.language = request.param


@every_way("gemini-page")
async def test_sending_ending_and_stopping_work_in_another_language(chat, ask, way, site):
    first = await ask("Hello")
    site.reply("So far.", Gate())
    async with chat.stream(site.name, "Go on", session=first.session) as turn:
        await Live(turn).until("So far.")
        await turn.stop()

    assert (first.state, first.text, codes(first)) == ("complete", "Echo: Hello", [])
    assert first.capture == way.capture
    assert (turn.answer.state, turn.answer.text, codes(turn.answer)) == ("stopped", "So far.", [])
    assert (site.prompts, len(site.stops), site.stray_presses) == (["Hello", "Go on"], 1, [])


@by_wire("claude")
async def test_a_model_a_file_and_a_temporary_chat_work_in_another_language(ask, site, on_disk):
    wanted, files = other_model(site), (NORTH,) * site.features.uploads
    temporary = site.features.temporary and site.name != "grok"  # Its switch has only a label.

    await ask("Hello", model=wanted.name, attachments=on_disk(*files), temporary=temporary)

    (message,) = site.messages
    assert (message.model, message.files, message.temporary) == (wanted, files, temporary)
    assert site.stray_presses == []


@pytest.mark.parametrize(
    ("fault", "value", "code"),
    [("signed_out", True, "AUTH_REQUIRED"), ("limit_dialog", "15:45", "RATE_LIMITED")],
    ids=["signed out", "limit"],
)
@by_wire("perplexity")
async def test_a_wall_is_known_in_another_language(ask, way, site, fault, value, code):
    way.configure(shipped_settle=True)
    setattr(site.faults, fault, value)

    assert_nothing_sent(site, await failure(ask("Hello")), code)
