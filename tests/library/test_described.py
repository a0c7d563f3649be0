"""A stream that only its site file describes is read from the wire."""

import json

import pytest

from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site
from tests.library.sketch import HOOKS
from tests.library.support import Live, failure
from tests.selection import matrix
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


LEARNED = {"framing": "sse", "send": ["/stream"], "text": "t", "prompt": "prompt"}
STREAMS = """async function answer(prompt) {
  add("me", prompt); busy(true);
  const bot = add("bot", "");
  for (const [index, records] of %s.entries()) {
    const steps = records.map((record) => `data: ${JSON.stringify(record)}\\n\\n`);
    const body = JSON.stringify({ prompt: index ? "A tool's result" : prompt, steps });
    await (await fetch("/stream", { method: "POST", body })).text();
    bot.append(records.map((record) => record.t ?? "").join("").replace(/<think>.*<.think>/, ""));
    await sleep(300);
  }
  busy(false);
}"""
THOUGHT = "<think>The user would like me to say something kind.</think>"
LATER = " The tool says that it will rain for all of tomorrow."


@pytest.mark.parametrize(
    ("responses", "expected"),
    [
        ([[{"t": "It is "}, {"t": "fine."}]], ("complete", "It is fine.", "wire")),
        ([[{"t": "It is "}, {"error": {"code": 7}}]], ("truncated", "It is", "wire")),
        matrix([[{"t": "It is"}, {"finish_reason": "length"}]], ("truncated", "It is", "wire")),
        ([[{"t": THOUGHT}, {"t": "You do well."}]], ("complete", "You do well.", "page")),
        ([[{"t": "I look."}], [{"t": LATER}]], ("complete", f"I look.{LATER}", "page")),
    ],
)
async def test_the_page_has_the_last_word_on_a_learned_stream(
    sketch, chat, site_file, responses, expected
):
    sketch.draw(STREAMS % json.dumps(responses))
    site_file("sketch", url=sketch.url, settle_s=0, page=HOOKS, wire=LEARNED)
    answer = await chat.ask("sketch", "Hello")
    assert (answer.state, answer.text.strip(), answer.capture) == expected
    assert len(sketch.posts) == len(responses)


def test_a_whole_file_of_a_users_is_not_laid_over_a_site_that_came_later(home, site_file):
    site_file("grok", url="https://grok.com/", page=HOOKS)
    site_file("qwen", page=HOOKS)
    own, amended = (load_site(Home.locate(home), name) for name in ("grok", "qwen"))
    assert (own.wire, own.page.done, own.min_interval_s) == (None, (), 0)
    assert (amended.wire.format, amended.page.answer) == ("qwen", (".bot",))
