"""The shape of a wire decoder."""

from abc import ABC, abstractmethod
from typing import Literal, Protocol

from attrs import field, frozen

from cdpchat_drivers.events import Source, WireEvent
from cdpchat_drivers.history import History
from cdpchat_drivers.request import Request as Request


class WireError(Exception):
    """The bytes are not in the format that the decoder knows. The message quotes none of them."""


@frozen
class Asked:
    """What a send request asks for. None means that the request does not say."""

    prompt: str | None = field(default=None, repr=False)
    temporary: bool | None = None
    files: int | None = None
    in_project: bool | None = None
    as_guest: bool = False  # It comes from a signed-out page.
    continues: bool = False  # It surely has no message, and only asks for more of an answer.


@frozen
class Upload:
    """The site's last word on one file. A file that is still being processed is not reported."""

    id: str
    accepted: bool


@frozen
class Research:
    """How a research run stands. The site carries it out after the turn's stream has ended."""

    stage: Literal["planned", "running", "done", "failed", "limited"]
    progress: str = field(default="", repr=False)  # The steps so far, as Markdown.
    report: str = field(default="", repr=False)  # With `[n]` for its sources. Only once `done`.
    sources: tuple[Source, ...] = field(default=(), repr=False)


class BodyReader(Protocol):
    """Reads one response body. After a `WireError` it is fed no more."""

    def feed(self, data: bytes) -> list[WireEvent]:
        """Take the next bytes, which may be split anywhere."""

    def close(self) -> list[WireEvent]:
        """The body ended, cleanly or not."""


class Decoder(ABC):
    """Follows one turn, which may span several responses and a socket.

    It is made before the page loads, and so may be shown traffic of earlier turns and other chats.
    """

    @abstractmethod
    def asked(self, request: Request) -> Asked | None:
        """Read a request to a `send` path, changing nothing. None if it is surely no send.

        On a site with no such path it gets a socket's message instead, with an empty `url`.
        """

    @abstractmethod
    def open(self, request: Request) -> BodyReader:
        """Start on the response to a send, a `resume` or a `standing` request, whatever its status.

        Our send is opened before it leaves the browser.
        """

    def open_recording(self) -> BodyReader:
        """Start on a body with no request to go by. If it holds several turns, the last counts."""
        return self.open(Request(""))

    def as_text(self, bodies: list[bytes]) -> str:
        """A turn's bodies as one text that `open_recording` reads."""
        return "\n\n".join(body.decode(errors="replace") for body in bodies)

    def pressed(self) -> None:  # noqa: B027
        """The send control has been pressed. Nothing that came before is of our turn."""

    def closed_in_order(self, request: Request) -> list[WireEvent]:
        """The response whose reader has just been closed came to its end, and did not break."""
        return []

    def socket_send(self, data: bytes, *, ours: bool) -> None:  # noqa: B027
        """Take a message that the page sent on any WebSocket.

        On a site with no `send` path, the one that carries our prompt is `ours`.
        """

    def socket_frame(self, data: bytes) -> list[WireEvent]:
        """Take a message that any WebSocket of the page received. It never raises."""
        return []

    def uploads_in(self, body: bytes) -> list[Upload]:
        """Read what has come so far of the response to an upload's `reports` request."""
        return []

    def research_in(self, body: bytes, message_id: str | None) -> Research | None:
        """Read the whole response to a `research.history` request. None if it tells of no research.

        It is the run that the turn with the `Located` id began. With no id, it is the last turn's.
        """
        return None

    def history(self, conversation: str) -> History | None:
        """A reader of the conversation whose address ends so, if the format has a history."""
        return None
