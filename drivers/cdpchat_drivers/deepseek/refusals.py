"""Walls, limits and failures. They arrive with HTTP status 200, as JSON or inside the stream."""

from attrs import evolve

from cdpchat_drivers.conventions import quote, seconds_until
from cdpchat_drivers.events import Notice, Refused, warning
from cdpchat_drivers.loose_json import at, string

_MUTED = Refused("RATE_LIMITED", "DeepSeek has muted this account")
_CHECK = Refused("AUTH_REQUIRED", "DeepSeek wants a human check")
_PROOF = Refused("SITE_ERROR", "DeepSeek rejected the page's proof of work")
_RUNNING = Refused("RATE_LIMITED", "another answer is still running on this account")
_FULL = Refused("INVALID_REQUEST", "the conversation is full")
_OVERLOADED = Refused("SITE_ERROR", "DeepSeek is overloaded")
_FAILED = Refused("SITE_ERROR", "DeepSeek failed to answer")

_BY_CODE = {
    40003: Refused("AUTH_REQUIRED", "the DeepSeek session has expired"),
    40012: Refused("AUTH_REQUIRED", "DeepSeek has banned this account"),
    40029: Refused("RATE_LIMITED", "DeepSeek restricts this network address"),
    40300: _PROOF,
    40301: _PROOF,
    40303: _CHECK,
    40304: _CHECK,
    50006: _MUTED,
}
_BY_BIZ_CODE = {
    1: Refused("SITE_ERROR", "DeepSeek does not know this conversation"),
    3: _FULL,
    11: _RUNNING,
    15: Refused("RATE_LIMITED", "the quota for reasoning is used up"),
    26: Refused("SITE_ERROR", "DeepSeek does not know the message that this one follows"),
}
_BY_FINISH_REASON = {
    "rate_limit_reached": Refused("RATE_LIMITED", "DeepSeek finds the messages too frequent"),
    "parallel_chat_limit": _RUNNING,
    "input_exceeds_limit": Refused("INVALID_REQUEST", "the prompt is too long"),
    "context_length_exceeded": _FULL,
    "expert_busy_use_default": Refused("MODEL_UNAVAILABLE", "the expert model is overloaded"),
    "server_busy": _OVERLOADED,
}
_BY_STATUS = {
    "FINISHED": Refused("SITE_ERROR", "DeepSeek reasoned, but wrote no answer"),
    "INCOMPLETE": Refused("SITE_ERROR", "DeepSeek broke off before it began the answer"),
    "TIMEOUT": Refused("SITE_ERROR", "DeepSeek ran out of time before it began the answer"),
    "CONTEXT_LENGTH_EXCEEDED": _FULL,
}


def in_reply(reply: object) -> Refused | None:
    """Read a JSON reply. It has two codes, and both are 0 if all is well."""
    code, biz_code = at(reply, "code"), at(reply, "data", "biz_code")
    words = string(reply, "data", "biz_msg") or string(reply, "msg")
    details = at(reply, "data", "biz_data") or at(reply, "data")
    if at(details, "is_muted"):
        refusal = _MUTED
    elif isinstance(code, int) and code:
        refusal = _BY_CODE.get(code) or Refused("SITE_ERROR", f"DeepSeek gave error {code}")
    elif isinstance(biz_code, int) and biz_code:
        refusal = _BY_BIZ_CODE.get(biz_code) or Refused(
            "SITE_ERROR", f"DeepSeek gave error {biz_code}"
        )
    else:
        return None
    return evolve(_quoting(refusal, words), retry_after_s=seconds_until(at(details, "mute_until")))


def in_hint(hint: object) -> Refused | Notice | None:
    """Read a `hint` or a `toast`. Its words are translated, so only `finish_reason` decides."""
    words = string(hint, "content")
    if string(hint, "type") == "error":
        return _quoting(_BY_FINISH_REASON.get(string(hint, "finish_reason"), _FAILED), words)
    return warning("SITE_NOTICE", quote(words)) if words.strip() else None


def for_withdrawal(words: str) -> Refused:
    return _quoting(Refused("SITE_ERROR", "DeepSeek's content filter withdrew the answer"), words)


def for_no_answer(status: str) -> Refused:
    return _BY_STATUS[status]


def _quoting(refusal: Refused, words: str) -> Refused:
    return evolve(refusal, reason=": ".join(filter(None, (refusal.reason, quote(words)))))
