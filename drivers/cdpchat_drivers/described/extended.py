"""A base for decoders that add to a description what it cannot say."""

from abc import ABC, abstractmethod

from cdpchat_drivers.cards import Card
from cdpchat_drivers.conventions import quote
from cdpchat_drivers.described.decoder import DescribedAnswer, DescribedDecoder
from cdpchat_drivers.events import Refused, WireEvent
from cdpchat_drivers.recorded import Recording
from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.unmarked_text import in_paragraphs
from cdpchat_drivers.wire import BodyReader, WireError


class AnswerWithCards(DescribedAnswer):
    """A described answer that also has parts which are not prose. They show once it has ended."""

    def __init__(self, wire: WireHooks) -> None:
        super().__init__(wire)
        self.cards: dict[Card, None] = {}  # In order, and each once: sites repeat themselves.

    def add_card(self, card: Card) -> None:
        if card.markdown and card not in self.cards:
            self.cards[card] = None
            self.text.pieces.append(card)

    def finish(self) -> list[WireEvent]:
        if self.cards:
            pieces = [piece for piece in self.text.pieces if isinstance(piece, str | Card)]
            self.text.pieces = [in_paragraphs(pieces)]
        return [*(event for card in self.cards for event in card.events), *super().finish()]

    def refuse(self, refusal: Refused, words: str) -> list[WireEvent]:
        return self._end(quoting(refusal, words))


class ExtendedDecoder(DescribedDecoder, ABC):
    """A site's own decoder, which leaves to the site file all that a description can say."""

    builds_on_description = True

    def open_recording(self) -> BodyReader:
        def read(body: bytes) -> list[WireEvent]:
            events = self.read_saved(body)
            if not events:
                raise WireError("it holds no answer")
            return events

        return Recording(read)

    @abstractmethod
    def read_saved(self, body: bytes) -> list[WireEvent]:
        """The events of the last turn in a saved body."""


def quoting(refusal: Refused, words: str) -> Refused:
    """The refusal with the site's own words."""
    return Refused(refusal.code, ": ".join(filter(None, (refusal.reason, quote(words)))))
