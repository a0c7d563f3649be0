"""The checks that a prompt and its files pass before any backend sees them.

These functions do blocking I/O, so call them in a thread.
"""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, unquote, urlsplit

from cdpchat.errors import BlockedByPolicy, InvalidRequest
from cdpchat.outbound.exclusions import Exclusions
from cdpchat.outbound.explaining import explain_block
from cdpchat.outbound.files import MAX_TEXT_CHARS, FileAccess, Paths
from cdpchat.outbound.inspection import Inspection
from cdpchat.outbound.payload import Payload, Words
from cdpchat.outbound.report import Report
from cdpchat_policy import Policy
from cdpchat_policy import scan as find
from cdpchat_policy.redaction import Vault

_UNTYPEABLE = re.compile("[\0\ud800-\udfff]")


def scan(
    text: str,
    *,
    context_files: Paths = (),
    attachments: Paths = (),
    exclude: Sequence[str] = (),
    policy: Policy | None = None,
) -> Report:
    """Find what may not leave the machine, by the default policy unless one is given.

    The result is a list of findings that also has `allowed`, `redacted`, `characters`, `bytes` and
    `warnings`. Nothing is sent.
    """
    access = FileAccess(policy or Policy(), exclude=Exclusions.read(exclude))
    return Report(Inspection(text, context_files, attachments, access))


def inspect(
    prompt: str, context_files: Paths, attachments: Paths, access: FileAccess
) -> Inspection:
    """A dry run of `admit`. Files may be checked with no prompt."""
    _check_form(prompt, may_be_empty=bool(context_files or attachments))
    return Inspection(prompt, context_files, attachments, access)


def admit(
    prompt: str | Words, context_files: Paths, attachments: Paths, access: FileAccess, vault: Vault
) -> Payload:
    """What to send, if the policy lets it go."""
    _check_form(prompt.text if isinstance(prompt, Words) else prompt, may_be_empty=False)
    inspection = Inspection(prompt, context_files, attachments, access, vault)
    if blocking := inspection.blocking:
        message = explain_block(blocking, access.config_file)
        raise BlockedByPolicy(message, findings=[case.finding for case in blocking])
    return inspection.payload


def check_address(url: str, access: FileAccess) -> None:
    """An address that a caller gives reaches the site too. Its ids may look like personal data."""
    parts = urlsplit(url)
    words = unquote(
        "\n".join([parts.path, parts.fragment, *(v for _, v in parse_qsl(parts.query))])
    )
    for finding in find(words, access.policy):
        if finding.category == "secret" and access.policy.action(finding) != "allow":
            raise BlockedByPolicy(
                f"The policy does not let this address go: it holds {finding.rule} (secret). "
                "Copy the chat's address from the browser.",
                findings=[finding],
            )


def _check_form(prompt: str, *, may_be_empty: bool) -> None:
    if not isinstance(prompt, str) or len(prompt) > MAX_TEXT_CHARS:
        return  # The inspection refuses these.
    if not (may_be_empty or prompt.strip()):
        raise InvalidRequest("The prompt is empty. Give the text to ask.")
    if bad := _UNTYPEABLE.search(prompt):
        raise InvalidRequest(
            f"Character {bad.start() + 1} of the prompt (U+{ord(bad[0]):04X}) is not text. "
            "Check the encoding of what you pasted."
        )
