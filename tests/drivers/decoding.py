"""Feeding a decoder, and adding up its events as a caller would."""

import json
from dataclasses import dataclass
from itertools import pairwise

from hypothesis import strategies as st

from cdpchat_drivers import events as ev
from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.wire import Request

ASK = Request("https://www.perplexity.ai/rest/sse/perplexity_ask")

fractions = st.lists(st.floats(0, 1), max_size=12)


def split(data, fractions):
    cuts = sorted(int(len(data) * fraction) for fraction in fractions)
    return [data[a:b] for a, b in pairwise([0, *cuts, len(data)])]


def sse(*frames):
    return "".join(f"data: {json.dumps(frame)}\r\n\r\n" for frame in frames).encode()


def decode(*chunks, format="perplexity"):
    reader = new_decoder(format).open(ASK)
    return Seen([event for chunk in chunks for event in reader.feed(chunk)] + reader.close())


@dataclass
class Seen:
    events: list

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def _sum(self, delta, replace):
        pieces = []
        for event in self.all(delta | replace):
            if isinstance(event, replace):
                pieces.clear()
            pieces.append(event.text)
        return "".join(pieces)

    @property
    def text(self):
        return self._sum(ev.TextDelta, ev.TextReplace)

    @property
    def reasoning(self):
        return self._sum(ev.ReasoningDelta, ev.ReasoningReplace)

    @property
    def deltas(self):
        return [event.text for event in self.all(ev.TextDelta)]

    @property
    def phases(self):
        return [event.phase for event in self.all(ev.Status)]

    @property
    def sources(self):
        updates = self.all(ev.SourcesUpdate)
        return updates[-1].sources if updates else []

    @property
    def verdict(self):
        verdicts = self.all(ev.Finished | ev.Refused)
        assert verdicts in ([], self.events[-1:])
        return verdicts[0] if verdicts else None
