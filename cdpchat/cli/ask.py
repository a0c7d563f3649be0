"""`cdpchat ask`: showing the answer, and stopping on a signal."""

import signal
import sys
from collections.abc import AsyncIterator

import trio

from cdpchat._background import open_background_nursery
from cdpchat._process import EXIT_GRACE_S, exit_signals
from cdpchat.chat.client import Client, open_client, stop_everything
from cdpchat.chat.connect import open_backend
from cdpchat.chat.options import TurnOptions
from cdpchat.chat.turn import Turn
from cdpchat.cli.output import INTERRUPTED, note, report_answer, report_ending, report_error, say
from cdpchat.errors import ChatError, InvalidRequest, TurnCancelled
from cdpchat_drivers.events import TextDelta, TextReplace


async def ask_site(
    provider: str, prompt: str, options: TurnOptions, form: str, redact: bool
) -> int:
    interrupted = trio.Event()
    with exit_signals() as signals:
        async with (
            open_backend(redact=redact) as backend,
            open_client(backend) as chat,
            open_background_nursery() as nursery,
        ):
            nursery.start_soon(_stop_on_signal, signals, chat, interrupted)
            try:
                async with chat.stream(provider, prompt, **options) as turn:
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
