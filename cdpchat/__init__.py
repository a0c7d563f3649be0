"""Ask the web chats that you are signed in to, through your own Chrome."""

from cdpchat.answer import Answer, Image, Model
from cdpchat.chat.client import Client
from cdpchat.chat.connect import connect
from cdpchat.chat.turn import Turn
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
)
from cdpchat.gate import scan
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
    "CustomRule",
    "Event",
    "Finding",
    "Image",
    "InputRequired",
    "InvalidRequest",
    "Model",
    "ModelUnavailable",
    "NotFound",
    "Notice",
    "Policy",
    "PromptTimeout",
    "RateLimited",
    "ReasoningDelta",
    "ReasoningReplace",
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
    "connect",
    "scan",
]
