"""`cdpchat ask`: showing one answer, live or at its end."""

import sys
from pathlib import Path

from attrs import frozen

from cdpchat.answer import Answer
from cdpchat.chat.options import TurnOptions
from cdpchat.chat.service import TurnTask
from cdpchat.cli import INTERRUPTED
from cdpchat.cli.addressee import address
from cdpchat.cli.approval import announcing_approval
from cdpchat.cli.flags import Contents
from cdpchat.cli.interrupts import interruptible_service, outlasting_terminal
from cdpchat.cli.output import (
    FAILED,
    exit_status,
    note,
    note_size,
    report_answer,
    report_ending,
    report_error,
    report_footer,
    report_reasoning,
    report_warnings,
    say,
    say_json,
)
from cdpchat.cli.piped import Prompt
from cdpchat.cli.saving import has_unsaved, save_outputs
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat_drivers.events import TextDelta, TextReplace


@frozen(kw_only=True)
class Showing:
    """What the user wants to see of a turn. With `data`, that is its JSON value alone."""

    as_json: bool
    stream: bool
    detach: bool
    data: bool
    reasoning: bool
    output_dir: Path | None


async def ask_site(
    named: str | None,
    prompt: Prompt,
    options: TurnOptions,
    contents: Contents,
    *,
    resume: bool,
    showing: Showing,
) -> int:
    async with interruptible_service(contents) as (service, interrupted):
        provider, options = await address(service, named, options, resume=resume)
        if showing.detach and not await service.keeps_chats(provider):
            raise InvalidRequest(
                f"The {provider}'s chats end with their process. Ask without --detach."
            )
        async with (
            service.stream(provider, prompt.words, options) as turn,
            outlasting_terminal([turn]),
            announcing_approval([turn]),
        ):
            note_size(turn.payload)
            try:
                status = await (_detach if showing.detach else _show)(turn, prompt, showing)
            except ChatError as error:
                status = report_error(error, as_json=showing.as_json, partial=not showing.stream)
    return INTERRUPTED if interrupted.is_set() else status


async def _detach(turn: TurnTask, prompt: Prompt, showing: Showing) -> int:
    await turn.detach()
    answer = prompt.warn_in(turn.answer)
    if showing.as_json:
        say_json(answer.to_json())
    else:
        say(turn.id)
        report_warnings(answer.warnings)
        note(f"Sent, in session {turn.session}. `cdpchat result {turn.id}` gives the answer.")
    return 0 if answer.state == "running" else exit_status(answer)


async def _show(turn: TurnTask, prompt: Prompt, showing: Showing) -> int:
    if showing.stream:
        await _write_as_it_comes(turn)
    elif not showing.as_json and sys.stdout.isatty():
        from cdpchat.cli.live import show_live  # Markdown and its highlighter are slow to import.

        await show_live({turn.provider: turn}, reasoning=showing.reasoning)
    await turn.ended.wait()
    answer = prompt.warn_in(turn.answer)
    if not showing.as_json:
        _report(answer, showing)
    result = save_outputs(answer, showing.output_dir)
    if showing.as_json:
        say_json(result)
    else:
        report_footer(answer)
    return FAILED if has_unsaved(result, showing.output_dir) else exit_status(answer)


def _report(answer: Answer, showing: Showing) -> None:
    if showing.reasoning:
        report_reasoning(answer)
    if showing.stream:
        report_ending(answer)
    elif showing.data and answer.state == "complete":
        say_json(answer.data)
        report_warnings(answer.warnings)
    else:
        report_answer(answer)


async def _write_as_it_comes(turn: TurnTask) -> None:
    """What is written cannot be taken back, so after a rewrite the whole answer follows again."""
    written = text = ""
    try:
        async for event in turn.events():
            if isinstance(event, TextDelta | TextReplace):
                text = text + event.text if isinstance(event, TextDelta) else event.text
                if text.startswith(written):
                    # Counted first, or a write that fails would pass for a rewrite.
                    new, written = text[len(written) :], text
                    say(new, end="")
    finally:
        if written:
            say("")
        if text != written:
            note("The site rewrote its answer; the final text follows.")
            say(f"\n{text}")
