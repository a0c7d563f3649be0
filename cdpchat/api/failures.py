"""Errors as HTTP. One body serves the OpenAI and the Anthropic clients alike."""

import json
import math
from typing import Any

from starlette.responses import Response

from cdpchat.errors import ChatError, InvalidRequest, SiteError

# The SDKs would otherwise send the prompt again by themselves.
NO_RETRY = {"x-should-retry": "false"}

_STATUSES = {
    "INVALID_REQUEST": 400,
    "BLOCKED_BY_POLICY": 400,
    "AUTH_REQUIRED": 401,
    "NOT_FOUND": 404,
    "MODEL_UNAVAILABLE": 404,
    "INPUT_REQUIRED": 409,
    "CANCELLED": 409,
    "ALREADY_SENT": 409,
    "TOO_LARGE": 413,
    "ATTACHMENT_FAILED": 422,
    "RATE_LIMITED": 429,
    "TAB_BUSY": 429,
    "INTERNAL_ERROR": 500,
    "CDP_UNAVAILABLE": 503,
    "STORE_UNAVAILABLE": 503,
    "PROMPT_TIMEOUT": 504,
}
_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}


class TooLarge(InvalidRequest):
    code = "TOO_LARGE"


class AlreadySent(ChatError):
    code = "ALREADY_SENT"


class AnswerWithdrawn(SiteError):
    code = "ANSWER_WITHDRAWN"


def error_body(error: ChatError) -> dict[str, Any]:
    return _body(_STATUSES.get(error.code, 502), error.to_json()["error"])


def error_response(error: ChatError) -> Response:
    wait = {"retry-after": str(math.ceil(error.retry_after_s))} if error.retry_after_s else {}
    return json_response(error_body(error), _STATUSES.get(error.code, 502), wait)


def refusal(status: int, code: str, message: str) -> Response:
    return json_response(_body(status, {"code": code, "message": message, "sent": "no"}), status)


def json_response(
    body: object, status: int = 200, headers: dict[str, str] | None = None
) -> Response:
    return Response(json.dumps(body), status, NO_RETRY | (headers or {}), "application/json")


def _body(status: int, facts: dict[str, Any]) -> dict[str, Any]:
    kind = _TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "param": None, **facts}}
