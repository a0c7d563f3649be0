"""What a decoder can learn from a site. The `Event` kinds also reach the caller."""

from typing import Literal

from attrs import frozen


@frozen
class Source:
    """A page that the answer cites as `[index]`."""

    index: int
    title: str
    url: str


@frozen
class TextDelta:
    """`text` goes at the end of the answer."""

    text: str


@frozen
class TextReplace:
    """The site rewrote the answer; `text` is all of it."""

    text: str


@frozen
class ReasoningDelta:
    """`text` goes at the end of the reasoning."""

    text: str


@frozen
class ReasoningReplace:
    """The site rewrote the reasoning; `text` is all of it."""

    text: str


@frozen
class SourcesUpdate:
    """All the sources known so far. Sites reorder them until the turn ends."""

    sources: list[Source]


@frozen
class Status:
    """Where the turn stands, such as `queued`, `sending`, `searching` or `answering`."""

    phase: str


Event = TextDelta | TextReplace | ReasoningDelta | ReasoningReplace | SourcesUpdate | Status


@frozen
class Served:
    """The model that is answering, by its name and, if that differs, by the site's `id` for it.

    `requested` is the id that the page asked for, unless the site was left to choose.
    """

    model: str
    requested: str | None = None
    id: str | None = None


@frozen
class Located:
    """The conversation's path (absolute, or relative to the site's), and this answer's id."""

    path: str
    message_id: str | None = None


@frozen
class Notice:
    """A warning for the result. The set of codes is open."""

    code: str
    message: str


WarningCode = Literal[
    "CONTEXT_ATTACHED",
    "DRAFT_LOST",
    "DRAFT_SET_ASIDE",
    "ENCODING_ASSUMED",
    "END_INFERRED",
    "FILES_SKIPPED",
    "FILE_NOT_CAPTURED",
    "FILE_NOT_SCANNED",
    "HISTORY_INCOMPLETE",
    "IMAGE_NOT_CAPTURED",
    "JOINED",
    "MALFORMED_TOOL_CALL",
    "RESULT_WITHHELD",
    "MODEL_SUBSTITUTED",
    "NOT_STORED",
    "OTHER_ANSWER",
    "PAGED",
    "PAID_FROM_CREDITS",
    "PLACEHOLDER_LEFT",
    "PROMPT_ALTERED",
    "QUOTA_LOW",
    "READ_BACK",
    "RECOVERED",
    "REDACTED",
    "REPORT_NOT_CAPTURED",
    "SELECTOR_DRIFT",
    "SENT_TWICE",
    "SESSION_RESTARTED",
    "SITE_NOTICE",
    "SOURCES_INCOMPLETE",
    "STILL_ANSWERING",
    "STOP_UNCONFIRMED",
    "STREAM_CUT",
    "WIRE_INCOMPLETE",
    "WIRE_NO_END",
    "WIRE_UNREADABLE",
]


def warning(code: WarningCode, message: str) -> Notice:
    """One of our own warnings, whose code the type checker knows."""
    return Notice(code, message)


@frozen
class Refused:
    """The site ended the turn without answering it."""

    code: Literal[
        "AUTH_REQUIRED",
        "RATE_LIMITED",
        "MODEL_UNAVAILABLE",
        "INPUT_REQUIRED",
        "INVALID_REQUEST",
        "SITE_ERROR",
    ]
    reason: str
    retry_after_s: float | None = None


@frozen
class Continues:
    """The answer comes, or goes on, outside this response, whose end therefore means nothing."""


@frozen
class FileMade:
    """The answer comes with a generated file, which the page is about to offer."""

    name: str


@frozen
class Finished:
    """The site's own end signal.

    `truncated` means that the site says it cut the answer short. `doubtful` means that the stream
    held prose in a place unknown to the decoder, so the page may be about to show more.
    `images` is how many generated images the page is about to show.
    """

    truncated: bool = False
    doubtful: bool = False
    images: int = 0


WireEvent = Event | Served | Located | Notice | Refused | Continues | FileMade | Finished
