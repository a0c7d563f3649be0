"""Stand-in chat sites, served to a real Chromium under their real host names.

Nothing here imports cdpchat or its drivers: a stand-in that shared their code would prove nothing.
"""

from .account import Features, File, Message, Model
from .chromium import Chromium, launch_chromium
from .desktop import Desktop, open_desktop
from .faults import Faults
from .perplexity import Perplexity
from .plain import Plain
from .script import (
    Drop,
    Fail,
    Flicker,
    Garble,
    Gate,
    Handoff,
    Image,
    Painted,
    Pause,
    Raw,
    Refusal,
    Reply,
    Rewrite,
    Source,
    Sources,
    Text,
    Thinking,
    Unlisted,
    pieces,
)
from .server import Server, serve
from .standin import StandIn
from .switching import click_chat, switch_chat, until_chat_shows

__all__ = [
    "Chromium",
    "Desktop",
    "Drop",
    "Fail",
    "Faults",
    "Features",
    "File",
    "Flicker",
    "Garble",
    "Gate",
    "Handoff",
    "Image",
    "Message",
    "Model",
    "Painted",
    "Pause",
    "Perplexity",
    "Plain",
    "Raw",
    "Refusal",
    "Reply",
    "Rewrite",
    "Server",
    "Source",
    "Sources",
    "StandIn",
    "Text",
    "Thinking",
    "Unlisted",
    "click_chat",
    "launch_chromium",
    "open_desktop",
    "pieces",
    "serve",
    "switch_chat",
    "until_chat_shows",
]
