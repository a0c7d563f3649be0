"""A chat as a Markdown file."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path

import trio

from cdpchat.chat.service import Service
from cdpchat.cli.escapes import harmless
from cdpchat.cli.output import note
from cdpchat.cli.talk.course import Course
from cdpchat.cli.transcripts import as_markdown, closed
from cdpchat.conversation import Conversation, Message
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat.setup import files


async def gather(service: Service, course: Course, *, reasoning: bool) -> Conversation:
    """A chat that began before we joined it is read from its site."""
    session = await course.session(service)
    try:
        if course.joined_late and session:
            return await service.sessions.read_session(session)
        if course.joined_late:
            return await service.read(course.options["conversation"])
    except ChatError as error:
        if not course.said:
            raise
        note(f"The earlier messages could not be read. {error.message}")
    if not course.said:
        raise InvalidRequest("There is nothing to save yet.")
    return _as_said(course, reasoning=reasoning)


async def save(
    conversation: Conversation, path: Path, agrees: Callable[[str], Awaitable[bool]]
) -> Path | None:
    """Write to a file, or to a new one in a folder. None if the user keeps the old file."""
    data = harmless(as_markdown(conversation) + "\n").encode(errors="replace")
    try:
        path, old = await trio.to_thread.run_sync(_place, path, conversation.provider)
        if old is not None and not await agrees(f"{path} exists. Replace it? [y/N]"):
            return None
        if not await trio.to_thread.run_sync(files.replace, path, old, data):
            raise InvalidRequest(f"{path} changed meanwhile, and was left alone.")
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be written: {error.strerror}.") from None
    return path


def _place(path: Path, provider: str) -> tuple[Path, bytes | None]:
    """The file to write, and what it holds now."""
    if path.is_dir():
        path /= f"{provider}-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}.md"
    if path.exists() and not path.is_file():
        raise InvalidRequest(f"{path} is not a file. Choose another name.")
    files.check_writable(path)
    return path, files.read(path)


def _as_said(course: Course, *, reasoning: bool) -> Conversation:
    """What has been said since we joined the chat, with all that we know of each answer."""
    messages = []
    for text, answer in course.said:
        thought = answer.reasoning.splitlines() if reasoning else []
        parts = ["\n".join(f"> {line}".rstrip() for line in thought), closed(answer.text)]
        parts += [f"*The answer is not whole: {answer.state}.*"] * (answer.state != "complete")
        parts += [f"*Warning: {notice.message}*" for notice in answer.warnings]
        told = "\n\n".join(filter(None, parts))
        messages += [Message("user", text), Message("assistant", told, answer.sources)]
    return Conversation(
        provider=course.site.name,
        title="",
        conversation_url=course.said[-1][1].conversation_url or "",
        complete=not course.joined_late,
        messages=messages,
    )
