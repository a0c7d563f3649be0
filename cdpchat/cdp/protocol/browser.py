"""The Browser domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command


@attrs.frozen(kw_only=True)
class GetVersionResult:
    protocol_version: str
    product: str
    user_agent: str


@attrs.frozen(kw_only=True)
class GetVersion(Command[GetVersionResult]):
    cdp_method = "Browser.getVersion"
    cdp_result = GetVersionResult


@attrs.frozen(kw_only=True)
class Close(Command[None]):
    cdp_method = "Browser.close"
