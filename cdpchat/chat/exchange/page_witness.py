"""The second witness: the answer as the page shows it, in Markdown."""

from collections.abc import Sequence

import trio

from cdpchat.browser.page import Page
from cdpchat.chat.transcript import Prose, Transcript
from cdpchat_drivers.events import Source, SourcesUpdate
from cdpchat_drivers.markdown import Citations, Rendered, to_markdown


class PageWitness:
    """A change costs only as much as the blocks from there on."""

    def __init__(self, page: Page) -> None:
        self.text, self.reasoning = _Paragraphs(), _Paragraphs()
        self.began_at: float | None = None
        self.versions = 0
        self._page = page
        self._revision = 0
        self._known: Sequence[Source] = []
        self._citations = Citations()
        self._blocks: list[tuple[str, Rendered]] = []

    def read(self, known: Sequence[Source]) -> None:
        """Convert the blocks that changed. Sources `known` from the wire keep their numbers."""
        if self._page.state.answered and self.began_at is None:
            self.began_at = trio.current_time()
        if known != self._known:
            self._known, self._citations, self._blocks = known, Citations(known), []
        elif self._revision == self._page.revision:
            return
        self._revision = self._page.revision
        start = min(self._page.take_unchanged(), len(self._blocks))
        earlier = dict(self._blocks[start:])
        self._blocks[start:] = changed = [
            (html, earlier.get(html) or to_markdown(html, self._citations))
            for html in self._page.blocks[start:]
        ]
        self.versions += self.text.put(start, [block.text for _, block in changed])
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

    def copy_to(self, prose: Prose) -> None:
        prose.replace("".join(self._pieces[self._copied :]), self._starts[self._copied])
        self._copied = len(self._pieces)
