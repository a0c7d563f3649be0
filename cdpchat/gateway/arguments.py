"""Finding the texts in a call's arguments that a server may take for a path.

The value decides. A name only says that even an unknown file is meant, or that no file is.
"""

import json
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import islice, product
from urllib.parse import unquote

MAX_PATH_CHARS = 4096
MAX_ALTERNATIVES = 256
MAX_WRAPPINGS = 6


class Role(Enum):
    """What an argument's name says of its value."""

    PATH = auto()
    UNKNOWN = auto()
    NO_FILE = auto()
    LEFT_OUT = auto()  # All that is in it names what the server is not to open.


_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_IDENTIFIER = re.compile(r"[\w-]*")
# These three are matched against a name's words, in lower case and joined by spaces.
_PATH_NAME = re.compile(
    r"(path|(?<!pro)file|file ?name|dir|directory|directorie|folder|(?<!re)source|src|destination"
    r"|dest|dst|cwd|root|repo|target)s?$"
)
_NO_FILE_NAME = re.compile(
    r"\b(content|text|body|message|description|code|comment|title|selector|regexp?|route"
    r"|separator|delimiter|replacement|(x|json|jmes|url|api) ?path"
    r"|(old|new|search|replace|insert) ?(text|str|string))s?$"
)
# One `ignore_file` is read, whereas `ignore_files` are left out.
_EXCLUSION_NAME = re.compile(r"\b(exclu[ds]|ignor|skip|omit)(?!.*(file|path|from)$)")

_ADDRESS = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+://[^/]", re.I)
_FILE_ADDRESS = re.compile(
    r"(?:\w+[:+])?(?:sqlite|duckdb)[\w+]*:(?://)?([^?]*)|\w+[:+](file:.*)", re.I
)
_PREFIXED = re.compile(r"(?:[a-z][\w+.~^-]+:)+(?://(?=/))?([^\s?][^?]*)", re.I)
_ASSIGNMENT = re.compile(r"(-{0,2}[A-Za-z][\w.-]*(?: \w+)?)=(.+)")
_SHORT_OPTION = re.compile(r"-[A-Za-z]([/~.$].*)")
_OPTIONS = re.compile(r"--?[A-Za-z]")
_BRACES = re.compile(r"(?<!\$)\{([^{},]*,[^{}]*)\}")


def candidates(arguments: object) -> Iterator[tuple[str, Role]]:
    """Each text that may be a path, once. One whose role is `UNKNOWN` must still look like one."""
    pending: list[tuple[object, Role, int]] = [(arguments, Role.UNKNOWN, 0)]
    seen = set()
    while pending:
        value, role, wrappings = pending.pop()
        if role is Role.LEFT_OUT:
            continue
        if isinstance(value, dict | list):
            pending += [(*inner, wrappings) for inner in _members(value, role)]
        elif isinstance(value, str) and role is not Role.NO_FILE and (value, role) not in seen:
            seen.add((value, role))
            text = bare(value)
            if _ADDRESS.match(text) and not (role is Role.PATH and ".." in text):
                role = Role.UNKNOWN
            else:
                yield value, role
            if wrappings < MAX_WRAPPINGS:
                pending += [(*inner, wrappings + 1) for inner in _wrapped_in(text, role)]


def bare(value: str) -> str:
    return value.strip().strip("\"'")


@lru_cache(maxsize=1024)
def _role_of(name: str) -> Role:
    words = " ".join(_WORD.findall(name)).lower()
    if _EXCLUSION_NAME.search(words):
        return Role.LEFT_OUT
    if _NO_FILE_NAME.search(words):
        return Role.NO_FILE
    return Role.PATH if _PATH_NAME.search(words) else Role.UNKNOWN


def _members(value: dict[str, object] | list[object], role: Role) -> Iterator[tuple[object, Role]]:
    if isinstance(value, list):
        for before, item in zip([None, *value], value, strict=False):
            if before not in ("--exclude", "--exclude-dir"):
                yield item, role
        return
    for name, item in value.items():
        if _IDENTIFIER.fullmatch(name):
            yield item, _role_of(name[-100:])
        else:  # It is data, as in a map from files to their contents or to their new names.
            yield name, Role.PATH if role is Role.PATH else Role.UNKNOWN
            yield item, Role.UNKNOWN if "/" in name else _role_of(name[-100:])


def _wrapped_in(text: str, role: Role) -> Iterator[tuple[object, Role]]:
    """What a server may unpack from a text: JSON, a list, an option's value, an address's path."""
    if text.startswith(("[", "{")):
        try:
            yield json.loads(text, strict=False, parse_int=float), role
            return
        except (ValueError, RecursionError):
            pass
    if len(items := _items(text, role)) > 1:
        yield items, role
    if "\n" in text or len(text) > MAX_PATH_CHARS:
        return
    if len(pieces := _BRACES.split(text)) > 1 and " " not in text:
        choices = [piece.split(",") if n % 2 else [piece] for n, piece in enumerate(pieces)]
        yield ["".join(each) for each in islice(product(*choices), MAX_ALTERNATIVES)], role
    if assigned := _ASSIGNMENT.fullmatch(text):
        yield assigned[2], _role_of(assigned[1])
    elif option := _SHORT_OPTION.fullmatch(text):
        yield option[1], Role.UNKNOWN
    elif address := _FILE_ADDRESS.match(text):
        yield from _address_paths(address[2] or unquote(address[1]), Role.PATH, text)
    elif not (_ADDRESS.match(text) or text.lower().startswith("file:")) and (
        prefixed := _PREFIXED.match(text)
    ):
        yield from _address_paths(unquote(prefixed[1]), Role.UNKNOWN, text)


def _address_paths(path: str, role: Role, address: str) -> Iterator[tuple[str, Role]]:
    """After `scheme:///`, some programs read a path from the root and others a relative one."""
    if ":///" in address and path.startswith("/"):
        yield path, Role.UNKNOWN
        path = path[1:]
    yield path, role


def _items(text: str, role: Role) -> list[str]:
    """The items of a list that is written as one text. A sentence with commas is none."""
    if "\n" in text:
        is_list = role is Role.PATH and " " not in text
        return text.split() if is_list else []
    if _OPTIONS.match(text) and " " in text:
        return text.split()
    if _BRACES.search(text):
        return []
    items = [item.strip() for item in re.split("[,;]", text.strip("[]"))]
    is_prose = re.search("[,;] ", text) and any(" " in i and "=" not in i for i in items)
    if role is not Role.PATH and (is_prose or (_ADDRESS.match(text) and "?" in text)):
        return []
    return items
