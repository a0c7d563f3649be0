"""Our CPU time for a 1 MB answer, over that for a tenth of it: each decoder, and the page path.

There is no browser here, since the stand-in pages redraw a whole answer for each piece.
"""

import gc
import time
from statistics import mean, median
from types import SimpleNamespace

import trio

from cdpchat.browser.page import Page
from cdpchat.chat.exchange.page_witness import PageWitness
from cdpchat.chat.transcript import Transcript
from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.wire import Request
from tests.standins import Message, Reply, Text, pieces
from tests.standins.account import MODELS
from tests.standins.chatgpt.wire import Encoder as ChatGpt
from tests.standins.claude import proto
from tests.standins.claude.timeline import Turn
from tests.standins.deepseek.wire import Encoder as DeepSeek
from tests.standins.gemini.wire import Encoder as Gemini
from tests.standins.generation import Generation
from tests.standins.perplexity.wire import Encoder as Perplexity

BYTES = 1_000_000
PIECE_BYTES = 400
# Two sites send the whole text again and again. Only in so many pieces are their bytes tenfold.
SNAPSHOTS = 20
PARAGRAPH = "The quick brown fox jumps over the lazy dog, and then it takes a nap. " * 14


def growth(repeats):
    return trio.run(_growth, repeats)  # The page path reads Trio's clock.


async def _growth(repeats):
    ratios = {}
    for name in ("perplexity", "chatgpt", "claude", "gemini", "deepseek", "page"):
        small, large = (
            _page(n) if name == "page" else _wire(name, n) for n in (BYTES // 10, BYTES)
        )
        await _seconds(small())  # Which imports the decoder.
        ratios[name] = median([await _ratio(small, large) for _ in range(repeats)])
    return ratios


async def _ratio(small, large):
    """A small answer follows each tenth of the large one, since the machine's speed drifts."""
    gc.collect()
    steps = large()
    tenth = await anext(steps) // 10
    pairs = [(await _seconds(steps, n), await _seconds(small())) for n in [tenth] * 9 + [None]]
    return sum(part for part, _ in pairs) / mean(whole for _, whole in pairs)


async def _seconds(steps, count=None):
    """The CPU time of the next `count` steps, or of all that are left."""
    began, taken = time.process_time(), 0
    async for _ in steps:
        if (taken := taken + 1) == count:
            break
    return time.process_time() - began


def _paragraphs(size):
    return [f"{number} {PARAGRAPH.strip()}" for number in range(size // len(PARAGRAPH))]


def _wire(name, size):
    text = "\n\n".join(_paragraphs(size))
    piece = size // SNAPSHOTS if name in ("claude", "gemini") else PIECE_BYTES
    steps = [Text(each) for each in pieces(text, piece)]
    generation = Generation(Message("?", MODELS[0]), Reply(*steps), MODELS[0], "chat", None, "a")
    if name == "claude":
        turn = Turn(generation, "p", 0, None)
        events = [*turn.opening(), *(e for step in steps for e in turn.step(step)), *turn.closing()]
        chunks = [proto.frame(event | {10: number}) for number, event in enumerate(events, 1)]
    else:
        encoder = {
            "perplexity": lambda: Perplexity(generation, generation.content(0)),
            "gemini": lambda: Gemini(generation, generation.content(0)),
            "chatgpt": lambda: ChatGpt(generation, "p"),
            "deepseek": lambda: DeepSeek(generation, 2),
        }[name]()
        chunks = [encoder.opening(), *map(encoder.step, steps)]
        generation.running = False
        chunks.append(encoder.closing())

    async def decode():
        """Yields the number of steps, and then after each."""
        yield len(chunks)
        decoder, transcript, request = new_decoder(name), Transcript(), Request("/")
        if name == "claude":
            action = proto.encode({1: {2: "chat"}, 2: {1: "p", 2: "a", 3: "?"}})
            decoder.open(Request("/PerformAction", action))
            request = Request("/StreamTimeline")
        reader = decoder.open(request)
        for chunk in chunks:
            for event in reader.feed(chunk):
                transcript.apply(event)
            yield
        assert str(transcript.text) == text

    return decode


def _page(size):
    paragraphs = _paragraphs(size)
    reports = [
        {"serial": 1, "state": {}, "keep": number, "blocks": [f"<p>{text[:end]}</p>"]}
        for number, text in enumerate(paragraphs)
        for end in (len(text) // 2, len(text))
    ]

    async def read():
        yield len(reports)
        page, transcript = Page(None, SimpleNamespace(tapped=None)), Transcript()
        witness = PageWitness(page)
        for report in reports:
            page.take_report(report)
            await witness.read([])
            witness.show_on(transcript)
            yield
        assert str(transcript.text) == "\n\n".join(paragraphs)

    return read
