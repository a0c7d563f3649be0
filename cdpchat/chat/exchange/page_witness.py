"""The second witness: the answer as the page shows it, in Markdown."""

from collections.abc import Sequence

import trio

from cdpchat.browser.page import Page
from cdpchat_drivers.events import Source
from cdpchat_drivers.markdown import Citations, Rendered, to_markdown


class PageWitness:
    def __init__(self, page: Page) -> None:
        self.text = ""
        self.reasoning = ""
        self.began_at: float | None = None
        self.versions = 0
        self._page = page
        self._revision = 0
        self._known: Sequence[Source] = []
        self._citations = Citations()
        self._rendered: dict[str, Rendered] = {}

    @property
    def sources(self) -> list[Source]:
        return self._citations.sources

    def read(self, known: Sequence[Source]) -> None:
        """Convert the blocks that changed. Sources `known` from the wire keep their numbers."""
        if self._page.state.answered and self.began_at is None:
            self.began_at = trio.current_time()
        if known != self._known:
            self._known, self._citations, self._rendered = known, Citations(known), {}
        elif self._revision == self._page.revision:
            return
        self._revision = self._page.revision
        self._rendered = {
            html: self._rendered.get(html) or to_markdown(html, self._citations)
            for html in self._page.blocks
        }
        blocks = [self._rendered[html] for html in self._page.blocks]
        text = "\n\n".join(block.text for block in blocks if block.text)
        self.versions += text != self.text
        self.text = text
        self.reasoning = "\n\n".join(block.reasoning for block in blocks if block.reasoning)
