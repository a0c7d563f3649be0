"""Limits and failures, as either transport words them."""

from cdpchat_drivers.claude.protobuf import Message
from cdpchat_drivers.conventions import quote, seconds_until
from cdpchat_drivers.events import Notice, Refused, warning
from cdpchat_drivers.loose_json import at, parse_or_none, string

SIGN_IN = Refused("AUTH_REQUIRED", "Claude wants you to sign in")
LIMITED = Refused("RATE_LIMITED", "the usage limit is reached")
OVERLOADED = Refused("SITE_ERROR", "Claude is overloaded")
TOO_LONG = Refused("INVALID_REQUEST", "the message or the chat is too long for this model")
GATED = Refused("MODEL_UNAVAILABLE", "this account cannot use the model")
DECLINED = Refused("SITE_ERROR", "Claude declined to answer")
FAILED = Refused("SITE_ERROR", "Claude failed to answer")
WAITING = Refused("INPUT_REQUIRED", "Claude waits for a permission or a reply in the page")

BY_ERROR_CLASS = {
    **dict.fromkeys((1, 12, 13, 20), LIMITED),
    **dict.fromkeys((3, 23), SIGN_IN),
    **dict.fromkeys((7, 8), TOO_LONG),
    2: OVERLOADED,
    9: GATED,
    11: DECLINED,
}
# Parts of the API's error types, and of Connect's codes.
_BY_NAME = {
    **dict.fromkeys(("rate_limit", "exceeded_limit", "resource_exhausted"), LIMITED),
    **dict.fromkeys(("authentication", "unauthenticated", "session_invalid"), SIGN_IN),
    **dict.fromkeys(("too_large", "too_long"), TOO_LONG),
    "model_not": GATED,
    "overloaded": OVERLOADED,
}


def worded(kind: Refused, words: str = "", retry_after_s: float | None = None) -> Refused:
    """That kind of refusal, in the site's own words if it gave any."""
    return Refused(kind.code, quote(words) or kind.reason, retry_after_s)


PAID = warning(
    "PAID_FROM_CREDITS",
    "The plan's limit is passed, so this turn was paid from your usage credits.",
)


def near_limit(words: str = "") -> Notice:
    return warning("QUOTA_LOW", quote(words) or "The account is at or near its usage limit.")


def from_json(document: object) -> Refused | None:
    """An error of the legacy API or of Connect, if `document` is one."""
    error = at(document, "error") or (document if string(document, "code") else None)
    if not error:
        return None
    words = error if isinstance(error, str) else string(error, "message")
    names = (string(error, "details", "error_code"), string(error, "type"), string(error, "code"))
    limit = parse_or_none(words)
    if not isinstance(limit, dict):
        return worded(_named(*names), words)
    kind = _named(string(limit, "type"), *names)
    return worded(kind, "", reset_in_json(limit) if kind is LIMITED else None)


def reset_in_json(limit: object) -> float | None:
    return seconds_until(at(limit, "resetsAt") or at(limit, "resets_at"))


def from_event(error: Message) -> Refused:
    """The timeline's error record."""
    kind = _named(error.text(1))
    if 5 in error or 2 in error.child(7):
        kind = LIMITED
    elif 8 in error:
        kind = SIGN_IN
    elif 6 in error:
        kind = OVERLOADED
    elif 3 in error.child(7) or 4 in error.child(7):
        kind = TOO_LONG
    wait = error.number(5, 1) or reset_in(error.child(7, 2), 2)
    words = error.text(3) or error.text(2)
    if isinstance(limit := parse_or_none(words), dict):
        words, wait = "", wait or reset_in_json(limit)
    return worded(kind, words, wait)


def reset_in(holder: Message, field: int) -> float | None:
    """The field may be a number, a Timestamp or a date."""
    return seconds_until(holder.number(field) or holder.number(field, 1) or holder.text(field))


def _named(*names: str) -> Refused:
    kinds = (kind for name in names for part, kind in _BY_NAME.items() if part in name.lower())
    return next(kinds, FAILED)
