"""What a test tells a stand-in to answer: replies, made of steps that every site can play."""

import hashlib

from attrs import define, field, frozen

from .waiting import Signal, patiently


@frozen
class Text:
    """Appends to the answer. A bare string in a reply means the same."""

    text: str


@frozen
class Rewrite:
    """Replaces the whole answer."""

    text: str


@frozen
class Unlisted:
    """A closing passage that the page shows, carried in a field that no decoder knows."""

    text: str


@frozen
class Thinking:
    """Appends to the reasoning."""

    text: str


@frozen
class Source:
    title: str
    url: str


@frozen
class Sources:
    """Replaces the list that `[n]` in the text refers to."""

    sources: tuple[Source, ...] = field(converter=tuple)


@frozen
class Image:
    """Adds a generated image, which the stand-in serves at `path` on each of its hosts."""

    data: bytes = field(repr=False)
    media_type: str = "image/png"

    @property
    def path(self):
        return f"/generated/{hashlib.sha256(self.data).hexdigest()[:16]}"


@frozen
class Raw:
    """Bytes written to the response as they are."""

    data: bytes


@frozen
class Pause:
    """Silence, for when the silence is the fault. Otherwise use a gate."""

    seconds: float


class Gate:
    """Holds the reply until the test opens it."""

    def __init__(self):
        self._signal = Signal()
        self._open = self._reached = False

    def open(self):
        self._open = True
        self._signal.notify()

    async def reached(self):
        with patiently("the reply to reach its gate"):
            await self._signal.until(lambda: self._reached)

    async def hold(self):
        self._reached = True
        self._signal.notify()
        await self._signal.until(lambda: self._open)


@frozen
class Painted:
    """Holds the reply until the page has drawn all that came before."""


@frozen
class Flicker:
    """The stop control leaves until more text comes, and the answer's footer shows for a while."""

    footer_s: float = 1


@frozen
class Drop:
    """Breaks the connection. The generation goes on."""


@frozen
class Handoff:
    """Ends the response normally. The page fetches the rest in another way."""


@frozen
class Garble:
    """From here on the stream is in a format that only the page understands."""


@frozen
class Fail:
    """Ends the reply with the site's in-stream form of `rate_limit`, `sign_in` or `error`."""

    kind: str


@define(init=False)
class Reply:
    steps: tuple
    # Text that comes inside the stream's first record.
    opening: str = ""
    # The name of a model that answers in place of the one asked for.
    served_by: str | None = None
    # Write the response this many bytes at a time, cutting through lines and characters.
    chunk_bytes: int | None = None
    # Write headers and body together, once the generation has ended.
    at_once: bool = False
    # False: the page finishes on a signal that no decoder knows.
    end_signal: bool = True
    # Send the `Raw` steps and nothing else.
    verbatim: bool = False

    def __init__(self, *steps, **options):
        steps = tuple(Text(step) if isinstance(step, str) else step for step in steps)
        self.__attrs_init__(steps, **options)

    @classmethod
    def recording(cls, data, **options):
        return cls(Raw(data), verbatim=True, **options)


@frozen
class Refusal:
    """An HTTP error in place of a reply. With `wall`, the page then reloads into that wall."""

    status: int
    retry_after_s: int | None = None
    wall: str | None = None


def pieces(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]
