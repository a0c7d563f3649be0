"""Reading a body so that it reports the same wherever its bytes are split."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from cdpchat_drivers.events import Finished, Refused, WireEvent
from cdpchat_drivers.wire import WireError


class SteadyReader(ABC):
    """A base for a `BodyReader` that gives the same events wherever its bytes are split.

    The events that precede a fault are returned, and the next call raises.
    """

    def __init__(self) -> None:
        self._over = False
        self._fault: WireError | None = None

    def feed(self, data: bytes) -> list[WireEvent]:
        return self._collect(self._read(data))

    def close(self) -> list[WireEvent]:
        return self._collect(self._read_end())

    @abstractmethod
    def _read(self, data: bytes) -> Iterator[WireEvent]: ...

    @abstractmethod
    def _read_end(self) -> Iterator[WireEvent]: ...

    def _collect(self, source: Iterator[WireEvent]) -> list[WireEvent]:
        events: list[WireEvent] = []
        if not self._over and self._fault is None:
            try:
                events += up_to_verdict(source)
            except WireError as fault:
                self._fault = fault
            self._over |= bool(events) and isinstance(events[-1], Finished | Refused)
        if self._fault is not None and not events:
            raise self._fault
        return events


class Unread:
    """The `BodyReader` for a response that is not of our turn."""

    def feed(self, data: bytes) -> list[WireEvent]:
        return []

    def close(self) -> list[WireEvent]:
        return []


def up_to_verdict(events: Iterator[WireEvent]) -> Iterator[WireEvent]:
    """Whatever follows `Finished` or `Refused` is not read."""
    for event in events:
        yield event
        if isinstance(event, Finished | Refused):
            return
