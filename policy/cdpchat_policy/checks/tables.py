"""Secrets in a table, where the name stands atop the column and not beside the value."""

import re

from cdpchat_policy.checks import values
from cdpchat_policy.checks.names import Kind, kind_of
from cdpchat_policy.rulebook import Candidate, Span

_LONGEST_HEADING = 400
_HEADING_CELL = re.compile(r""" *["`]?[\w -]{0,40}["`]? *\r?""")
_NAME = r' ?["`]?(?:password|passwd|senha|api_?key)["`]? *'
_HEADING = re.compile(rf"(?i)(?:^|[,;|\t]){_NAME}[,;|\t)\r\n]")
_SECRET_HEADING = re.compile(rf"(?i) *{_NAME}\r?")
# An export may have an empty line between two rows, and line breaks in a quoted cell.
_QUOTED = r'"(?:[^"]|""){0,2000}+"'
_ROW = re.compile(
    rf"(?:\n *\r?(?=\n))?\n((?:(?<=[\n,;\t]){_QUOTED}(?![^\r\n,;\t])|[^\n]){{1,2000}}+)(?![^\n])"
)
_INSERT = re.compile(r"([\w\"`, ]{0,400})\)\s{0,9}VALUES\s{0,9}", re.I)
_TUPLE = re.compile(r",?\s{0,9}\(((?:'[^'\n]{0,400}'|\(\)|[^'()\n]){1,400}+)\)")
_CELLS = {
    delimiter: re.compile(rf"""(?:^|(?<=[{delimiter}])) *({_QUOTED}|'[^']*'|[^{delimiter}]*)""")
    for delimiter in ",;|\t"
}


def column(found: Candidate) -> list[Span]:
    """Every column of secrets under the heading that holds the match."""
    text = found.text
    delimiter = found.value[0] if found.value[0] in _CELLS else found.value[-1]
    reach = max(0, found.start - _LONGEST_HEADING)
    left = text[reach : found.start + 1].rpartition("\n")[2]
    if "(" in left:
        index = left.rpartition("(")[2].count(",")
        return _inserted(text, found.start + 1, index)
    right, newline, _ = text[found.start + 1 : found.end + _LONGEST_HEADING].partition("\n")
    heading = (left + right).split(delimiter)
    # A list of arguments ends its lines with a comma. An export may too, but sets no spaces.
    is_code = delimiter == "," and not heading[-1].strip()
    is_code = is_code and (len(heading) == 2 or any(name[:1] == " " for name in heading))
    if not newline or is_code or not all(map(_HEADING_CELL.fullmatch, heading)):
        return []
    kinds, position = _kinds(heading, 0), found.start + 1 + len(right)
    spans: list[Span] = []
    while row := _ROW.match(text, position):
        cells = list(_CELLS[delimiter].finditer(row[1]))
        # The rule matches again at another heading, and would read the rest twice.
        if len(cells) != len(heading) or _HEADING.search(row[1] + "\n"):
            break
        for index, kind in kinds.items():
            spans += _secret(cells[index], row.start(1), kind)
        position = row.end()
    return spans


def _inserted(text: str, start: int, first: int) -> list[Span]:
    spans: list[Span] = []
    row = _INSERT.match(text, start)
    kinds = _kinds(row[1].split(","), first) if row else {}
    while row and (row := _TUPLE.match(text, row.end())):
        cells = list(_CELLS[","].finditer(row[1]))
        for index, kind in kinds.items():
            if index < len(cells) and cells[index][1].startswith(("'", '"')):
                spans += _secret(cells[index], row.start(1), kind)
    return spans


def _kinds(names: list[str], first: int) -> dict[int, Kind]:
    numbered = enumerate(names, first)
    return {index: kind_of(name) for index, name in numbered if _SECRET_HEADING.fullmatch(name)}


def _secret(cell: re.Match[str], offset: int, kind: Kind) -> list[Span]:
    written = cell[1].rstrip()
    quote = written[0] if written.startswith(("'", '"', "`")) else ""
    bare, start = written.strip(quote), offset + cell.start(1) + len(quote)
    value = values.Value(bare[: values.WINDOW], start, quote)
    return [(start, start + len(bare))] if " " not in bare and values.is_secret(value, kind) else []
