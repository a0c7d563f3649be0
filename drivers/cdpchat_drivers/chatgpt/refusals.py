"""Limits and failures, from an error frame or the body of a refused send."""

import re

from cdpchat_drivers.chatgpt.patches import text
from cdpchat_drivers.conventions import quote, seconds_until
from cdpchat_drivers.events import Refused
from cdpchat_drivers.loose_json import array, at

SIGNED_OUT = Refused("AUTH_REQUIRED", "ChatGPT took the prompt as a guest's")
FAILED = Refused("SITE_ERROR", "ChatGPT failed to answer")

_TOO_LONG = re.compile(r"length_exceeds|too_large|too long")
_LIMIT = re.compile(
    r"cap_exceeded|(rate|usage)[_ ]limit|too[_ ]many[_ ](requests|messages)|(hit|reached) .*limit"
)
_SIGN_IN = re.compile(r"token_(expired|invalid|revoked)|unauthori[sz]ed|unusual[_ ]activity")
_NO_MODEL = re.compile(r"model_(not_found|unavailable|not_available)|invalid_model")


def refusal_in(frame: object, reset: float | None = None) -> Refused | None:
    error = at(frame, "error") or at(frame, "detail")
    code = text(frame, "error_code") or text(error, "code")
    if not (error or code):
        return None
    said = ": ".join(filter(None, (code, text(error) or text(error, "message"))))
    reason = quote(said) or FAILED.reason
    words = reason.lower()
    if _TOO_LONG.search(words):
        return Refused("INVALID_REQUEST", reason)
    if _LIMIT.search(words) or at(error, "clears_in"):
        return Refused("RATE_LIMITED", reason, _wait(error) or _wait(frame) or reset)
    if _SIGN_IN.search(words):
        return Refused("AUTH_REQUIRED", reason)
    return Refused("MODEL_UNAVAILABLE" if _NO_MODEL.search(words) else "SITE_ERROR", reason)


def reset_in(details: object) -> float | None:
    """The seconds until a spent allowance returns, by a `conversation_detail_metadata` frame."""
    spent = [entry for entry in array(details, "limits_progress") if at(entry, "remaining") == 0]
    holders = (at(details, "banner_info"), *array(details, "model_limits"), *spent)
    return next(filter(None, map(_wait, holders)), None)


def _wait(holder: object) -> float | None:
    keys = ("clears_in", "retry_after", "reset_after", "resets_after", "resets_at")
    return next(filter(None, (seconds_until(at(holder, key)) for key in keys)), None)
