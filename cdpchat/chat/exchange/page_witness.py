"""The second witness: the answer as the page shows it, in Markdown."""

import math
import re
from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import trio
from attrs import evolve

from cdpchat.browser.page import Page, PageState
from cdpchat.chat.transcript import GrowingText, Transcript
from cdpchat_drivers import omissions
from cdpchat_drivers.agreement import unaccounted_for, wire_lacks
from cdpchat_drivers.events import Source, SourcesUpdate
from cdpchat_drivers.findings import CODE_LINES, DRAWING, Findings, together

if TYPE_CHECKING:  # The converter is slow to import, and most answers from the wire do without.
    from cdpchat_drivers.markdown import Citations, Rendered

_AMONG = '<div data-cdpchat="among">'
_CARD = "a card"
_DIAGRAM = re.compile(r"^[ >]*```+(?:mermaid|dot|graphviz|plantuml|svg)$", re.MULTILINE)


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
        self._with_report = False
        self._citations: Citations | None = None
        self._blocks: list[tuple[str, Rendered]] = []
        self._sound = 0  # How many of `_blocks` the page still shows.

    @property
    def findings(self) -> Findings:
        found = together(block.findings for _, block in self._blocks)
        return evolve(found, folds_sources=False) if self._known else found

    async def read(self, known: Sequence[Source]) -> None:
        """Convert the blocks that changed. Sources `known` from the wire keep their numbers."""
        page = self._page
        if page.state.answered and self.began_at is None:
            self.began_at = trio.current_time()
        if (known, page.state.report) != (self._known, self._with_report):
            self._known, self._citations, self._blocks = known, None, []
            self._revision, self._with_report = -1, page.state.report
        if self._revision == page.revision:
            return
        await page.read_editors()
        revision = page.revision
        self._sound = start = min(page.take_unchanged(), self._sound, len(self._blocks))
        earlier, shown = dict(self._blocks[start:]), page.blocks[start:]

        def convert() -> "list[tuple[str, Rendered]]":
            from cdpchat_drivers.markdown import Citations, to_markdown

            self._citations = self._citations or Citations(known)
            read = partial(to_markdown, with_report=True) if self._with_report else to_markdown
            return [(h, earlier.get(h) or read(h, self._citations)) for h in shown]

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
        transcript.apply(
            SourcesUpdate(self._citations.sources if self._citations else [*self._known])
        )


async def beyond_the_wire(blocks: list[str], wire_text: str, state: PageState) -> Findings:
    """What the page's blocks show, beside their prose, for which the wire's answer has nothing."""
    if not blocks:
        return Findings()
    from cdpchat_drivers.markdown import Citations, to_markdown

    citations = Citations()

    @cache
    def read(block: str) -> tuple[str, list[str]]:
        """Its text, and what each note in that stands for."""
        shown = to_markdown(block, citations, with_report=state.report)
        words = omissions.without_notes(shown.text).split("\n")
        if block.startswith(_AMONG) and wire_lacks(words, wire_text):
            return omissions.left_out(_CARD), [_CARD]
        # The wire has all of the code.
        text = shown.text.replace(omissions.left_out(CODE_LINES), "")
        return text, [what for what in shown.findings.left_out if what != CODE_LINES]

    def compare() -> Findings:
        text = "\n\n".join(read(block)[0] for block in blocks)
        names = [what for block in blocks for what in read(block)[1]]
        lacks = unaccounted_for(text, wire_text, page_is_done=state.done and not state.busy)
        # An answer may quote a note, which then has no name.
        places = [(at, names[number]) for number, at in lacks.items() if number < len(names)]
        # A page may draw a diagram as well as show its source.
        drawings = [place for place in places if place[1] == DRAWING]
        for drawn in drawings[: len(_DIAGRAM.findall(wire_text))]:
            places.remove(drawn)
        noted = wire_text
        for at, what in sorted(places, key=lambda place: place[0])[::-1]:
            note = omissions.left_out(what)
            noted = f"{noted[:at]}\n\n{note}{noted[at:]}" if at else f"{note}\n\n{noted}"
        return Findings(tuple(what for _, what in places), wire_text=noted if places else "")

    return await trio.to_thread.run_sync(compare)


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
