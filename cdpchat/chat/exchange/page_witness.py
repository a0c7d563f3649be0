"""The second witness: the answer as the page shows it, in Markdown."""

import math
from collections.abc import Sequence

import trio

from cdpchat.browser.page import Page
from cdpchat.chat.transcript import GrowingText, Transcript
from cdpchat_drivers.events import Source, SourcesUpdate
from cdpchat_drivers.markdown import Citations, Rendered, to_markdown


class PageWitness:
    """Turns the HTML that the page reports into the answer's text.

    A change costs only as much as the blocks from there on.
    """

    def __init__(self, page: Page) -> None:
        self.text, self.reasoning = _Paragraphs(), _Paragraphs()
        self.began_at: float | None = None
        self.changed_at = -math.inf
        self.versions = 0
        self._page = page
        self._revision = 0
        self._known: Sequence[Source] = []
        self._citations = Citations()
        self._blocks: list[tuple[str, Rendered]] = []
        self._sound = 0  # How many of `_blocks` the page still shows.

    async def read(self, known: Sequence[Source]) -> None:
        """Convert the blocks that changed. Sources `known` from the wire keep their numbers."""
        page = self._page
        if page.state.answered and self.began_at is None:
            self.began_at = trio.current_time()
        if known != self._known:
            self._known, self._citations, self._blocks = known, Citations(known), []
            self._revision = -1
        if self._revision == page.revision:
            return
        revision = page.revision
        self._sound = start = min(page.take_unchanged(), self._sound, len(self._blocks))
        earlier, shown = dict(self._blocks[start:]), page.blocks[start:]

        def convert() -> list[tuple[str, Rendered]]:
            return [(h, earlier.get(h) or to_markdown(h, self._citations)) for h in shown]

        # A long block of highlighted code takes tenths of a second, and other turns must not wait.
        self._blocks[start:] = changed = await trio.to_thread.run_sync(convert) if shown else []
        self._revision, self._sound = revision, len(self._blocks)
        if self.text.put(start, [block.text for _, block in changed]):
            self.versions += 1
            self.changed_at = trio.current_time()
        self.reasoning.put(start, [block.reasoning for _, block in changed])

    def show_on(self, transcript: Transcript) -> None:
        if self.reasoning:  # Else what the wire gave of it stays.
            self.reasoning.copy_to(transcript.reasoning)
        self.text.copy_to(transcript.text)
        transcript.apply(SourcesUpdate(self._citations.sources))


class _Paragraphs:
    def __init__(self) -> None:
        self._pieces: list[str] = []  # One for each block, with the blank line before it.
        self._starts = [0]
        self._copied = 0

    def __str__(self) -> str:
        return "".join(self._pieces)

    def __len__(self) -> int:
        return self._starts[-1]

    def put(self, start: int, texts: list[str]) -> bool:
        """Replace the blocks from `start` on, and say whether that changed anything."""
        old = self._pieces[start:]
        del self._pieces[start:], self._starts[start + 1 :]
        for text in texts:
            self._pieces.append("\n\n" + text if text and len(self) else text)
            self._starts.append(len(self) + len(self._pieces[-1]))
        self._copied = min(self._copied, start)
        return "".join(old) != "".join(self._pieces[start:])

    def copy_to(self, prose: GrowingText) -> None:
        prose.replace("".join(self._pieces[self._copied :]), self._starts[self._copied])
        self._copied = len(self._pieces)
