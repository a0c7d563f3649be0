"""An answer has the same form on every site."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.library.support import Live, codes
from tests.standins import Gate, Image, Source, Sources, Thinking, pieces

from .support import core, every_way, needs, png, shows

LONG = "\n\n".join(f"Paragraph {n} " + " ".join(["goes on and on"] * 13) + "." for n in range(100))
RICH = """Some **bold** words, `inline_code`, and [a link](https://example.org/circles).

| Shape | Sides |
|---|---|
| Circle | 0 |

- Round
  - Circle
- Angular

```python
def area(r):
\tif r < 0:
        raise ValueError("r & *co*")

    return r_2
```"""

SOURCES = [Source(f"Title {n}", f"https://site{n}.example.org/page") for n in (1, 2, 3)]
CITING = "Tea is old.[1] It is popular.[2] It is brewed.[3] It is very old.[1]"


@pytest.mark.quick
@every_way("chatgpt-page", "claude-wire", "deepseek-page", "gemini-wire", "perplexity-wire")
async def test_a_short_answer(ask, way, site):
    site.reply("OK")

    answer = await ask("Ready?")

    assert (answer.state, answer.text, answer.capture) == ("complete", "OK", way.capture)
    assert (answer.provider, answer.sources, codes(answer)) == (site.name, [], [])
    assert (site.prompts, site.stray_presses) == (["Ready?"], [])
    assert not site.messages[0].temporary


@every_way("claude-page", "gemini-wire")
async def test_a_long_answer_comes_while_it_is_written(chat, way, site):
    gate = Gate()
    first, *rest = pieces(LONG, 500)
    site.reply(first, gate, *rest)

    async with chat.stream(site.name, "Tell me everything") as turn:
        live = Live(turn)
        await live.until("Paragraph 1 goes on")
        assert site.running
        gate.open()
        answer = await live.finish()

    assert (answer.state, answer.capture, codes(answer)) == ("complete", way.capture, [])
    assert live.text == answer.text == LONG


@core
async def test_markdown_is_faithful(ask, way, site):
    site.reply(*pieces(RICH, 30))

    answer = await ask("Show me everything")

    render = MarkdownIt().enable("table").render
    assert render(answer.text) == render(RICH)
    assert (answer.capture, codes(answer)) == (way.capture, [])


@every_way("deepseek-page", "gemini-wire")
async def test_reasoning_is_apart_from_the_answer(ask, way, site):
    needs(site, "reasoning")
    site.reply(Thinking("Weighing it up."), "It is four.")

    answer = await ask("Two and two?")

    assert answer.text == "It is four."
    assert (answer.reasoning or "") == ("Weighing it up." if shows(way, "reasoning") else "")
    assert (answer.capture, codes(answer)) == (way.capture, [])


@every_way("claude-wire", "chatgpt-page")
async def test_sources_are_numbered_and_no_raw_marker_shows(chat, way, site):
    if not shows(way, "sources"):
        pytest.skip("its page does not tell what is cited")
    site.reply(Sources(SOURCES), *re.findall(r".+?\]", CITING))

    async with chat.stream(site.name, "Tea?") as turn:
        live = Live(turn)
        answer = await live.finish()

    assert (answer.text.replace(" [", "["), answer.capture) == (CITING, way.capture)
    assert [(s.index, s.url) for s in answer.sources] == [
        (n, s.url) for n, s in enumerate(SOURCES, 1)
    ]
    if way.capture == "wire":
        assert [s.title for s in answer.sources] == [s.title for s in SOURCES]
    for text in live.states:
        assert _without_markers(CITING).startswith(_without_markers(text))


@every_way("deepseek-wire")
async def test_an_earlier_turns_sources_are_not_this_turns(ask, site):
    site.reply(Sources(SOURCES), CITING)
    first = await ask("Tea?")

    second = await ask("Thanks", session=first.session)

    assert (second.text, second.sources) == ("Echo: Thanks", [])


@every_way("chatgpt-wire")
async def test_generated_images_are_returned(ask, site):
    needs(site, "images")
    site.reply("Here they are.", Image(png(10)), Image(png(20)))

    answer = await ask("Draw two squares")

    assert (answer.state, answer.text) == ("complete", "Here they are.")
    assert [(image.media_type, image.data) for image in answer.images] == [
        ("image/png", png(10)),
        ("image/png", png(20)),
    ]


@every_way("gemini-page")
async def test_an_image_is_an_answer_by_itself_and_belongs_to_its_turn(ask, site):
    needs(site, "images")
    site.reply(Image(png(10)))

    first = await ask("Draw a square")
    second = await ask("Thanks", session=first.session)

    assert (first.state, [image.data for image in first.images]) == ("complete", [png(10)])
    assert (second.text, second.images) == ("Echo: Thanks", [])


def _without_markers(text):
    return re.sub(r" ?\[\d\]", "", text)
