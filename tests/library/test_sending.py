"""The site gets exactly the prompt, at most once."""

import pytest

from tests.selection import matrix
from tests.standins import Gate, Pause

from .support import PAUSE_S, failure, only_tab, typed_text, ways

AWKWARD = (
    "Review this:\n\n\n```python\ndef f(x):\n\tif x:  \n        return '<b>&amp;</b>'\n```\n\n"
    "  - indented 👩‍💻 🇳🇿\nשלום עולם, مرحبا, 你好\nnon\u00a0breaking and two  spaces"
)
HUGE = "\n".join(f"{number:05} a line\twith 😀 in it, padded" for number in range(3700))


@ways("wire", "plain")
@pytest.mark.parametrize("prompt", [AWKWARD, matrix(HUGE)], ids=["awkward", "huge"])
async def test_the_prompt_arrives_whole_as_one_message(chat, way, prompt):
    way.site.reply("Got it.")

    answer = await chat.ask(way.provider, prompt)

    assert way.site.prompts == [prompt]
    assert answer.text == "Got it."


@ways("page")
async def test_the_answer_is_found_though_the_question_is_drawn_as_markdown(chat, way):
    way.site.reply("Got it.")

    answer = await chat.ask(way.provider, AWKWARD)

    assert (way.site.prompts, answer.text) == ([AWKWARD], "Got it.")


@ways("wire", matrix=["plain"])
async def test_an_editor_that_drops_text_gets_no_send(chat, way, chromium):
    way.site.faults.editor_limit = 100_000

    error = await failure(chat.ask(way.provider, HUGE))

    assert len(HUGE) > 120_000
    assert (error.code, error.sent) == ("INVALID_REQUEST", "no")
    assert await typed_text(chromium, way.site) == ""
    assert (await chat.ask(way.provider, "Shorter")).text == "Echo: Shorter"
    assert way.site.prompts == ["Shorter"]


@ways("plain")
async def test_a_declared_send_button_sends_once(chat, way):
    way.configure("send")

    answer = await chat.ask("plain", "Hello")

    assert (way.site.prompts, answer.text) == (["Hello"], "Echo: Hello")


@pytest.mark.parametrize("pause_s", [PAUSE_S, matrix(8)])
@ways("wire", matrix=["page", "plain"])
async def test_a_send_that_shows_no_sign_is_not_repeated(chat, way, pause_s):
    way.site.faults.accept_delay_s = pause_s
    way.site.reply(Pause(pause_s), "Heard you the first time.")

    answer = await chat.ask(way.provider, "Only once")

    assert (answer.state, answer.text) == ("complete", "Heard you the first time.")
    assert way.site.prompts == ["Only once"]


@ways("wire", matrix=["page", "plain"])
async def test_a_dead_press_is_reported_and_not_repeated(chat, way, chromium):
    way.site.faults.dead_presses = 1

    error = await failure(chat.ask(way.provider, "Only once"))

    assert error.sent == "unknown"
    # The stand-in would have taken a second press.
    assert way.site.prompts == []
    assert await typed_text(chromium, way.site) == ""


GZIPPED = "await new Response(blob.stream().pipeThrough(new CompressionStream('gzip'))).blob()"
SENDS_AGAIN = """(() => {
  const original = fetch;
  window.fetch = async (url, options) => {
    const response = await original(url, options);
    if (!String(url).endsWith("perplexity_ask")) return response;
    const blob = new Blob([options.body]);
    window.fates = [];
    for (const body of [options.body, blob, blob, blob, %s]) {
      fates.push(await original(url, { ...options, body }).then(() => "left", () => "held"));
    }
    return response;
  };
})()"""


async def test_a_page_that_sends_again_is_held_back_in_whatever_form(chat, chromium, perplexity):
    first = await chat.ask("perplexity", "First")
    tab = await only_tab(chromium, perplexity)
    await chromium.evaluate(tab, SENDS_AGAIN % GZIPPED)
    perplexity.reply("Once", gate := Gate(), " only.")

    turn = await chat.start("perplexity", "Second", session=first.session)
    await chromium.until(tab, "window.fates?.length === 5")
    gate.open()

    assert (await chat.result(turn.id)).text == "Once only."
    assert await chromium.evaluate(tab, "fates") == ["held"] * 5
    assert perplexity.prompts == ["First", "Second"]
