"""`cdpchat ask`: showing one answer, live or at its end."""

import sys
from pathlib import Path

from cdpchat.chat.options import TurnOptions
from cdpchat.chat.service import TurnTask
from cdpchat.cli import INTERRUPTED
from cdpchat.cli.approval import announcing_approval
from cdpchat.cli.flags import Contents
from cdpchat.cli.interrupts import interruptible_service
from cdpchat.cli.output import (
    FAILED,
    exit_status,
    note,
    report_answer,
    report_ending,
    report_error,
    say,
    say_json,
)
from cdpchat.cli.piped import Prompt
from cdpchat.cli.saving import has_unsaved, save_outputs
from cdpchat.errors import ChatError
from cdpchat_drivers.events import TextDelta, TextReplace


async def ask_site(
    provider: str,
    prompt: Prompt,
    options: TurnOptions,
    contents: Contents,
    *,
    form: str,
    resume: bool,
    output_dir: Path | None,
) -> int:
    async with interruptible_service(contents) as (service, interrupted):
        if resume:
            options["session"] = await service.sessions.last(provider)
        async with (
            service.stream(provider, prompt.text, options) as turn,
            announcing_approval([turn]),
        ):
            try:
                status = await _show(turn, prompt, form, output_dir)
            except ChatError as error:
                status = report_error(error, as_json=form == "json", partial=form != "stream")
    return INTERRUPTED if interrupted.is_set() else status


async def _show(turn: TurnTask, prompt: Prompt, form: str, output_dir: Path | None) -> int:
    if form == "stream":
        await _write_as_it_comes(turn)
        report_ending(prompt.warn_in(turn.answer))
    elif form == "final" and sys.stdout.isatty():
        from cdpchat.cli.live import show_live  # Markdown and its highlighter are slow to import.

        await show_live({turn.provider: turn})
    await turn.ended.wait()
    answer = prompt.warn_in(turn.answer)
    if form == "final":
        report_answer(answer)
    result = save_outputs(answer, output_dir)
    if form == "json":
        say_json(result)
    return FAILED if has_unsaved(result, output_dir) else exit_status(answer)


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
