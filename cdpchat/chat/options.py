"""The options of a turn, which are alike in every front end."""

import math
from typing import TypedDict

from attrs import frozen

from cdpchat.errors import InvalidRequest
from cdpchat.gate.files import Paths

DEFAULT_TIMEOUT_S = 3600.0
MAX_SESSION_CHARS = 200


class TurnOptions(TypedDict, total=False):
    session: str | None
    new_chat: bool
    context_files: Paths
    timeout_s: float | None


@frozen
class Options:
    session: str | None
    new_chat: bool
    context_files: Paths
    timeout_s: float


def check_options(given: TurnOptions) -> Options:
    if unknown := sorted(set(given) - set(TurnOptions.__annotations__)):
        known = ", ".join(TurnOptions.__annotations__)
        raise InvalidRequest(f"There is no option {unknown[0]!r}. Known: {known}.")
    session = given.get("session")
    if session is not None and not (
        isinstance(session, str)
        and session.strip()
        and session.isprintable()
        and len(session) <= MAX_SESSION_CHARS
    ):
        raise InvalidRequest(
            f"session must be a name of 1 to {MAX_SESSION_CHARS} printable characters."
        )
    timeout_s = given.get("timeout_s")
    timeout_s = DEFAULT_TIMEOUT_S if timeout_s is None else check_seconds("timeout_s", timeout_s)
    if timeout_s == 0:
        raise InvalidRequest("timeout_s must be more than zero.")
    return Options(session, bool(given.get("new_chat")), given.get("context_files", ()), timeout_s)


def check_seconds(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise InvalidRequest(f"{name} must be a number of seconds, not negative.")
    return value
