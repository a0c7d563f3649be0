"""A chat as a Markdown file."""

from collections.abc import Awaitable, Callable, Iterator
from datetime import datetime
from pathlib import Path

import trio

from cdpchat.answer import list_sources
from cdpchat.cli.output import harmless
from cdpchat.cli.talk.course import Course
from cdpchat.errors import InvalidRequest
from cdpchat.setup import files
from cdpchat_drivers.conventions import fence_after


async def save(
    course: Course, path: Path, agrees: Callable[[str], Awaitable[bool]], *, reasoning: bool
) -> Path | None:
    """Write to a file, or to a new one in a folder. None if the user keeps the old file."""
    data = harmless("\n\n".join(_parts(course, reasoning)) + "\n").encode(errors="replace")
    try:
        path, old = await trio.to_thread.run_sync(_place, path, course.site.name)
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


def _parts(course: Course, reasoning: bool) -> Iterator[str]:
    yield f"# Chat with {course.site.name}"
    if url := course.said[-1][1].conversation_url:
        yield f"<{url}>"
    if course.joined_late:
        yield "*The chat began earlier. Those messages are on the site, and not in this file.*"
    for text, answer in course.said:
        yield from ("## You", _closed(text))
        yield f"## {answer.provider}" + (f" ({answer.model})" if answer.model else "")
        if reasoning and answer.reasoning:
            yield "\n".join(f"> {line}".rstrip() for line in answer.reasoning.splitlines())
        if answer.text:
            yield _closed(answer.text)
        if answer.sources:
            yield "\n".join(f"- {line}" for line in list_sources(answer).splitlines())
        if answer.state != "complete":
            yield f"*The answer is not whole: {answer.state}.*"
        yield from (f"*Warning: {warning.message}*" for warning in answer.warnings)


def _closed(markdown: str) -> str:
    """An answer that was stopped in a block of code would take all that follows into it."""
    fence = ""
    for line in markdown.split("\n"):
        fence = fence_after(line, fence)
    return f"{markdown}\n{fence}" if fence else markdown
