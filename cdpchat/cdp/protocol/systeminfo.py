"""The SystemInfo domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command


@attrs.frozen(kw_only=True)
class GetInfoResult:
    command_line: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class GetInfo(Command[GetInfoResult]):
    cdp_method = "SystemInfo.getInfo"
    cdp_result = GetInfoResult
