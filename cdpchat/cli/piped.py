"""The prompt, from the command line and from a pipe."""

import os
import stat
import sys

import trio
from attrs import evolve, field, frozen

from cdpchat._background import open_background_nursery
from cdpchat._process import read_stdin
from cdpchat.answer import Answer
from cdpchat.cli.flags import Contents
from cdpchat.cli.output import note
from cdpchat.documents import document_type
from cdpchat.errors import InvalidRequest
from cdpchat.outbound.files import MAX_TEXT_CHARS
from cdpchat.outbound.inspection import encoding_warnings
from cdpchat.outbound.payload import Words
from cdpchat_drivers.events import Notice
from cdpchat_policy.decoding import decode

MAX_PIPED_BYTES = 4 * MAX_TEXT_CHARS
QUIET_PIPE_S = 3.0
# Windows' console programs write in the OEM code page.
_USUAL_ENCODING = "oem" if sys.platform == "win32" else "windows-1252"


@frozen
class Prompt:
    """The text to ask, and the warnings from reading it."""

    text: str = field(repr=False)
    warnings: list[Notice]
    piped_from: int | None = None

    @property
    def words(self) -> Words:
        return Words(self.text, self.piped_from)

    def warn_in(self, answer: Answer) -> Answer:
        return evolve(answer, warnings=[*self.warnings, *answer.warnings])


def whole_prompt(argument: str | None, contents: Contents) -> Prompt:
    is_piped = not contents.no_stdin and sys.stdin and not sys.stdin.isatty()
    data = trio.run(_read_piped) if is_piped else b""
    # A PDF may be all letters, and its packed streams would then leave unscanned.
    piped = None if document_type(data) else decode(data, contents.encoding, _USUAL_ENCODING)
    if piped is None:
        raise InvalidRequest("Piped input is not text. Give a document with --attach.")
    text = piped.text.rstrip("\n")
    if is_piped and not text.strip() and argument and sys.stderr.isatty() and _is_redirected():
        note("warning: The piped input is empty, so the prompt goes without it. [EMPTY_PIPE]")
    return Prompt(
        "\n\n".join(filter(None, [argument, text])),
        encoding_warnings([("piped input", piped.assumed)] if piped.assumed else []),
        len(argument or "") if text else None,
    )


def _is_redirected() -> bool:
    """Whether the input is a shell's pipe or a file. Programs mostly leave a device or a socket."""
    mode = os.fstat(sys.stdin.fileno()).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


async def _read_piped() -> bytes:
    async def explain_wait() -> None:
        await trio.sleep(QUIET_PIPE_S)
        note("Waiting for piped input to end. If there is none, pass --no-stdin.")

    data = bytearray()
    async with open_background_nursery() as nursery:
        nursery.start_soon(explain_wait)
        while chunk := await read_stdin():
            data += chunk
            if len(data) > MAX_PIPED_BYTES:
                raise InvalidRequest(
                    f"Piped input passes the limit of {MAX_TEXT_CHARS:,} characters."
                )
    return bytes(data)
