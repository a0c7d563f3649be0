"""Every failure that a caller can meet.

ChatError
├── the request:  InvalidRequest, BlockedByPolicy, NotFound
├── the browser:  CdpUnavailable, TabBusy
├── the user:     AuthRequired, InputRequired, RateLimited
├── the site:     ModelUnavailable, AttachmentFailed, SiteError (UnusableAnswer), SiteChanged
└── the caller:   PromptTimeout, TurnCancelled
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from attrs import asdict

if TYPE_CHECKING:
    from cdpchat_policy import Finding

Sent = Literal["yes", "no", "unknown"]


class ChatError(Exception):
    """A turn failed. `message` says what to do next, and `sent` whether the site got the prompt."""

    code: ClassVar[str] = "INTERNAL_ERROR"

    def __init__(
        self,
        message: str,
        *,
        sent: Sent = "no",
        partial_text: str | None = None,
        conversation_url: str | None = None,
        retry_after_s: float | None = None,
        findings: "Sequence[Finding]" = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.sent = sent
        self.partial_text = partial_text
        self.conversation_url = conversation_url
        self.retry_after_s = retry_after_s
        self.findings = list(findings)
        self.turn_id: str | None = None  # Set once a turn's prompt may have been sent.

    def to_json(self) -> dict[str, Any]:
        """The form that `--json` and the MCP tools give."""
        known = {
            "code": self.code,
            "message": self.message,
            "sent": self.sent,
            "partial_text": self.partial_text,
            "conversation_url": self.conversation_url,
            "turn_id": self.turn_id,
            "retry_after_s": self.retry_after_s,
            "findings": [asdict(finding) for finding in self.findings] or None,
        }
        return {"error": {key: value for key, value in known.items() if value is not None}}


class InvalidRequest(ChatError):
    """An argument, a setting or a site file is wrong, or the site cannot take this prompt."""

    code = "INVALID_REQUEST"


class BlockedByPolicy(ChatError):
    """The prompt holds something that may not leave the machine; see `findings`."""

    code = "BLOCKED_BY_POLICY"


class NotFound(ChatError):
    """No such turn, or the session's conversation is gone."""

    code = "NOT_FOUND"


class CdpUnavailable(ChatError):
    """Chrome could not be found, started or reached, or the tab went away."""

    code = "CDP_UNAVAILABLE"


class TabBusy(ChatError):
    """Other turns keep the provider's tab occupied."""

    code = "TAB_BUSY"


class AuthRequired(ChatError):
    """The site wants the user to sign in or to pass a human check."""

    code = "AUTH_REQUIRED"


class InputRequired(ChatError):
    """The page waits for the user, for example behind a dialog."""

    code = "INPUT_REQUIRED"


class RateLimited(ChatError):
    """The account has reached a limit; see `retry_after_s`."""

    code = "RATE_LIMITED"


class ModelUnavailable(ChatError):
    """The account cannot use the chosen model or mode."""

    code = "MODEL_UNAVAILABLE"


class AttachmentFailed(ChatError):
    """The site did not accept a file."""

    code = "ATTACHMENT_FAILED"


class SiteError(ChatError):
    """The site reported a failure, or could not be loaded."""

    code = "SITE_ERROR"


class UnusableAnswer(SiteError):
    """The site answered, but not in the form that was asked for; see `partial_text`."""

    code = "UNUSABLE_ANSWER"


class SiteChanged(ChatError):
    """The site does not look or act as its description says."""

    code = "SITE_CHANGED"


class PromptTimeout(ChatError):
    """The deadline passed and the generation was stopped; see `partial_text`."""

    code = "PROMPT_TIMEOUT"


class TurnCancelled(ChatError):
    """The turn was stopped before the site was known to have the prompt."""

    code = "CANCELLED"
