"""The IO domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command


@attrs.frozen(kw_only=True)
class ReadResult:
    base64_encoded: bool | None = None
    data: str = attrs.field(repr=False)
    eof: bool


@attrs.frozen(kw_only=True)
class Read(Command[ReadResult]):
    cdp_method = "IO.read"
    cdp_result = ReadResult

    handle: str
    size: int | None = None
