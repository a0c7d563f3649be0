"""The WebSocket, which carries every running chat of the account, each under its own topic."""

from collections.abc import Iterator

from attrs import field, frozen

from cdpchat_drivers.loose_json import array, at, raw_string, string

_MOST_WAITING = 1000


@frozen
class Item:
    """A piece of the event stream that the send's response would have held."""

    topic: str
    id: str
    parent: str
    events: str = field(repr=False)
    last: bool


def envelopes(frame: object) -> Iterator[object]:
    """The messages in a frame, with those that a reply catches up on."""
    for envelope in array(frame) or [frame]:
        yield from array(envelope, "reply", "catchups") or [envelope]


def item_in(envelope: object) -> Item | None:
    outer = at(envelope, "payload")
    inner = at(outer, "payload")
    if not (topic := string(envelope, "topic_id")):
        return None
    kinds = {string(outer, "type"), string(inner, "type")}
    return Item(
        topic,
        string(inner, "stream_item_id"),
        string(inner, "parent_stream_item_id"),
        raw_string(inner, "encoded_item"),
        last=not kinds.isdisjoint({"done", "conversation-turn-complete"}),
    )


def update_in(envelope: object) -> object:
    """The payload of a `conversation-update`, which may come bare or under a topic."""
    for holder in (envelope, at(envelope, "payload")):
        if string(holder, "type") == "conversation-update":
            return at(holder, "payload")
    return None


class Chain:
    """Puts one topic's items in order, each once. A live item can overtake the catch-up."""

    def __init__(self) -> None:
        self.has_gaps = False
        self._seen: set[str] = set()
        self._waiting: dict[str, Item] = {}  # By parent.

    def add(self, item: Item, *, under_way: bool) -> Iterator[Item]:
        """`under_way` says that the stream began elsewhere, so its first item here has a parent."""
        if item.id in self._seen:
            return
        opens = not self._seen and (under_way or "delta_encoding" in item.events)
        if item.id and item.parent and item.parent not in self._seen and not opens:
            self._waiting[item.parent] = item
        elif not item.last:
            yield from self._from(item)
        if item.last or len(self._waiting) > _MOST_WAITING:
            yield from self.flush()
            if item.last and item.id not in self._seen:
                yield item

    def flush(self) -> Iterator[Item]:
        """Stop waiting for the items that are missing."""
        while self._waiting:
            self.has_gaps |= bool(self._seen)
            yield from self._from(self._waiting.pop(next(iter(self._waiting))))

    def _from(self, first: Item) -> Iterator[Item]:
        item: Item | None = first
        while item:
            if item.id:
                self._seen.add(item.id)
            yield item
            item = self._waiting.pop(item.id, None)
