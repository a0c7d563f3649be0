"""What became of one thing that we were to make or remove."""

from pathlib import Path
from typing import Any, Literal

from attrs import frozen

State = Literal["added", "updated", "removed", "restored", "unchanged", "declined", "failed"]


@frozen
class Outcome:
    """In a dry run, `state` is what would happen."""

    name: str
    path: Path
    state: State
    backup: Path | None = None
    notes: tuple[str, ...] = ()

    def describe(self, *, dry_run: bool = False) -> str:
        if self.state == "failed":
            return f"{self.name}: FAILED. {' '.join(self.notes)}"
        would = "would be " if dry_run and self.state != "unchanged" else ""
        backup = [f"Backup: {self.backup}"] if self.backup else []
        return "\n  ".join(
            [f"{self.name}: {would}{self.state} ({self.path})", *backup, *self.notes]
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "path": str(self.path),
            "state": self.state,
            "backup": str(self.backup) if self.backup else None,
            "notes": list(self.notes),
        }
