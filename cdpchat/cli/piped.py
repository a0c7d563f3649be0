"""The prompt, from the command line and from a pipe."""

import sys

import trio

from cdpchat._background import open_background_nursery
from cdpchat._process import read_stdin
from cdpchat.cli.output import note
from cdpchat.errors import InvalidRequest
from cdpchat.outbound.files import MAX_TEXT_CHARS
from cdpchat_policy.decoding import decode_text

MAX_PIPED_BYTES = 4 * MAX_TEXT_CHARS
QUIET_PIPE_S = 3.0


async def whole_prompt(argument: str | None, *, use_stdin: bool) -> str:
    piped = await _read_piped() if use_stdin and sys.stdin and not sys.stdin.isatty() else ""
    return "\n\n".join(filter(None, [argument, piped]))


async def _read_piped() -> str:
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
    text = decode_text(bytes(data))
    if text is None:
        raise InvalidRequest("Piped input is not text. Pipe UTF-8 or UTF-16 text.")
    return text.rstrip("\n")
