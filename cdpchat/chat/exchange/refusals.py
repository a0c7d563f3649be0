"""Walls, limits and site failures, each put to the user in one way."""

from datetime import datetime

from cdpchat.chat.exchange.limits import seconds_to_reset, speaks_of_limit
from cdpchat.errors import (
    AuthRequired,
    ChatError,
    InputRequired,
    InvalidRequest,
    ModelUnavailable,
    RateLimited,
    SiteChanged,
    SiteError,
)
from cdpchat_drivers.events import Refused


class SelectorFailed(SiteChanged):
    """No selector under `key` of the site's description finds what it should."""

    def __init__(self, provider: str, key: str, problem: str, advice: str = "") -> None:
        self.key = key
        self.problem = f"{provider}: {problem} ({key}). {advice}".rstrip()
        super().__init__(
            f"{self.problem} Run `cdpchat sites learn {provider}`, or edit sites/{provider}.toml."
        )


def how_to_sign_in(provider: str) -> str:
    return (
        f'To open the site, double-click "cdpchat sign-in" on the desktop, have your assistant '
        f'call chat_bridge_status with login="{provider}", or run `cdpchat login {provider}`.'
    )


def explain(provider: str, refusal: Refused) -> ChatError:
    """The error for a refusal, with what to do about it."""
    reason = f"{provider}: {refusal.reason.rstrip('. ')}."
    match refusal.code:
        case "AUTH_REQUIRED":
            return AuthRequired(
                f"{reason} Deal with it in the browser, then ask again. {how_to_sign_in(provider)}"
            )
        case "RATE_LIMITED":
            wait = refusal.retry_after_s
            when = f"in {wait:.0f} s" if wait else "later"
            return RateLimited(f"{reason} Try again {when}.", retry_after_s=wait)
        case "MODEL_UNAVAILABLE":
            return ModelUnavailable(f"{reason} Choose another model on the site.")
        case "INPUT_REQUIRED":
            return InputRequired(f"{reason} Answer it in the browser.")
        case "INVALID_REQUEST":
            return InvalidRequest(f"{reason} Shorten the prompt, or start a new chat.")
        case "SITE_ERROR":
            return SiteError(f"{reason} Look at the conversation before you ask again.")


def refusal_for_status(status: int, retry_after_s: float | None) -> Refused:
    """What an HTTP error means, as the response to a send."""
    if status == 429:
        return Refused("RATE_LIMITED", "the site refused for a limit (HTTP 429)", retry_after_s)
    if status == 413:
        return Refused("INVALID_REQUEST", "the site found the prompt too large (HTTP 413)")
    if status in (401, 403):
        return Refused("AUTH_REQUIRED", f"the site wants a sign-in or a check (HTTP {status})")
    return Refused("SITE_ERROR", f"the site failed with HTTP {status}")


def refusal_for_wall(kind: str, notice: str) -> Refused:
    """What something that the page watcher saw means."""
    if kind == "sign-in":
        return Refused("AUTH_REQUIRED", "the site wants you to sign in")
    if kind == "challenge":
        return Refused("AUTH_REQUIRED", "the site shows a human check")
    if kind == "limit" or speaks_of_limit(notice):
        wait = seconds_to_reset(notice, datetime.now())
        return Refused("RATE_LIMITED", f"the site shows a usage limit: {notice!r}", wait)
    return Refused("SITE_ERROR", "the site shows an error" + f": {notice!r}" * bool(notice))
