"""A conversation as a Markdown document."""

from cdpchat.answer import list_sources
from cdpchat.conversation import Conversation
from cdpchat_drivers.conventions import fence_after

_PARTIAL = "This is not the whole conversation. "


def as_markdown(conversation: Conversation) -> str:
    """What it may lack is said in the text, which may be read without the warnings."""
    title = " ".join(conversation.title.split()) or f"Chat with {conversation.provider}"
    url = conversation.conversation_url
    parts = [f"# {title}", url and f"<{url}>"]
    if not conversation.complete:
        reasons = " ".join(warning.message for warning in conversation.warnings)
        parts.append(f"> {_PARTIAL}{reasons.removeprefix(_PARTIAL)}".rstrip())
    for message in conversation.messages:
        speaker = "You" if message.role == "user" else conversation.provider
        sources = "\n".join(f"- {line}" for line in list_sources(message.sources).splitlines())
        parts += [f"## {speaker}", closed(message.text), sources]
    return "\n\n".join(filter(None, parts))


def closed(markdown: str) -> str:
    """An answer that was stopped in a block of code would take all that follows into it."""
    fence = ""
    for line in markdown.split("\n"):
        fence = fence_after(line, fence)
    return f"{markdown}\n{fence}" if fence else markdown
