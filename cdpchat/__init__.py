"""Ask the web chats that you are signed in to, through your own Chrome."""

from importlib import import_module
from typing import TYPE_CHECKING

from cdpchat._version import __version__

if TYPE_CHECKING:
    from cdpchat import aio as aio
    from cdpchat import sync as sync
    from cdpchat.answer import Answer, File, Image, Model
    from cdpchat.chat.client import Client
    from cdpchat.chat.connect import connect
    from cdpchat.chat.options import SharedOptions, TurnOptions
    from cdpchat.chat.turn import Turn
    from cdpchat.conversation import Conversation, Message, RecentChat
    from cdpchat.errors import (
        AttachmentFailed,
        AuthRequired,
        BlockedByPolicy,
        CdpUnavailable,
        ChatError,
        InputRequired,
        InvalidRequest,
        ModelUnavailable,
        NotFound,
        PromptTimeout,
        RateLimited,
        SiteChanged,
        SiteError,
        TabBusy,
        TurnCancelled,
        UnusableAnswer,
    )
    from cdpchat.listings import Provider, Session
    from cdpchat.outbound import scan
    from cdpchat_drivers.events import (
        Event,
        Notice,
        ReasoningDelta,
        ReasoningReplace,
        Source,
        SourcesUpdate,
        Status,
        TextDelta,
        TextReplace,
    )
    from cdpchat_policy import CustomRule, Finding, Policy

__all__ = [
    "Answer",
    "AttachmentFailed",
    "AuthRequired",
    "BlockedByPolicy",
    "CdpUnavailable",
    "ChatError",
    "Client",
    "Conversation",
    "CustomRule",
    "Event",
    "File",
    "Finding",
    "Image",
    "InputRequired",
    "InvalidRequest",
    "Message",
    "Model",
    "ModelUnavailable",
    "NotFound",
    "Notice",
    "Policy",
    "PromptTimeout",
    "Provider",
    "RateLimited",
    "ReasoningDelta",
    "ReasoningReplace",
    "RecentChat",
    "Session",
    "SharedOptions",
    "SiteChanged",
    "SiteError",
    "Source",
    "SourcesUpdate",
    "Status",
    "TabBusy",
    "TextDelta",
    "TextReplace",
    "Turn",
    "TurnCancelled",
    "TurnOptions",
    "UnusableAnswer",
    "__version__",
    "connect",
    "scan",
]

# A name comes from the first of these that has it.
_HOMES = (
    "cdpchat.outbound",
    "cdpchat_policy",
    "cdpchat_drivers.events",
    "cdpchat.errors",
    "cdpchat.answer",
    "cdpchat.conversation",
    "cdpchat.listings",
    "cdpchat.chat.options",
    "cdpchat.chat.connect",
    "cdpchat.chat.turn",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loading on first use keeps the command line quick to start."""
        if name in ("aio", "sync"):
            return import_module(f"{__name__}.{name}")
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        holder = next(m for m in map(import_module, _HOMES) if name in vars(m))
        globals()[name] = value = getattr(holder, name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
