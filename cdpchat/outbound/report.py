"""What `scan` and `check` tell of a request."""

from typing import Any

from attrs import asdict

from cdpchat.outbound.inspection import Inspection
from cdpchat_drivers.events import Notice
from cdpchat_policy import Finding


class Report(list[Finding]):
    """All the findings in a prompt and its files, and what would become of them."""

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(case.finding for case in inspection.cases)
        self._inspection = inspection

    @property
    def allowed(self) -> bool:
        return not self._inspection.blocking

    @property
    def redacted(self) -> str:
        """The text, context files included, with a placeholder for all that may not go as it is."""
        return self._inspection.payload.text

    @property
    def characters(self) -> int:
        return len(self.redacted)

    @property
    def bytes(self) -> int:
        """The text as UTF-8, and the attachments."""
        return self._inspection.payload.size

    @property
    def warnings(self) -> list[Notice]:
        return self._inspection.warnings

    def to_json(self) -> dict[str, Any]:
        """The form that `check --json` and `preview_payload` give."""
        return {
            "allowed": self.allowed,
            "characters": self.characters,
            "bytes": self.bytes,
            "redacted": self.redacted,
            "files": [{"name": name, "bytes": size} for name, size in self._inspection.files],
            "findings": [asdict(finding) for finding in self],
            "warnings": [asdict(notice) for notice in self.warnings],
        }
