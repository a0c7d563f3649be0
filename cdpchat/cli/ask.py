"""`cdpchat ask`: reading the prompt, showing the answer, and stopping on a signal."""

import signal
import sys
from collections.abc import AsyncIterator

import trio

from cdpchat._background import open_background_nursery
from cdpchat._process import EXIT_GRACE_S, exit_signals, read_stdin
from cdpchat.chat.client import Client, stop_everything
from cdpchat.chat.connect import connect
from cdpchat.chat.gate import MAX_PROMPT_CHARS
from cdpchat.chat.turn import Turn
from cdpchat.cli.output import INTERRUPTED, note, report_answer, report_ending, report_error, say
from cdpchat.errors import ChatError, InvalidRequest, TurnCancelled
from cdpchat_drivers.events import TextDelta, TextReplace
from cdpchat_policy.decoding import decode_text

MAX_PIPED_BYTES = 4 * MAX_PROMPT_CHARS
QUIET_PIPE_S = 3.0


async def ask_site(
    provider: str, prompt: str | None, timeout_s: float | None, form: str, use_stdin: bool
) -> int:
    if use_stdin and sys.stdin and not sys.stdin.isatty():
        prompt = "\n\n".join(filter(None, [prompt, await _read_piped()]))
    interrupted = trio.Event()
    with exit_signals() as signals:
        async with connect() as chat, open_background_nursery() as nursery:
            nursery.start_soon(_stop_on_signal, signals, chat, interrupted)
            try:
                async with chat.stream(provider, prompt or "", timeout_s=timeout_s) as turn:
                    status = await _show(turn, form)
            except ChatError as error:
                if interrupted.is_set() and isinstance(error, InvalidRequest):
                    error = TurnCancelled("Interrupted before the prompt was sent.")
                status = report_error(error, as_json=form == "json", partial=form != "stream")
    return INTERRUPTED if interrupted.is_set() else status


async def _show(turn: Turn, form: str) -> int:
    if form == "stream":
        await _write_as_it_comes(turn)
        return report_ending(turn.answer)
    if form == "final" and sys.stdout.isatty():
        from cdpchat.cli.live import show_live  # Markdown and its highlighter are slow to import.

        await show_live(turn)
    async for _ in turn:
        pass
    return report_answer(turn.answer, as_json=form == "json")


async def _write_as_it_comes(turn: Turn) -> None:
    """What is written cannot be taken back, so after a rewrite the whole answer follows again."""
    written = text = ""
    try:
        async for event in turn:
            if isinstance(event, TextDelta | TextReplace):
                text = text + event.text if isinstance(event, TextDelta) else event.text
                if text.startswith(written):
                    say(text[len(written) :], end="")
                    written = text
    finally:
        if written:
            say("")
        if text != written:
            note("The site rewrote its answer; the final text follows.")
            say(f"\n{text}")


async def _stop_on_signal(signals: AsyncIterator[int], chat: Client, seen: trio.Event) -> None:
    async for number in signals:
        if seen.is_set():
            stop_everything(chat, within_s=0)
        elif number == signal.SIGINT:
            stop_everything(chat)
        else:
            stop_everything(chat, within_s=EXIT_GRACE_S)
        seen.set()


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
                    f"Piped input passes the limit of {MAX_PROMPT_CHARS:,} characters."
                )
    text = decode_text(bytes(data))
    if text is None:
        raise InvalidRequest("Piped input is not text. Pipe UTF-8 or UTF-16 text.")
    return text.rstrip("\n")
