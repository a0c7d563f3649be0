"""The text and its sources come back as the site wrote them."""

import re

import pytest
from markdown_it import MarkdownIt

import cdpchat
from tests.selection import matrix
from tests.standins import Gate, Reply, Rewrite, Source, Sources, Thinking, pieces

from .support import WAYS, Live, codes, ways

CODE = 'def area(r):\n\tif r < 0:\n        raise ValueError("r & *co*")\n\n    return rows[1] * r_2'
PROSE = f"""## Circles

Some **bold** words, `inline_code`, and [a link](https://example.org/circles).

| Shape | Sides |
|---|---|
| Circle | 0 |
| Square | 4 |

- Round
  - Circle
    1. Small
    2. Large
- Angular

```python
{CODE}
```"""
INLINE_TEX, DISPLAY_TEX = r"a_1^2 + b_1^2", r"\int_0^1 x\,dx = \frac{1}{2}"
FORMULAS = f"\n\nIn line \\({INLINE_TEX}\\) and apart:\n\n\\[{DISPLAY_TEX}\\]"

TEN = [Source(f"Title {n}", f"https://site{n}.example.org/page") for n in range(1, 11)]
CITING = "Tea is old.[1][2][3][4] It is popular.[5][6][7] It is brewed.[8][9][10]"


def as_html(markdown):
    return MarkdownIt().enable("table").render(markdown)


@ways(*WAYS)
async def test_rich_markdown_is_faithful(chat, way):
    way.site.reply(Thinking("Weighing it up."), *pieces(PROSE + FORMULAS, 40))

    answer = await chat.ask(way.provider, "Show me everything")

    assert (answer.capture, codes(answer)) == (way.capture, [])
    prose, _, formulas = answer.text.partition("In line")
    assert as_html(prose) == as_html(PROSE)
    assert f"```python\n{CODE}\n```" in prose
    # Either style of delimiter will do.
    assert re.sub(r"\\[][()]|\$", " ", formulas).split() == (
        f"{INLINE_TEX} and apart: {DISPLAY_TEX}".split()
    )
    if way.name != "plain":  # Whose site file names no reasoning panel.
        assert answer.reasoning == "Weighing it up."


async def ask_after_a_turn_with_sources(chat, way):
    way.site.reply(Sources([Source("Earlier", "https://earlier.example.org/")]), "Before.[1]")
    first = await chat.ask(way.provider, "First")
    way.site.reply(*pieces(CITING, 2), Sources(TEN))
    return await chat.ask(way.provider, "Tea?", session=first.session)


@ways("wire")
async def test_the_wire_gives_all_ten_sources_of_this_turn(chat, way):
    answer = await ask_after_a_turn_with_sources(chat, way)

    assert (answer.text, answer.capture, codes(answer)) == (CITING, "wire", [])
    assert [(source.index, source.title, source.url) for source in answer.sources] == [
        (index, source.title, source.url) for index, source in enumerate(TEN, 1)
    ]


@ways("page")
async def test_the_page_gives_the_sources_that_it_shows(chat, way):
    answer = await ask_after_a_turn_with_sources(chat, way)

    urls = {source.index: source.url for source in answer.sources}
    cited = [urls[int(number)] for number in re.findall(r"\[(\d+)\]", answer.text)]
    assert cited == list(urls.values()) == [TEN[0].url, TEN[4].url, TEN[7].url]
    assert re.sub(r" ?\[\d+\]", "", answer.text) == "Tea is old. It is popular. It is brewed."
    assert answer.warnings, "seven sources are folded away, and the caller is not told"


@ways("plain")
async def test_private_markers_never_reach_the_caller(chat, way):
    text = "".join(f"Claim {n}.\ue200{n}\ue201 " for n in range(1, 11))
    way.site.reply(*pieces(text, 2), Sources(TEN))

    async with chat.stream("plain", "Tea?") as turn:
        live = Live(turn)
        answer = await live.finish()

    assert not re.search("[\ue200\ue201]", "".join(live.states))
    assert re.findall(r"https://[^)\s]+", answer.text) == [source.url for source in TEN]


@pytest.mark.parametrize(
    ("opening", "first"), [("Größe ", []), matrix("", ["", "Größe "])], ids=["word", "placeholder"]
)
async def test_additions_and_rewrites_survive_awkward_chunks(chat, way, opening, first):
    wrong, right = Gate(), Gate()
    way.site.reply(
        *first,
        "😀 日本語",
        Rewrite("Größe 😀 日本語 is wrong"),
        wrong,
        Rewrite("Größe 😀 日本語 is right"),
        right,
        " at last ✓",
        opening=opening,
        chunk_bytes=5 if way.name == "plain" else 23,
    )

    async with chat.stream(way.provider, "Hello") as turn:
        live = Live(turn)
        await live.until("is wrong")
        seen = len(live.events)
        wrong.open()
        await live.until("is right")
        assert any(isinstance(event, cdpchat.TextReplace) for event in live.events[seen:])
        right.open()
        answer = await live.finish()

    assert live.text == answer.text == "Größe 😀 日本語 is right at last ✓"
    assert (answer.capture, codes(answer)) == (way.capture, [])
    for text in live.states:
        assert "Größe 😀 日本語 is wrong".startswith(text) or answer.text.startswith(text)


@ways("wire", "page")
async def test_the_complete_recording(chat, way, captures):
    recording = (captures / "perplexity" / "search-complete-2026-08-04.sse").read_bytes()
    way.site.queue(Reply.recording(recording, chunk_bytes=1500))

    answer = await chat.ask("perplexity", "what is the capital of Australia")

    assert (answer.state, answer.capture) == ("complete", way.capture)
    assert answer.text.startswith("The capital of Australia is **Canberra**.")
    assert "britannica.com" in answer.sources[0].url
    if way.name == "wire":
        assert (len(answer.text), len(answer.sources)) == (922, 10)
        assert (answer.model, codes(answer)) == ("pplx_pro", [])
    else:
        assert re.search(r"federal government\. ?\[\d+\]$", answer.text)
