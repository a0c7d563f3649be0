"""The Network domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

from typing import Any

import attrs

from cdpchat.cdp.messages import Command, Event


@attrs.frozen(kw_only=True)
class PostDataEntry:
    bytes: str | None = attrs.field(default=None, repr=False)


@attrs.frozen(kw_only=True)
class Request:
    url: str = attrs.field(repr=False)
    method: str
    post_data: str | None = attrs.field(default=None, repr=False)
    has_post_data: bool | None = None
    post_data_entries: list[PostDataEntry] | None = None


@attrs.frozen(kw_only=True)
class Response:
    url: str = attrs.field(repr=False)
    status: int
    headers: dict[str, Any] = attrs.field(repr=False)
    mime_type: str
    charset: str | None = None
    from_service_worker: bool | None = None


@attrs.frozen(kw_only=True)
class WebSocketFrame:
    opcode: float
    payload_data: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class Enable(Command[None]):
    cdp_method = "Network.enable"

    max_total_buffer_size: int | None = None
    max_resource_buffer_size: int | None = None
    max_post_data_size: int | None = None


@attrs.frozen(kw_only=True)
class Disable(Command[None]):
    cdp_method = "Network.disable"


@attrs.frozen(kw_only=True)
class StreamResourceContentResult:
    buffered_data: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class StreamResourceContent(Command[StreamResourceContentResult]):
    cdp_method = "Network.streamResourceContent"
    cdp_result = StreamResourceContentResult

    request_id: str


@attrs.frozen(kw_only=True)
class GetResponseBodyResult:
    body: str = attrs.field(repr=False)
    base64_encoded: bool


@attrs.frozen(kw_only=True)
class GetResponseBody(Command[GetResponseBodyResult]):
    cdp_method = "Network.getResponseBody"
    cdp_result = GetResponseBodyResult

    request_id: str


@attrs.frozen(kw_only=True)
class GetRequestPostDataResult:
    post_data: str = attrs.field(repr=False)
    base64_encoded: bool | None = None


@attrs.frozen(kw_only=True)
class GetRequestPostData(Command[GetRequestPostDataResult]):
    cdp_method = "Network.getRequestPostData"
    cdp_result = GetRequestPostDataResult

    request_id: str


@attrs.frozen(kw_only=True)
class RequestWillBeSent(Event):
    cdp_method = "Network.requestWillBeSent"

    request_id: str
    loader_id: str | None = None
    request: Request
    type: str | None = None
    frame_id: str | None = None


@attrs.frozen(kw_only=True)
class ResponseReceived(Event):
    cdp_method = "Network.responseReceived"

    request_id: str
    type: str
    response: Response


@attrs.frozen(kw_only=True)
class DataReceived(Event):
    cdp_method = "Network.dataReceived"

    request_id: str
    data_length: int
    data: str | None = attrs.field(default=None, repr=False)


@attrs.frozen(kw_only=True)
class LoadingFinished(Event):
    cdp_method = "Network.loadingFinished"

    request_id: str


@attrs.frozen(kw_only=True)
class LoadingFailed(Event):
    cdp_method = "Network.loadingFailed"

    request_id: str
    error_text: str
    canceled: bool | None = None


@attrs.frozen(kw_only=True)
class WebSocketFrameReceived(Event):
    cdp_method = "Network.webSocketFrameReceived"

    request_id: str
    response: WebSocketFrame


@attrs.frozen(kw_only=True)
class WebSocketFrameSent(Event):
    cdp_method = "Network.webSocketFrameSent"

    request_id: str
    response: WebSocketFrame


@attrs.frozen(kw_only=True)
class WebSocketCreated(Event):
    cdp_method = "Network.webSocketCreated"

    request_id: str


@attrs.frozen(kw_only=True)
class WebSocketClosed(Event):
    cdp_method = "Network.webSocketClosed"

    request_id: str
