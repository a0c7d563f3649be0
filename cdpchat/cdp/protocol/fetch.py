"""The Fetch domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command, Event
from cdpchat.cdp.protocol import network


@attrs.frozen(kw_only=True)
class HeaderEntry:
    name: str
    value: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class RequestPattern:
    url_pattern: str | None = None
    resource_type: str | None = None
    request_stage: str | None = None


@attrs.frozen(kw_only=True)
class Enable(Command[None]):
    cdp_method = "Fetch.enable"

    patterns: list[RequestPattern] | None = None


@attrs.frozen(kw_only=True)
class Disable(Command[None]):
    cdp_method = "Fetch.disable"


@attrs.frozen(kw_only=True)
class ContinueRequest(Command[None]):
    cdp_method = "Fetch.continueRequest"

    request_id: str


@attrs.frozen(kw_only=True)
class FailRequest(Command[None]):
    cdp_method = "Fetch.failRequest"

    request_id: str
    error_reason: str


@attrs.frozen(kw_only=True)
class TakeResponseBodyAsStreamResult:
    stream: str


@attrs.frozen(kw_only=True)
class TakeResponseBodyAsStream(Command[TakeResponseBodyAsStreamResult]):
    cdp_method = "Fetch.takeResponseBodyAsStream"
    cdp_result = TakeResponseBodyAsStreamResult

    request_id: str


@attrs.frozen(kw_only=True)
class RequestPaused(Event):
    cdp_method = "Fetch.requestPaused"

    request_id: str
    request: network.Request
    frame_id: str
    resource_type: str
    response_status_code: int | None = None
    response_headers: list[HeaderEntry] | None = None
    network_id: str | None = None
