"""Failures. They come with HTTP status 200, as a code or in the place of the answer."""

import re

from cdpchat_drivers.events import Refused

AFTER_A_GOOD_ANSWER = 1096

_BY_CODE = {
    1003: Refused("SITE_ERROR", "Gemini rejected the request, perhaps for an image"),
    1013: Refused("SITE_ERROR", "Gemini had a passing failure"),
    1037: Refused("RATE_LIMITED", "the usage limit for this model is reached"),
    1050: Refused("MODEL_UNAVAILABLE", "the model does not match the conversation"),
    1052: Refused("MODEL_UNAVAILABLE", "the model is unavailable"),
    1060: Refused("RATE_LIMITED", "Gemini blocks this network address for now, or its region"),
    1095: Refused("RATE_LIMITED", "the account sent too many requests"),
    1097: Refused("SITE_ERROR", "Gemini could not continue the conversation"),
    1100: Refused("SITE_ERROR", "Gemini refused the request"),
    1152: Refused("INVALID_REQUEST", "the prompt is too large for Gemini"),
    401: Refused("AUTH_REQUIRED", "Gemini wants you to sign in"),
    403: Refused("AUTH_REQUIRED", "Gemini wants you to sign in"),
    429: Refused("RATE_LIMITED", "the account sent too many requests"),
}
_OTHER = Refused("SITE_ERROR", "Gemini failed to answer")

_APOLOGIES = (
    "something went wrong",
    "sorry, something went wrong",
    "i encountered an error doing what you asked",
    "i seem to be encountering an error",
    "i'm having a hard time fulfilling your request",
)
_APOLOGY = re.compile(rf"(?:{'|'.join(_APOLOGIES)})(?: ?\(\d*\)?)?(?:[.!]+\s*(?P<rest>.*))?")
_OFFER = re.compile(r"(?:please|could you|can i|try)\b[^.?!]*[.?!]?")
_LONGEST_APOLOGY = 160


def refusal_for(code: int | None) -> Refused:
    known = _BY_CODE.get(code or 0, _OTHER)
    return known if code is None else Refused(known.code, f"{known.reason} (error {code})")


def is_apology(answer: str) -> bool:
    """Whether the whole answer is one of the site's stock sentences for a failure, in English."""
    found = _APOLOGY.fullmatch(_folded(answer))
    return found is not None and (not found["rest"] or bool(_OFFER.fullmatch(found["rest"])))


def may_become_apology(answer: str) -> bool:
    folded = _folded(answer)
    return bool(_APOLOGY.fullmatch(folded)) or any(a.startswith(folded) for a in _APOLOGIES)


def _folded(answer: str) -> str:
    if len(answer) > _LONGEST_APOLOGY:
        return "…"
    return answer.strip().lower().replace("\u2019", "'")
