"""The bases of the generated types, and their translation to and from JSON."""

from collections.abc import Callable, Generator
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar, cast

import attrs
import cattrs
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from cdpchat.cdp.errors import ProtocolError

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Json: TypeAlias = dict[str, Any]
# What PyCDP's functions return: it yields the request, is sent the reply and returns the result.
PyCdpCommand: TypeAlias = Generator[Json, Json, T]

_MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError)


class Command(Generic[T_co]):
    """A request, whose reply is a `T_co`. Fields left at None are not sent."""

    __slots__ = ()
    cdp_method: ClassVar[str]
    cdp_result: ClassVar[type | None] = None


class Event:
    """Something that the browser reports unasked."""

    __slots__ = ()
    cdp_method: ClassVar[str]


def encode(
    command: Command[T] | PyCdpCommand[T] | str, params: Json | None = None
) -> tuple[Json, Callable[[Json], T]]:
    """Return the request for `command`, and the function that turns its reply into the result."""
    if isinstance(command, str):
        return {"method": command, "params": params or {}}, lambda reply: cast(T, reply)
    if params is not None:
        raise TypeError("only a command that is named by a string takes params")
    if not isinstance(command, Command):
        return _encode_pycdp(command)

    def finish(reply: Json) -> T:
        kind = command.cdp_result
        return cast(T, None if kind is None else decode(command.cdp_method, reply, kind))

    return {"method": command.cdp_method, "params": _converter.unstructure(command)}, finish


def _encode_pycdp(command: PyCdpCommand[T]) -> tuple[Json, Callable[[Json], T]]:
    request = next(command, None)
    if request is None:
        raise ValueError("a PyCDP command can be executed only once")

    def finish(reply: Json) -> T:
        try:
            command.send(reply)
        except StopIteration as done:
            return cast(T, done.value)
        except _MISSHAPEN as error:
            raise _misshapen(request["method"], error) from error
        raise ValueError("a PyCDP command must yield exactly one request")

    return request, finish


def decode(method: str, fields: Json, kind: type[T]) -> T:
    """Build a `kind` from the fields that it declares, ignoring any others."""
    return parse_with(method, lambda given: _converter.structure(given, kind), fields)


def parse_with(method: str, parse: Callable[[Json], T], fields: Json) -> T:
    try:
        return parse(fields)
    except _MISSHAPEN as error:
        raise _misshapen(method, error) from error


def _misshapen(method: str, error: Exception) -> ProtocolError:
    what = f"no field {error}" if isinstance(error, KeyError) else "a field of the wrong kind"
    return ProtocolError(f"the browser sent {method} with {what}")


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _wire_names(kind: type) -> dict[str, Any]:
    return {
        field.name: override(
            rename=field.metadata.get("cdp") or camel_case(field.name), omit_if_default=True
        )
        for field in attrs.fields(kind)
    }


def _text(value: object, _: type) -> str:
    # Left to itself, cattrs would turn null into "None".
    if not isinstance(value, str):
        raise TypeError(f"expected a string, not {type(value).__name__}")
    return value


_converter = cattrs.Converter(detailed_validation=False)
_converter.register_structure_hook(str, _text)
_converter.register_structure_hook_factory(
    attrs.has, lambda kind: make_dict_structure_fn(kind, _converter, **_wire_names(kind))
)
_converter.register_unstructure_hook_factory(
    attrs.has, lambda kind: make_dict_unstructure_fn(kind, _converter, **_wire_names(kind))
)
