"""The options of a turn, which are alike in every front end."""

import math
from collections.abc import Mapping
from typing import Any, TypedDict

from attrs import frozen

from cdpchat.errors import InvalidRequest
from cdpchat.outbound.files import Paths

DEFAULT_TIMEOUT_S = 3600.0
MAX_NAME_CHARS = 200


class SharedOptions(TypedDict, total=False):
    """The options that every site of a comparison shares."""

    session: str | None
    new_chat: bool
    mode: str | None
    temporary: bool
    context_files: Paths
    attachments: Paths
    timeout_s: float | None


class TurnOptions(SharedOptions, total=False):
    """The options of a turn, as a caller gives them."""

    model: str | None


@frozen
class Choices:
    """How the caller wants the site set up for the turn."""

    model: str | None = None
    modes: tuple[str, ...] = ()
    temporary: bool = False


@frozen
class Options:
    """The options of a turn, checked."""

    session: str | None
    new_chat: bool
    choices: Choices
    context_files: Paths
    attachments: Paths
    timeout_s: float


def check_options(given: Mapping[str, Any]) -> Options:
    if unknown := sorted(set(given) - set(TurnOptions.__annotations__)):
        known = ", ".join(TurnOptions.__annotations__)
        raise InvalidRequest(f"There is no option {unknown[0]!r}. Known: {known}.")
    session, model, mode = (_name(key, given.get(key)) for key in ("session", "model", "mode"))
    modes = tuple(filter(None, (part.strip() for part in (mode or "").split(","))))
    timeout_s = given.get("timeout_s")
    timeout_s = DEFAULT_TIMEOUT_S if timeout_s is None else check_seconds("timeout_s", timeout_s)
    if timeout_s == 0:
        raise InvalidRequest("timeout_s must be more than zero.")
    return Options(
        session,
        bool(given.get("new_chat")),
        Choices(model, modes, bool(given.get("temporary"))),
        given.get("context_files", ()),
        given.get("attachments", ()),
        timeout_s,
    )


def check_seconds(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise InvalidRequest(f"{name} must be a number of seconds, not negative.")
    return value


def _name(option: str, value: object) -> str | None:
    if value is None:
        return None
    fits = isinstance(value, str) and value.strip() and len(value) <= MAX_NAME_CHARS
    if not (fits and str(value).isprintable()):
        raise InvalidRequest(
            f"{option} must be a name of 1 to {MAX_NAME_CHARS} printable characters."
        )
    return str(value)
