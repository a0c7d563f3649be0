"""What a site has said so far, and readers that each follow it at their own pace."""

from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urljoin

import trio

from cdpchat._signal import Signal
from cdpchat._trace import Trace
from cdpchat.answer import Answer, File, Image
from cdpchat.errors import SiteError
from cdpchat_drivers import omissions
from cdpchat_drivers.events import (
    Event,
    FileMade,
    Located,
    Notice,
    ReasoningDelta,
    ReasoningReplace,
    Served,
    Source,
    SourcesUpdate,
    Status,
    TextDelta,
    TextReplace,
    WarningCode,
    WireEvent,
)

MAX_TEXT_CHARS = 32_000_000
MAX_FILES_MADE = 100


class GrowingText:
    """Text that mostly grows. It is kept in pieces, so that growing costs only what is new."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0
        self.rewrites = 0

    def __str__(self) -> str:
        return "".join(self.pieces)

    def __bool__(self) -> bool:
        return self.length > 0

    def append(self, text: str) -> None:
        if self.length + len(text) > MAX_TEXT_CHARS:
            raise SiteError(
                f"The answer passed {MAX_TEXT_CHARS:,} characters. Read the rest on the site."
            )
        if text:
            self.pieces.append(text)
            self.length += len(text)

    def replace(self, text: str, start: int = 0) -> None:
        """What follows the first `start` characters is now `text`."""
        index, offset = len(self.pieces), self.length
        while offset > start:
            index -= 1
            offset -= len(self.pieces[index])
        old = "".join(self.pieces[index:])
        text = old[: start - offset] + text
        if not text.startswith(old):
            del self.pieces[index:]
            self.length = offset
            self.rewrites += 1
        self.append(text[self.length - offset :])


class Transcript:
    """An answer as it stands: its text, reasoning, sources, phase and warnings.

    The witnesses write to it and notify `changed`. There is no queue of events to fill up, since
    each `Reader` works out its own from the differences.
    """

    def __init__(self, site_url: str = "", trace: Trace | None = None) -> None:
        self.site_url = site_url
        self.text = GrowingText()
        self.reasoning = GrowingText()
        self.sources: list[Source] = []
        self.phase = ""
        self.images: list[Image] = []
        self.files: list[File] = []
        self.withholding = False  # The text so far is no answer, and no caller is to see it.
        self.files_made: list[str] = []  # By name, as the witnesses tell of them.
        self.served: Served | None = None
        self.model_requested: str | None = None
        self.conversation_url: str | None = None
        self.message_id: str | None = None
        self.capture = "wire"
        self.changed = Signal()
        self._warnings: dict[str, Notice] = {}
        self._trace = trace or Trace()

    def apply(self, event: WireEvent) -> None:
        match event:
            case TextDelta(text):
                self.text.append(text)
            case TextReplace(text):
                self.text.replace(text)
            case ReasoningDelta(text):
                self.reasoning.append(text)
            case ReasoningReplace(text):
                self.reasoning.replace(text)
            case SourcesUpdate(sources):
                self.sources = list(sources)
            case Status(phase) if phase != self.phase:
                self.phase = phase
                self._trace("phase: %s", phase)
            case Served():
                self.served = event
            case Located(path, message_id):
                self.message_id = message_id or self.message_id
                start = "/" if path.startswith("/") else "./"  # Neither can lead to another host.
                relative = start + quote(path, "/%:").lstrip("/")
                self.conversation_url = urljoin(self.site_url, relative)
            case FileMade(name) if name not in self.files_made:
                self.files_made = [*self.files_made, name][:MAX_FILES_MADE]
            case Notice(code) if code not in self._warnings:
                self._warnings[code] = event
                self._trace("warning: %s", code)
        self.changed.notify()

    def show(self, text: str, reasoning: str, sources: list[Source]) -> None:
        """Take a whole version of the answer."""
        for event in (ReasoningReplace(reasoning), TextReplace(text), SourcesUpdate(sources)):
            self.apply(event)

    def text_to_tell(self) -> str:
        return "" if self.withholding else str(self.text)

    def take_withheld(self) -> str:
        """Start on the answer itself. What the site has said before it is returned."""
        said, self.withholding = str(self.text), False
        self.show("", said, [])
        self.files_made = []
        self.withdraw("REPORT_NOT_CAPTURED", "END_INFERRED", "SOURCES_INCOMPLETE", "STREAM_CUT")
        self.withdraw("WIRE_INCOMPLETE", "WIRE_NO_END", "WIRE_UNREADABLE")
        return said

    def warn(self, code: WarningCode, message: str) -> None:
        self.apply(Notice(code, message))

    def withdraw(self, *codes: WarningCode) -> None:
        """Take back warnings that have turned out not to apply."""
        for code in codes:
            if self._warnings.pop(code, None):
                self._trace("warning withdrawn: %s", code)

    def to_tell(self, *only: WarningCode) -> list[Notice]:
        """The warnings, for the caller. They are output, and no decision may rest on them."""
        return [notice for code, notice in self._warnings.items() if not only or code in only]

    def point_out_omissions(self, url: str | None) -> None:
        """Call once the answer is read: say where to find what it lacks."""
        if url and (text := str(self.text)) != (pointed := omissions.with_address(text, url)):
            self.apply(TextReplace(pointed))
        if len(self.files_made) > len(self.files):
            had = {file.name for file in self.files}
            names = " ".join([omissions.file_note(n) for n in self.files_made if n not in had][:5])
            where = url or "the conversation"
            self.warn("FILE_NOT_CAPTURED", f"These could not be had: {names}. See {where}")

    def warn_of_inferred_end(self) -> None:
        self.warn(
            "END_INFERRED", "The site gave no sure sign of having finished; more may have come."
        )

    def warn_of_substitution(self, served: Served, requested: str | None) -> None:
        self.model_requested = requested
        self.warn("MODEL_SUBSTITUTED", f"{requested} was asked for, but {served.model} answered.")

    def to_answer(self, state: str, provider: str, **identity: Any) -> Answer:
        return Answer(
            state=state,
            text=self.text_to_tell(),
            reasoning=str(self.reasoning),
            sources=list(self.sources),
            files=list(self.files),
            provider=provider,
            conversation_url=self.conversation_url,
            images=list(self.images),
            model=self.served.model if self.served else None,
            model_requested=self.model_requested,
            capture=self.capture,
            warnings=self.to_tell(),
            **identity,
        )


class Reader:
    """Turns the changes since its last look into as few events as possible."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._text = _TextReader(transcript.text, TextDelta, TextReplace)
        self._reasoning = _TextReader(transcript.reasoning, ReasoningDelta, ReasoningReplace)
        self._sources: list[Source] = []
        self._phase = ""

    async def wait_for_event(self, ended: trio.Event) -> Event | None:
        """The next event, or None once all are read and the turn has `ended`."""
        await trio.lowlevel.checkpoint_if_cancelled()
        if (event := self._next_event()) is not None or ended.is_set():
            await trio.lowlevel.cancel_shielded_checkpoint()
            return event
        while event is None and not ended.is_set():
            await self._transcript.changed.wait()
            event = self._next_event()
        return event

    def _next_event(self) -> Event | None:
        transcript = self._transcript
        if self._phase != transcript.phase:
            self._phase = transcript.phase
            return Status(self._phase)
        if self._sources is not transcript.sources and self._sources != transcript.sources:
            self._sources = transcript.sources
            return SourcesUpdate(list(self._sources))
        thought = self._reasoning.next_event()
        return thought if thought or transcript.withholding else self._text.next_event()


class _TextReader:
    def __init__(
        self, prose: GrowingText, delta: Callable[[str], Event], replace: Callable[[str], Event]
    ) -> None:
        self._prose, self._delta, self._replace = prose, delta, replace
        self._pieces_read = 0
        self._rewrites_read = 0

    def next_event(self) -> Event | None:
        prose, read = self._prose, self._pieces_read
        rewritten = read > 0 and self._rewrites_read != prose.rewrites
        self._pieces_read, self._rewrites_read = len(prose.pieces), prose.rewrites
        if rewritten:
            return self._replace(str(prose))
        if read < len(prose.pieces):
            return self._delta("".join(prose.pieces[read:]))
        return None
