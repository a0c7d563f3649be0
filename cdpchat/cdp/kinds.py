"""The three ways to name an event: by a class of ours, by one of PyCDP's, or by a string."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import attrs

from cdpchat.cdp.messages import Event, Json, decode, parse_with

Kind = type[Any] | str


@attrs.frozen
class RawEvent:
    """An event that was named by a string, with its parameters as the browser sent them."""

    method: str
    params: dict[str, Any] = attrs.field(repr=False)


def parser_of(kind: Kind) -> tuple[str, Callable[[Json], Any]]:
    """The event's method, and what makes an object of its parameters."""
    if isinstance(kind, str):
        return kind, partial(RawEvent, kind)
    if isinstance(kind, type) and issubclass(kind, Event):
        return kind.cdp_method, lambda params: decode(kind.cdp_method, params, kind)
    if isinstance(kind, type) and hasattr(kind, "from_json"):
        # PyCDP keeps the names in one table, and not on its classes.
        util = import_module(f"{kind.__module__.rpartition('.')[0]}.util")
        for method, known in util._event_parsers.items():
            if known is kind:
                return method, partial(parse_with, method, kind.from_json)
    raise TypeError(f'{kind!r} is no event. Give its class, or a name such as "Page.frameResized".')
