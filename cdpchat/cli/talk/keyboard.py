"""Reading what the user types. prompt_toolkit runs on asyncio, so each prompt gets a thread."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

import trio
from prompt_toolkit import PromptSession
from prompt_toolkit.application import run_in_terminal
from prompt_toolkit.completion import Completer
from prompt_toolkit.filters import Condition, is_searching
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output
from prompt_toolkit.styles import Style

from cdpchat.cli.escapes import harmless

CLOSE_S = 1.0
SUSPEND_S = 0.2
_STYLE = Style.from_dict({"prompt": "bold ansicyan", "bottom-toolbar": "noreverse dim"})


class Keyboard:
    """The prompt. Its history is in memory only."""

    def __init__(self, completer: Completer) -> None:
        output = None if sys.stdout.isatty() else create_output(sys.stderr)
        self._questions = PromptSession[str](output=output)
        self._messages: PromptSession[str] = PromptSession(
            [("class:prompt", "> ")],
            multiline=True,
            prompt_continuation="  ",
            key_bindings=_bindings(),
            completer=completer,
            complete_while_typing=Condition(self._is_at_command),
            style=_STYLE,
            output=output,
        )

    async def read(self, draft: str, status: str) -> str | None:
        """The next entry, which starts out as `draft`. None when the user leaves."""
        self._messages.bottom_toolbar = harmless(status)
        return await _prompt(self._messages, draft)

    async def agrees(self, question: str) -> bool:
        self._questions.message = f"{harmless(question)} "
        return (await _prompt(self._questions, "") or "").strip().lower() in ("y", "yes")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Between prompts, keep what is typed or pasted for the next one, unseen and unsent.

        An Enter arrives there as a line feed, which only begins a new line.
        """
        with _without_echo():
            self._messages.output.enable_bracketed_paste()
            self._messages.output.flush()
            try:
                yield
            finally:
                with suppress(OSError):  # The terminal may be gone.
                    self._messages.output.disable_bracketed_paste()
                    self._messages.output.flush()

    def _is_at_command(self) -> bool:
        return self._messages.default_buffer.text.startswith("/")


def _bindings() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def send(event: KeyPressEvent) -> None:
        if event.current_buffer.text.strip():
            event.current_buffer.validate_and_handle()

    @keys.add("escape", "enter")
    @keys.add("c-j")
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    @keys.add("c-c", filter=~is_searching)
    def clear(event: KeyPressEvent) -> None:
        event.current_buffer.reset(append_to_history=True)

    @keys.add("c-z")
    def suspend(_: KeyPressEvent) -> None:
        run_in_terminal(_suspend)

    return keys


def _suspend() -> None:
    if sys.platform != "win32":
        os.kill(0, signal.SIGTSTP)
        time.sleep(SUSPEND_S)  # The main thread takes the signal, and this one must not draw first.


async def _prompt(session: PromptSession[str], draft: str) -> str | None:
    """If cancelled, it waits for the prompt to close, which gives the terminal its modes back."""
    unwanted, closed = Future[None](), Future[None]()
    unwanted.set_running_or_notify_cancel()  # Or the prompt's end would cancel it.

    async def close_when_unwanted() -> None:
        await asyncio.wrap_future(unwanted)
        if not session.app.is_done:
            session.app.exit(exception=EOFError)

    def begin() -> None:
        session.app.create_background_task(close_when_unwanted())

    def run() -> str | None:
        try:
            return session.prompt(
                default=draft, pre_run=begin, handle_sigint=False, set_exception_handler=False
            )
        except (EOFError, KeyboardInterrupt, OSError):
            return None
        finally:
            closed.set_result(None)

    try:
        return await trio.to_thread.run_sync(run, abandon_on_cancel=True)
    except trio.Cancelled:
        unwanted.set_result(None)
        with trio.move_on_after(CLOSE_S, shield=True), suppress(TimeoutError):
            await trio.to_thread.run_sync(closed.exception, CLOSE_S)
        raise


@contextmanager
def _without_echo() -> Iterator[None]:
    if sys.platform == "win32":  # Its console echoes only while a program reads.
        yield
        return
    import termios

    before = termios.tcgetattr(sys.stdin)
    quiet = termios.tcgetattr(sys.stdin)
    quiet[3] = quiet[3] & ~(termios.ECHO | termios.ICANON) | termios.NOFLSH
    termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
