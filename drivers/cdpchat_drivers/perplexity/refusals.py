"""Walls, limits and failures. All of them arrive with HTTP status 200."""

from cdpchat_drivers.conventions import quote
from cdpchat_drivers.events import Notice, Refused, warning
from cdpchat_drivers.loose_json import at, string

WALL_TEXT = "Sign up and repeat your request."
"""What the login wall puts in place of an answer, in English."""

_SIGN_IN = Refused("AUTH_REQUIRED", "Perplexity wants you to sign in before it answers")


class Refusals:
    """Finds the walls, limits and failures in one turn's frames.

    The site's own words are quoted without the thread's token.
    """

    def __init__(self) -> None:
        self._token = ""
        self._asked_to_sign_in = False
        self._quota: str | None = None

    def read(self, frame: object) -> Refused | Notice | None:
        self._token = string(frame, "read_write_token") or self._token
        if not (upsell := at(frame, "upsell_information")):
            return self._failure(frame)
        name = string(upsell, "name").lower()
        if "authwall" in name:
            return _SIGN_IN
        self._asked_to_sign_in |= string(upsell, "upsell_type").upper() == "LOGIN"
        if failure := self._failure(frame):
            return failure
        if "quota" in name and self._quota is None:
            said = self._quote(string(upsell, "title"), string(upsell, "description"))
            self._quota = said or "the quota for this model is running out"
            return warning("QUOTA_LOW", self._quota)
        return None

    def in_place_of(self, answer: str) -> Refused | None:
        """An offer to sign in or to upgrade is a refusal only if no real answer came with it."""
        answer = answer.strip()
        if self._asked_to_sign_in and answer in ("", WALL_TEXT, WALL_TEXT.rstrip(".")):
            return _SIGN_IN
        if self._quota is not None and not answer:
            return Refused("RATE_LIMITED", self._quota)
        return None

    def _failure(self, frame: object) -> Refused | None:
        code, message = string(frame, "error_code"), string(frame, "error_message")
        if not (code or message or string(frame, "status").upper() == "FAILED"):
            return None
        text = string(frame, "text")
        if not message and not text.startswith(("[", "{")):
            message = text
        reason = self._quote(code, message) or "Perplexity failed to answer"
        if "RATE_LIMIT" in code.upper():
            return Refused("RATE_LIMITED", reason)
        if "INVALID_MODEL" in code.upper():
            return Refused("MODEL_UNAVAILABLE", reason)
        return Refused("SITE_ERROR", reason)

    def _quote(self, *words: str) -> str:
        said = ": ".join(filter(None, words))
        if self._token:
            said = said.replace(self._token, "…")
        return quote(said)
