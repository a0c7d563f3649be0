"""The one gate that every prompt passes before a backend sees it."""

import re
from typing import Any

import trio
from attrs import asdict, frozen

from cdpchat.errors import BlockedByPolicy, InvalidRequest
from cdpchat_policy import Finding, Policy, scan
from cdpchat_policy.decoding import unify_line_ends

MAX_PROMPT_CHARS = 4_000_000
_INLINE_SCAN_CHARS = 16_000  # Shorter prompts scan faster than a thread starts.
_UNTYPEABLE = re.compile("[\0\ud800-\udfff]")


@frozen
class Preview:
    """What the gate would do with a prompt."""

    allowed: bool
    characters: int
    findings: list[Finding]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


async def preview(prompt: str, policy: Policy) -> Preview:
    _check_form(prompt)
    if len(prompt) <= _INLINE_SCAN_CHARS:
        findings = scan(prompt)
    else:
        findings = await trio.to_thread.run_sync(scan, prompt, abandon_on_cancel=True)
    return Preview(policy.secret == "allow" or not findings, len(prompt), findings)


async def admit(prompt: str, policy: Policy) -> str:
    """The text to send, if the policy lets it go."""
    verdict = await preview(prompt, policy)
    if not verdict.allowed:
        rules = ", ".join(sorted({finding.rule for finding in verdict.findings}))
        raise BlockedByPolicy(
            f"The prompt holds a secret ({rules}). Take it out and ask again.",
            findings=verdict.findings,
        )
    # No message box can hold a carriage return.
    return unify_line_ends(prompt)


def _check_form(prompt: str) -> None:
    if not isinstance(prompt, str):
        raise InvalidRequest(f"The prompt must be a string, not {type(prompt).__name__}.")
    if len(prompt) > MAX_PROMPT_CHARS:
        raise InvalidRequest(
            f"The prompt has {len(prompt):,} characters; the limit is {MAX_PROMPT_CHARS:,}."
        )
    if not prompt.strip():
        raise InvalidRequest("The prompt is empty. Give the text to ask.")
    if bad := _UNTYPEABLE.search(prompt):
        raise InvalidRequest(
            f"Character {bad.start() + 1} of the prompt (U+{ord(bad[0]):04X}) is not text. "
            "Check the encoding of what you pasted."
        )
