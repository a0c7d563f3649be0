"""Scanning a prompt with its files, and making of them what may be sent."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from attrs import evolve

from cdpchat.errors import BlockedByPolicy, ChatError, InvalidRequest
from cdpchat.outbound.explaining import Case
from cdpchat.outbound.files import MAX_TEXT_CHARS, FileAccess, Paths
from cdpchat.outbound.parts import Attachment, Part, Parts
from cdpchat.outbound.payload import ContextFile, Payload, Words
from cdpchat.store.records import digest
from cdpchat_drivers.events import Notice, warning
from cdpchat_policy import Finding, masked, scan
from cdpchat_policy.decoding import printable_runs, unify_line_ends
from cdpchat_policy.denylist import denied_in_diff
from cdpchat_policy.redaction import Vault

MAX_REDACTION_PASSES = 8
LISTED_SKIPS = 50
LISTED_PLACES = 5


class Inspection:
    """The scan of one request: its `cases`, those that are `blocking`, and its `payload`."""

    def __init__(
        self,
        prompt: str | Words,
        context_files: Paths,
        attachments: Paths,
        access: FileAccess,
        vault: Vault | None = None,
    ) -> None:
        self._words = words = prompt if isinstance(prompt, Words) else Words(prompt)
        _check_size(words.text)
        self._policy = access.policy
        self._vault = Vault() if vault is None else vault
        self.cases: list[Case] = []
        self._found: dict[str, list[Finding]] = {}
        with _failing_closed():
            self._parts = parts = Parts(access, len(words.text) + len(words.closing))
            try:
                parts.add_context(context_files)
                parts.add_attachments(attachments)
            except InvalidRequest as error:
                # It names a path, which the user's own rules may match.
                raise InvalidRequest(masked(error.message, self._policy)) from None
            self._inspect_text(words.text, None)
            self._inspect_text(words.closing, "the schema")
            for name, refusal in parts.refused:
                self._refuse(name, refusal.rule, refusal.setting)
            for part in parts.read:
                self._inspect_part(part)

    @property
    def blocking(self) -> list[Case]:
        return [case for case in self.cases if case.action == "block"]

    @property
    def files(self) -> list[tuple[str, int]]:
        """The name and size in bytes of each file that was read."""
        return [(masked(part.name, self._policy), part.size) for part in self._parts.read]

    @property
    def warnings(self) -> list[Notice]:
        warnings = []
        if redacted := sum(case.action == "redact" for case in self.cases):
            warnings.append(warning("REDACTED", f"Values replaced by placeholders: {redacted}."))
        parts = self._parts.read
        if opaque := [masked(_unread_of(part), self._policy) for part in parts if part.unread]:
            message = f"What these show could not be scanned: {', '.join(opaque)}."
            warnings.append(warning("FILE_NOT_SCANNED", message))
        warnings += encoding_warnings(
            [
                (masked(p.name, self._policy), p.assumed_encoding)
                for p in parts
                if p.assumed_encoding
            ]
        )
        if skipped := self._parts.skipped:
            listed = ", ".join(f"{masked(name)} ({rule})" for name, rule in skipped[:LISTED_SKIPS])
            more = f", and {len(skipped) - LISTED_SKIPS} more" * (len(skipped) > LISTED_SKIPS)
            warnings.append(warning("FILES_SKIPPED", f"Left out: {listed}{more}."))
        return warnings

    def _digest(self) -> str:
        """Of what the caller gave. Placeholders differ from one process to the next."""
        parts = [
            digest(part.name, part.upload.data, "")
            if part.upload
            else digest(part.name, part.text or "")
            for part in self._parts.read
        ]
        return digest(self._words.text + self._words.closing, *parts)

    def _inspect_part(self, part: Part) -> None:
        self._inspect_text(part.name, part.name)
        if part.text is not None:
            self._inspect_text(part.text, part.name)
            return
        before = len(self.cases)
        for section, text in part.document.sections if part.document else ():
            self._inspect_text(text, part.name, section)
        if part.unread and self._policy.unscannable == "block":
            self._refuse(part.name, "unscannable-file", 'policy.unscannable = "warn"')
        elif part.upload and self._policy.secret != "allow":
            # Metadata and unpacked text can be read, but nothing can be cut out of such a file.
            found = scan(printable_runs(part.upload.data), self._policy)
            known = {case.finding.rule for case in self.cases[before:]}
            for rule in dict.fromkeys(f.rule for f in found if f.category == "secret"):
                if rule not in known:
                    self._refuse(part.name, rule, "policy.allow_values", category="secret")

    def _inspect_text(self, text: str, file: str | None, section: str | None = None) -> None:
        findings = self._found[text] = scan(text, self._policy, file)
        if changes := denied_in_diff(text, self._policy):
            denied = [change.path for change in changes]
            self._found[text] = findings + [change.lines for change in changes]
            findings = sorted(findings + denied, key=lambda finding: finding.start)
        if not findings:
            return
        name, section = (label and masked(label, self._policy) for label in (file, section))
        for finding in findings:
            action, setting = self._policy.action(finding), finding.setting
            if section is not None and action != "allow" and finding.category != "file":
                action = "block"
                setting = f'policy.allow_values, or policy.{finding.category} = "allow"'
            placed = evolve(finding, file=name, setting=setting)
            self.cases.append(Case(placed, action, text, findings, section))

    def _refuse(self, name: str, rule: str, setting: str, category: str = "file") -> None:
        finding = Finding(rule, category, 0, 0, file=masked(name, self._policy), setting=setting)
        self.cases.append(Case(finding, "block", section=None if category == "file" else ""))

    @cached_property
    def payload(self) -> Payload:
        with _failing_closed():
            parts = self._parts.read
            context = [
                ContextFile(self._clean(part.name), self._clean(part.text or ""))
                for part in parts
                if not part.upload
            ]
            prompt = unify_line_ends(self._clean(self._words.text))  # No box can hold a CR.
            return Payload(
                prompt,
                context,
                [self._clean_upload(part, part.upload) for part in parts if part.upload],
                self.warnings,
                self._digest(),
                self._piped_from(prompt),
                self._clean(self._words.closing),
            )

    def _piped_from(self, prompt: str) -> int | None:
        """Where piped input begins once placeholders are in, unless one spans that place."""
        if self._words.piped_from is None:
            return None
        lead = self._words.text[: self._words.piped_from]
        self._found.setdefault(lead, scan(lead, self._policy))
        lead = unify_line_ends(self._clean(lead))
        return len(lead) if prompt.startswith(lead) else None

    def _clean_upload(self, part: Part, upload: Attachment) -> Attachment:
        text = None if part.text is None else self._clean(part.text)
        data = upload.data if text is None or text == part.text else text.encode()
        return Attachment(self._clean(part.name), upload.media_type, data)

    def _clean(self, text: str) -> str:
        """Taking one value out can lay another bare, so this goes on until nothing is found."""
        findings = self._found[text]
        for _ in range(MAX_REDACTION_PASSES):
            findings = [
                f for f in findings if f.start < f.end and self._policy.action(f) != "allow"
            ]
            if not findings:
                return text
            text = self._vault.redact(text, findings)
            findings = scan(text, self._policy)
        raise BlockedByPolicy(
            f"Rule {findings[0].rule} still matches after redaction. If it is your own, make sure "
            "that it does not match a placeholder."
        )


def encoding_warnings(guesses: Sequence[tuple[str, str]]) -> list[Notice]:
    """For texts that may be garbled, each given by its name and the encoding assumed."""
    listed = ", ".join(f"{name} as {encoding}" for name, encoding in guesses[:LISTED_SKIPS])
    more = f", and {len(guesses) - LISTED_SKIPS} more" * (len(guesses) > LISTED_SKIPS)
    message = (
        f"Not valid Unicode, so some letters may be wrong: we read {listed}{more}. "
        "Save it as UTF-8, or name its encoding with --encoding."
    )
    return [warning("ENCODING_ASSUMED", message)] if guesses else []


def _unread_of(part: Part) -> str:
    places = part.unread
    more = f" and {len(places) - LISTED_PLACES} more" * (len(places) > LISTED_PLACES)
    return f"{part.name} ({', '.join(places[:LISTED_PLACES])}{more})" if all(places) else part.name


def _check_size(prompt: str) -> None:
    if not isinstance(prompt, str):
        raise InvalidRequest(f"The prompt must be a string, not {type(prompt).__name__}.")
    if len(prompt) > MAX_TEXT_CHARS:
        raise InvalidRequest(
            f"The prompt has {len(prompt):,} characters; the limit is {MAX_TEXT_CHARS:,}."
        )


@contextmanager
def _failing_closed() -> Iterator[None]:
    try:
        yield
    except ChatError:
        raise
    except Exception as error:
        # With no cause, whose message could quote the text.
        raise BlockedByPolicy(
            f"The scanner failed with {type(error).__name__}, so nothing can go. Please report it."
        ) from None
