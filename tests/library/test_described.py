"""A stream that only its site file describes is read from the wire."""

import pytest

from tests.library.support import Live, failure
from tests.standins import Gate, Rewrite
from tests.standins.script import Fail, Thinking

RECORDS = {
    "text": "[0] == 'add' && [1]",
    "whole_text": "[0] == 'set' && [1].text",
    "whole_reasoning": "[0] == 'set' && [1].reasoning",
    "end": "[0] == 'end'",
    "error": "[0] == 'end' && [1]",
    "prompt": "say",
}
WIRES = {
    "fetch": {"framing": "json-lines", "send": ["/api/say"]},
    "socket": {"framing": "websocket"},
}


@pytest.fixture(params=WIRES)
def site(request, plain, site_file):
    plain.options["send_over"] = request.param
    wire = RECORDS | WIRES[request.param]
    site_file("plain", url=plain.url, settle_s=0, page=plain.hooks(), wire=wire)
    return plain


async def test_it_gives_exact_markdown_and_goes_on_and_stops(site, chat):
    site.reply(Thinking("Hmm."), "A draft", Rewrite("* one\n* _two_"), "\n\nEnd.")
    answer = await chat.ask("plain", "First", session="s")
    assert (answer.text, answer.reasoning) == ("* one\n* _two_\n\nEnd.", "Hmm.")
    assert (answer.state, answer.capture, answer.warnings) == ("complete", "wire", [])

    site.reply("So far", Gate(), " never")
    async with chat.stream("plain", "Second", session="s") as turn:
        await Live(turn).until("So far")
    assert (turn.answer.state, turn.answer.text, turn.answer.warnings) == ("stopped", "So far", [])

    site.reply(Fail("error"))
    assert "fell over" in (await failure(chat.ask("plain", "Third", session="s"))).message
    assert site.prompts == ["First", "Second", "Third"]
