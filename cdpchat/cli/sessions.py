"""The commands about earlier and running turns: `result`, `stop` and `sessions`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from cdpchat.answer import Answer
from cdpchat.chat.service import Row, Service
from cdpchat.cli.approval import announcing_approval
from cdpchat.cli.calling import with_service
from cdpchat.cli.flags import Json
from cdpchat.cli.output import (
    FAILED,
    exit_status,
    note,
    report_answer,
    report_footer,
    report_reasoning,
    say,
    say_json,
)
from cdpchat.cli.saving import has_unsaved, prepare_folder, save_outputs
from cdpchat.errors import InvalidRequest

LISTED = 30

All = Annotated[bool, Parameter(name="--all")]

sessions = App(name="sessions", help="List the sessions that can be continued, or forget some.")


def result(
    which: str | None = None,
    /,
    *,
    wait_s: Annotated[float | None, Parameter(name=["--wait-s", "--wait"])] = None,
    output_dir: Path | None = None,
    reasoning: bool = False,
    as_json: Json = False,
) -> int:
    """Read a turn's answer back from its conversation, whichever process asked. Sends nothing.

    Parameters
    ----------
    which
        A turn's id or its beginning, or a session. By default, your last turn.
    wait_s
        Give up on a running turn after so many seconds. It goes on.
    output_dir
        Save generated images and files in this folder.
    reasoning
        Also show the model's reasoning, on standard error.
    """

    async def collect(service: Service) -> Answer:
        turn_id = await service.sessions.turn_meant(which)
        async with announcing_approval([await service.find(turn_id)]):
            return await service.result(turn_id, wait_s)

    prepare_folder(output_dir)
    answer = with_service(collect)
    if reasoning and not as_json:
        report_reasoning(answer)
    if not as_json:
        report_answer(answer)
    saved = save_outputs(answer, output_dir)
    if as_json:
        say_json(saved)
    else:
        report_footer(answer)
    return FAILED if has_unsaved(saved, output_dir) else exit_status(answer)


def stop(
    which: str | None = None,
    /,
    *,
    session: str | None = None,
    every: All = False,
    as_json: Json = False,
) -> int:
    """Stop a running or queued turn of any process. With no argument, the only one.

    Parameters
    ----------
    which
        A turn's id, or a session.
    session
        Stop every turn of this session.
    every
        Stop every turn.
    """
    if sum(map(bool, (which, session, every))) > 1:
        raise InvalidRequest("Give a turn, or --session, or --all.")

    async def choose(service: Service) -> list[str]:
        if which:
            is_turn = await service.sessions.turn(which) is not None
            return [which] if is_turn else await service.sessions.stoppable(which)
        turn_ids = await service.sessions.stoppable(session)
        if len(turn_ids) > 1 and not (session or every):
            raise InvalidRequest(
                f"{len(turn_ids)} turns are under way: {', '.join(turn_ids[:10])}. "
                "Name one, or add --all."
            )
        return turn_ids

    async def stop_them(service: Service) -> list[Row]:
        return await service.sessions.stop(await choose(service))

    stopped = with_service(stop_them)
    if as_json:
        say_json({"stopped": stopped})
        return 0
    for turn in stopped:
        how = "stopped before it was sent" if turn["sent"] == "no" else turn["state"]
        say(f"{turn['turn_id']} ({turn['provider']}, {turn['session']}): {how}")
    if not stopped:
        note("Nothing was running.")
    return 0


@sessions.default
def list_sessions(*, every: All = False, as_json: Json = False) -> int:
    """List the turns under way, and the latest sessions.

    Parameters
    ----------
    every
        List the older sessions too.
    """
    found = with_service(
        lambda service: service.sessions.listing(None if every or as_json else LISTED)
    )
    if as_json:
        say_json(found)
        return 0
    say_turns(found["sessions"])
    if not found["total"]:
        note("There are no sessions yet.")
    elif more := found["total"] - len(found["sessions"]):
        note(f"And {more} more; see --all.")
    return 0


@sessions.command
def forget(
    *names: str, provider: str | None = None, every: All = False, as_json: Json = False
) -> int:
    """Forget sessions and their turns. The conversations stay on the sites.

    Parameters
    ----------
    provider
        Only this provider's.
    every
        Forget all of them.
    """
    if bool(names) == every:
        raise InvalidRequest("Name the sessions to forget, or give --all.")
    forgotten = with_service(lambda service: service.sessions.forget(names or None, provider))
    if as_json:
        say_json({"forgotten": forgotten})
    else:
        say(f"Sessions forgotten: {len(forgotten)}. Their conversations stay on the sites.")
    return 0


def say_turns(rows: list[Row]) -> None:
    keys = ("session", "provider", "state", "turn_id", "last_used", "conversation_url")
    table = [[key.upper() for key in keys], *([row[key] or "-" for key in keys] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table if rows else ():
        say("  ".join(map(str.ljust, line, widths)).rstrip())
