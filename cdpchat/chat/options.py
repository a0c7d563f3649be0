"""The options of a turn, which are alike in every front end."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from attrs import frozen

from cdpchat._values import find_flaw
from cdpchat.errors import InvalidRequest
from cdpchat.outbound.exclusions import Exclusions
from cdpchat.outbound.files import Paths
from cdpchat_policy import quoted

DEFAULT_TIMEOUT_S = 3600.0
MAX_NAME_CHARS = 200
MAX_ADDRESS_CHARS = 2000


class SharedOptions(TypedDict, total=False):
    """The options that every site of a comparison shares."""

    session: str | None
    new_chat: bool
    temporary: bool
    context_files: Paths
    attachments: Paths
    exclude: Sequence[str]
    schema: Mapping[str, Any] | None
    timeout_s: float | None


class TurnOptions(SharedOptions, total=False):
    """The options of a turn, as a caller gives them."""

    model: str | None
    mode: str | None
    conversation: str | None
    project: str | None


@frozen
class Choices:
    """How the caller wants the site set up for the turn."""

    model: str | None = None
    modes: tuple[str, ...] = ()
    temporary: bool = False


@frozen
class Destination:
    """The addresses that the caller gave: of a chat to continue, or a project to begin one in."""

    conversation: str | None = None
    project: str | None = None


@frozen
class Options:
    """The options of a turn, checked."""

    session: str | None
    new_chat: bool
    destination: Destination
    choices: Choices
    context_files: Paths
    attachments: Paths
    exclude: Exclusions
    schema: dict[str, Any] | None
    timeout_s: float


def check_options(given: Mapping[str, Any]) -> Options:
    if unknown := sorted(set(given) - set(TurnOptions.__annotations__)):
        known = ", ".join(TurnOptions.__annotations__)
        raise InvalidRequest(f"There is no option {unknown[0]!r}. Known: {known}.")
    model, mode = (_name(key, given.get(key)) for key in ("model", "mode"))
    modes = tuple(filter(None, (part.strip() for part in (mode or "").split(","))))
    timeout_s = given.get("timeout_s")
    timeout_s = DEFAULT_TIMEOUT_S if timeout_s is None else check_seconds("timeout_s", timeout_s)
    if timeout_s == 0:
        raise InvalidRequest("timeout_s must be more than zero.")
    return Options(
        check_target("session", given["session"]) if given.get("session") is not None else None,
        bool(given.get("new_chat")),
        Destination(*(_address(key, given.get(key)) for key in ("conversation", "project"))),
        Choices(model, modes, bool(given.get("temporary"))),
        given.get("context_files", ()),
        given.get("attachments", ()),
        Exclusions.read(given.get("exclude")),
        _schema(given.get("schema")),
        timeout_s,
    )


def check_seconds(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise InvalidRequest(f"{name} must be a number of seconds, not negative.")
    return value


def check_target(option: str, value: object) -> str:
    """A session's name, or an address in its place."""
    if isinstance(value, str) and is_address(value):
        return _printable(option, value, "an address", MAX_ADDRESS_CHARS)
    return _printable(option, value, "a name", MAX_NAME_CHARS)


def is_address(text: str) -> bool:
    return text.lstrip().lower().startswith(("http://", "https://"))


def _name(option: str, value: object) -> str | None:
    return None if value is None else _printable(option, value, "a name", MAX_NAME_CHARS)


def _address(option: str, value: object) -> str | None:
    if value is None:
        return None
    if not (isinstance(value, str) and is_address(value)):
        raise InvalidRequest(
            f"{option} must be a whole address. Copy it from the browser, with its https://."
        )
    return _printable(option, value.strip(), "an address", MAX_ADDRESS_CHARS)


def _printable(option: str, value: object, kind: str, limit: int) -> str:
    if not (
        isinstance(value, str) and value.strip() and len(value) <= limit and value.isprintable()
    ):
        raise InvalidRequest(f"{option} must be {kind} of 1 to {limit:,} printable characters.")
    return value


def _schema(given: object) -> dict[str, Any] | None:
    if given is None:
        return None
    from cdpchat._schemas import check_is_usable, check_schema  # Slow to import.

    try:  # A copy, since the caller may change theirs while the turn runs.
        schema = json.loads(json.dumps(dict(given))) if isinstance(given, Mapping) else None
    except (TypeError, ValueError, RecursionError):
        schema = None
    if not isinstance(schema, dict):
        raise InvalidRequest('schema must be a JSON Schema, such as {"type": "object"}.')
    if flaw := find_flaw(schema):
        raise InvalidRequest(f"In schema, {quoted(flaw[0])} {flaw[1]}.")
    check_schema(schema, "schema")
    check_is_usable(schema, "schema")
    return schema
