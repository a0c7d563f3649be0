"""The JMESPath expressions by which a site file says where something lies in a record."""

from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from jmespath.functions import Functions, signature

from cdpchat_drivers.described.records import Record
from cdpchat_drivers.loose_json import parse_or_none
from cdpchat_drivers.wire import WireError

MAX_PATH_CHARS = 1000


class _Functions(Functions):
    """JMESPath's own, and two of ours."""

    def __init__(self, record: Record) -> None:
        self._record = record

    @signature()
    def _func_event(self) -> str:
        return self._record.event

    @signature({"types": []})
    def _func_json(self, text: object) -> object:
        return parse_or_none(text) if isinstance(text, str) else None


def find(path: str, record: Record) -> object:
    """What the path gives for a record. An empty path, or a value of the wrong type, gives None."""
    if not path:
        return None
    options = jmespath.Options(custom_functions=_Functions(record))
    try:
        return _compiled(path).search(record.value, options)
    except (JMESPathTypeError, TypeError):
        return None
    except (JMESPathError, RecursionError):  # Its message may quote the record.
        raise WireError("a path of the site file cannot be applied") from None


def text_at(path: str, record: Record) -> str:
    """The text that the path gives. A list stands for its texts, joined."""
    pending, texts = [find(path, record)], []
    while pending:
        if isinstance(found := pending.pop(), str):
            texts.append(found)
        elif isinstance(found, list):
            pending += reversed(found)
    return "".join(texts)


def holds(path: str, record: Record) -> bool:
    """Whether a condition is true, as JMESPath has it: unlike in Python, zero is."""
    found = find(path, record)
    return not (found is None or found is False or found in ("", [], {}))


def problem_with(path: str) -> str | None:
    if len(path) > MAX_PATH_CHARS:
        return f"is longer than {MAX_PATH_CHARS:,} characters"
    try:
        nodes = [_compiled(path).parsed]
    except (JMESPathError, RecursionError) as error:
        place = getattr(error, "lex_position", None)
        where = f", at character {place + 1}" if isinstance(place, int) else ""
        return f"is not a valid JMESPath expression{where}"
    while nodes:
        node = nodes.pop()
        if node["type"] == "function_expression" and node["value"] not in _Functions.FUNCTION_TABLE:
            return f"calls {node['value']}(), which JMESPath does not have"
        nodes += [child for child in node["children"] if isinstance(child, dict)]
    return None


@lru_cache(maxsize=256)
def _compiled(path: str) -> Any:
    return jmespath.compile(path)
