"""Reversing what setup recorded, and the extension. The profile and the backups always stay."""

from collections.abc import Iterator
from pathlib import Path

from cdpchat.errors import InvalidRequest
from cdpchat.extension.installation import is_installed
from cdpchat.extension.places import Places
from cdpchat.settings.home import Home
from cdpchat.setup import extension, personal_data
from cdpchat.setup.clients import known_clients, program_of
from cdpchat.setup.config_file import ConfigFile, Entry
from cdpchat.setup.outcome import Outcome, State
from cdpchat.setup.record import Record, Registered, digest
from cdpchat.setup.shortcut import Shortcut


def undo_changes(home: Home, *, dry_run: bool) -> Iterator[Outcome]:
    """What fails stays in the record, for another try."""
    record = Record.load(home)
    for path in list(record.shortcuts):
        outcome = _remove_shortcut(Shortcut(Path(path)), dry_run)
        if not dry_run and outcome.state != "failed":
            record.shortcuts.remove(path)
            record.save(home)
        yield outcome
    for path, made in list(record.registered.items()):
        try:
            outcome = _revert(ConfigFile(known_clients()[made.client], Path(path)), made, dry_run)
        except InvalidRequest as error:
            outcome = Outcome(made.client, Path(path), "failed", notes=(error.message,))
        if not dry_run and outcome.state != "failed":
            del record.registered[path]
            record.save(home)
        yield outcome
    if is_installed(Places(home)):
        yield extension.take_back(home, dry_run=dry_run)
    if record.pii:
        outcome = personal_data.take_back(home, record.pii, dry_run=dry_run)
        if not dry_run and outcome.state != "failed":
            record.pii = None
            record.save(home)
        yield outcome


def _remove_shortcut(shortcut: Shortcut, dry_run: bool) -> Outcome:
    try:
        if not shortcut.is_ours():
            return Outcome("shortcut", shortcut.path, "unchanged")
        if not dry_run:
            shortcut.remove()
    except OSError as error:
        problem = f"{shortcut.path} cannot be removed: {error.strerror}. Delete it by hand."
        return Outcome("shortcut", shortcut.path, "failed", notes=(problem,))
    return Outcome("shortcut", shortcut.path, "removed")


def _revert(file: ConfigFile, made: Registered, dry_run: bool) -> Outcome:
    state: State = "restored" if made.had_entry else "removed"
    current = file.read()
    original = ConfigFile(file.client, Path(made.backup)).read() if made.backup else None
    backup_lost = made.backup is not None and original is None
    untouched = current is not None and digest(current) == made.digest
    if current and untouched and not backup_lost and (dry_run or file.put_back(current, original)):
        return Outcome(made.client, file.path, state)
    if made.had_entry and backup_lost:
        note = "Its entry was there before setup, and the backup is gone, so it was left as it is."
        return Outcome(made.client, file.path, "unchanged", notes=(note,))
    before = file.entry_in(original) if made.had_entry else None

    def reverted(entry: Entry | None) -> Entry | None:
        if entry is None or program_of(entry) != made.command:
            return entry  # It is someone else's by now.
        if before is None:
            return None
        return _with_values_from(before, entry, file.client.env_key, made.variables)

    edit = file.edit(reverted, dry_run=dry_run)
    return Outcome(made.client, file.path, state if edit.changes else "unchanged", edit.backup)


def _with_values_from(before: Entry, entry: Entry, env_key: str, variables: list[str]) -> Entry:
    def take(old: Entry, new: Entry, keys: list[str]) -> Entry:
        kept = {key: value for key, value in new.items() if key not in keys}
        return kept | {key: old[key] for key in keys if old.get(key) is not None}

    env = take(before.get(env_key) or {}, entry.get(env_key) or {}, variables)
    return take({**before, env_key: env or None}, entry, ["type", "command", "args", env_key])
