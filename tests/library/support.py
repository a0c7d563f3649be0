"""What the library tests share."""

import pytest
from attrs import frozen

import cdpchat
from tests.selection import cases
from tests.standins import StandIn

# Perplexity by its stream, Perplexity by its page, and a site known from a site file alone.
WAYS = ("wire", "page", "plain")

# Longer than any settle that a client could afford on every turn.
PAUSE_S = 3.5

_COMPOSER_TEXT = """(() => {
  const composer = document.querySelector("#ask-input, textarea");
  if (!composer) return "";
  return composer.value ?? [...composer.children].map((line) => line.textContent).join("\\n");
})()"""


@frozen
class Way:
    """A stand-in, and how cdpchat is to read it."""

    name: str
    site: StandIn
    _site_file: object

    @property
    def provider(self):
        return self.site.name

    @property
    def capture(self):
        return "wire" if self.name == "wire" else "page"

    def configure(self, *hooks, shipped_settle=False, min_interval_s=0):
        """Write the site file, before the first turn. `hooks` are the plain site's extra keys."""
        settings = {"min_interval_s": min_interval_s} | ({} if shipped_settle else {"settle_s": 0})
        if self.name == "plain":
            settings |= {"url": self.site.url, "page": self.site.hooks(*hooks)}
        elif self.name == "page":
            settings["capture"] = "page"
        self._site_file(self.provider, **settings)


def ways(*default, matrix=()):
    """Run a test on these ways by default, and on those in `matrix` with --all."""
    return cases("way", {name: name for name in (*default, *matrix)}, default)


def codes(answer):
    return [warning.code for warning in answer.warnings]


async def failure(call):
    with pytest.raises(cdpchat.ChatError) as caught:
        await call
    return caught.value


class Live:
    """A turn's text as a caller builds it from the events, and every state that it passed."""

    def __init__(self, turn):
        self._turn = turn
        self.text = ""
        self.states = []
        self.events = []

    async def until(self, passage):
        while passage not in self.text:
            event = await anext(self._turn, None)
            assert event is not None, f"the turn ended with {self.text!r}, before {passage!r}"
            self._take(event)

    async def finish(self):
        async for event in self._turn:
            self._take(event)
        return self._turn.answer

    def _take(self, event):
        self.events.append(event)
        if isinstance(event, cdpchat.TextDelta):
            self.text += event.text
        elif isinstance(event, cdpchat.TextReplace):
            self.text = event.text
        self.states.append(self.text)


async def only_tab(chromium, site):
    (tab,) = await chromium.tabs(site.url)
    return tab


async def typed_text(chromium, site):
    """Whatever is in the composer of the site's tabs."""
    tabs = await chromium.tabs(site.url)
    return "".join([await chromium.evaluate(tab, _COMPOSER_TEXT) for tab in tabs])
