"""What a scan reports."""

from attrs import field, frozen


@frozen
class Finding:
    """Where a rule matched: `start` and `end` count characters. It never holds the value.

    `category` is `secret`, `pii` or `file`. `file` is None for the prompt itself; `line` and
    `column` count from 1. `setting` is what in `config.toml` would let it go. `authorship` marks an
    address that only says who wrote something.
    """

    rule: str
    category: str
    start: int
    end: int
    file: str | None = field(default=None, kw_only=True, eq=False)
    line: int = field(default=1, kw_only=True, eq=False)
    column: int = field(default=1, kw_only=True, eq=False)
    setting: str = field(default="", kw_only=True, eq=False)
    authorship: bool = field(default=False, kw_only=True, eq=False)
