"""The chat itself: one service, and one entry after another until the user leaves."""

import sys
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

from cdpchat import demo
from cdpchat._background import open_background_nursery
from cdpchat._process import exit_signals
from cdpchat.answer import Answer
from cdpchat.chat.options import TurnOptions
from cdpchat.chat.service import Service, TurnTask, open_service
from cdpchat.cli import INTERRUPTED
from cdpchat.cli.addressee import address
from cdpchat.cli.approval import announcing_approval
from cdpchat.cli.flags import Contents
from cdpchat.cli.interrupts import outlasting_terminal
from cdpchat.cli.live import show_live
from cdpchat.cli.output import (
    note,
    note_size,
    report_answer,
    report_error,
    report_footer,
    report_reasoning,
)
from cdpchat.cli.saving import save_outputs
from cdpchat.cli.talk.commands import Commands, aside
from cdpchat.cli.talk.course import Course
from cdpchat.cli.talk.entries import Command, understand
from cdpchat.cli.talk.gate import Gate
from cdpchat.cli.talk.signals import Signals
from cdpchat.errors import ChatError, InvalidRequest, NotFound


@frozen
class Start:
    """What the command line asked for."""

    provider: str | None
    options: TurnOptions
    resume: bool
    reasoning: bool
    output_dir: Path | None


async def talk(start: Start, contents: Contents) -> int:
    signals = Signals()
    with exit_signals() as received:
        async with (
            open_service(redact=True, encoding=contents.encoding) as service,  # See `Gate`.
            open_background_nursery() as nursery,
        ):
            nursery.start_soon(signals.watch, received, service)
            course, gate = await _set_course(service, start), Gate(service, contents)
            with signals.leaving, signals.on_interrupt(signals.leaving.cancel):
                if any(course.files):
                    await gate.check_files(course.files)
                with signals.on_interrupt(lambda: None):
                    await _Chat(service, course, gate, signals, start).run()
            if way_back := await course.way_back(service):
                with suppress(OSError):  # The terminal may be gone.
                    note(way_back)
    return INTERRUPTED if signals.leaving.cancel_called else 0


async def _set_course(service: Service, start: Start) -> Course:
    """What is wrong with the flags is told now, before the user has typed a message."""
    name, options = await address(service, start.provider, start.options, resume=start.resume)
    course = Course(site := await service.site(name), dict(options))
    course.choose_model(options.get("model"))
    checked = await service.check_options(name, options)
    if checked.choices.temporary and site.temporary is None:
        raise InvalidRequest(f"{site.name} has no temporary chats. Leave out --temporary.")
    course.options |= {"session": checked.session, "conversation": checked.destination.conversation}
    earlier = site.name != demo.NAME and await course.conversation(service)
    course.joined_late = bool(earlier or course.options.get("conversation"))
    return course


class _Chat:
    def __init__(
        self, service: Service, course: Course, gate: Gate, signals: Signals, start: Start
    ) -> None:
        self._service, self._course, self._gate, self._signals = service, course, gate, signals
        self._commands = Commands(service, course, gate, reasoning=start.reasoning)
        self._keyboard = self._commands.keyboard
        self._output_dir = start.output_dir

    async def run(self) -> None:
        course, draft = self._course, ""
        place = course.options.get("conversation") or f"session {course.options.get('session')}"
        opening = f"Continuing {place} on" if course.joined_late else "A new chat with"
        aside(f"{opening} {course.site.name}. Alt-Enter begins a new line; Ctrl-D leaves.\n")
        while entry := await self._keyboard.read(draft, f"{course.summary()} · /help"):
            draft = ""
            with self._keyboard.held():
                try:
                    meant = understand(entry)
                    if meant == Command("exit", ""):
                        return
                    if isinstance(meant, Command):
                        with self._signals.interruptible():
                            await self._commands.run(meant)
                    elif not await self._send(meant):
                        draft = entry
                except ChatError as error:
                    note(error.message)
                note("")

    async def _send(self, text: str) -> bool:
        """Whether it may have reached the site."""
        note("")
        had_files = any(self._course.files)
        try:
            turn = await self._take_turn(text)
        except ChatError as error:
            report_error(error, as_json=False)
            return False
        if turn is None:
            note("Nothing was sent.")
            return False
        self._report(text, turn)
        if turn.may_be_sent and isinstance(turn.result, ChatError):
            aside(f"Up brings your message back{', without its files' * had_files}.")
        return turn.may_be_sent

    async def _take_turn(self, text: str) -> TurnTask | None:
        course, turn = self._course, None
        with self._signals.interruptible() as checking:
            if await self._gate.lets_through(text, course.files, self._keyboard):
                turn = (await self._service.start(course.site.name, text, course.options)).turn
        if turn is None:
            return None
        if checking.cancel_called:
            turn.cancel()
        note_size(turn.payload)
        try:
            with self._signals.on_interrupt(turn.cancel):
                async with outlasting_terminal([turn]), announcing_approval([turn]):
                    if sys.stdout.isatty():
                        reasoning = self._commands.shows_reasoning
                        await show_live({turn.provider: turn}, reasoning=reasoning)
                    await turn.ended.wait()
        finally:
            course.follow(turn)
        return turn

    def _report(self, text: str, turn: TurnTask) -> None:
        if isinstance(result := turn.result, Answer):
            if self._commands.shows_reasoning:
                report_reasoning(result)
            report_answer(result)
            save_outputs(result, self._output_dir)
            report_footer(result)
            self._course.said.append((text, evolve(result, images=[], files=[])))
            return
        if isinstance(result, NotFound) and not turn.may_be_sent and self._course.begin_again():
            note("The site kept no chat after that failure. Nothing was sent; Enter starts one.")
            return
        report_error(result, as_json=False)
        if turn.may_be_sent:
            self._course.said.append((text, _as_answer(result, turn)))
        elif isinstance(result, NotFound):
            aside("For a new chat: Ctrl-C, then /new. Your message stays in the history.")


def _as_answer(error: ChatError, turn: TurnTask) -> Answer:
    return Answer(
        state=f"failed with {error.code}",
        text=error.partial_text or "",
        provider=turn.provider,
        conversation_url=error.conversation_url,
        capture=turn.capture,
    )
