"""`cdpchat compare`: several sites at once, side by side while they answer."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from cdpchat.answer import Answer
from cdpchat.cli import INTERRUPTED
from cdpchat.cli.approval import announcing_approval
from cdpchat.cli.flags import Contents
from cdpchat.cli.interrupts import interruptible_service, outlasting_terminal
from cdpchat.cli.output import (
    FAILED,
    note_size,
    report_answer,
    report_error,
    report_footer,
    say,
    say_json,
)
from cdpchat.cli.piped import Prompt
from cdpchat.cli.saving import has_unsaved, save_outputs
from cdpchat.errors import ChatError, InvalidRequest


def read_models(flags: Sequence[str]) -> str | dict[str, str] | None:
    if len(flags) == 1 and "=" not in flags[0]:
        return flags[0]
    if not all("=" in flag for flag in flags):
        raise InvalidRequest("Give each provider's model as --model PROVIDER=NAME.")
    return dict(flag.split("=", 1) for flag in flags) or None


def read_modes(flags: Sequence[str]) -> str | dict[str, str] | None:
    if not any("=" in flag for flag in flags):
        return ",".join(flags) or None
    modes: dict[str, str] = {}
    for name, equals, mode in (flag.partition("=") for flag in flags):
        if not equals or "=" in mode:
            raise InvalidRequest("Give each provider's mode as its own --mode PROVIDER=MODE.")
        modes[name] = ",".join(filter(None, [modes.get(name), mode]))
    return modes


async def compare_sites(
    providers: str,
    prompt: Prompt,
    model: str | dict[str, str] | None,
    options: Mapping[str, object],
    contents: Contents,
    *,
    as_json: bool,
    output_dir: Path | None,
) -> int:
    async with (
        interruptible_service(contents) as (service, interrupted),
        service.stream_all(providers, prompt.words, model, options) as turns,
        outlasting_terminal(turns.values()),
        announcing_approval(turns.values()),
    ):
        note_size(next(iter(turns.values())).payload)
        if sys.stdout.isatty() and not as_json:
            from cdpchat.cli.live import show_live  # Slow to import, and pipes do without.

            await show_live(turns)
        for turn in turns.values():
            await turn.ended.wait()
    outcomes = {
        name: prompt.warn_in(turn.result) if isinstance(turn.result, Answer) else turn.result
        for name, turn in turns.items()
    }
    results = {}
    for name, outcome in outcomes.items():
        if not as_json:
            _report(name, outcome)
        if isinstance(outcome, Answer):
            results[name] = save_outputs(outcome, output_dir)
        else:
            results[name] = outcome.to_json()
        if not as_json:
            say("")
    if as_json:
        say_json(results)
    whole = all(
        result.get("state") == "complete" and not has_unsaved(result, output_dir)
        for result in results.values()
    )
    return INTERRUPTED if interrupted.is_set() else 0 if whole else FAILED


def _report(name: str, outcome: Answer | ChatError) -> None:
    if isinstance(outcome, Answer):
        say(f"## {name}{f' ({outcome.model})' if outcome.model else ''}\n")
        report_answer(outcome)
        report_footer(outcome)
    else:
        say(f"## {name}: {outcome.code}\n")
        report_error(outcome, as_json=False)
