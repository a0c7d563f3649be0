"""The changes that setup offers, each recorded as it is made. One failure spoils no other."""

import os
from collections.abc import Callable, Iterator

from attrs import evolve

from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.setup.clients import McpClient, known_clients, program_of
from cdpchat.setup.config_file import ConfigFile, Edit
from cdpchat.setup.outcome import Outcome
from cdpchat.setup.record import Record, Registered, digest
from cdpchat.setup.registration import register, server_entry
from cdpchat.setup.shortcut import NAME, Shortcut, shortcuts

Agree = Callable[[str], bool]


def make_changes(home: Home, agree: Agree, *, dry_run: bool) -> Iterator[Outcome]:
    record = Record.load(home)
    plans = [_plan_shortcut(shortcut, home) for shortcut in shortcuts()]
    needed = [plan for plan in plans if plan.state in ("added", "updated")]
    wanted = bool(needed) and agree(f'Make a desktop shortcut, "{NAME}"?')
    for plan in plans:
        if plan not in needed or dry_run:
            yield plan
        else:
            yield _make_shortcut(plan, home, record) if wanted else evolve(plan, state="declined")
    for client in known_clients().values():
        if client.installed:
            try:
                yield _offer_client(client, home, record, agree, dry_run)
            except InvalidRequest as error:
                yield Outcome(client.name, client.config_file, "failed", notes=(error.message,))


def _plan_shortcut(shortcut: Shortcut, home: Home) -> Outcome:
    plan = Outcome("shortcut", shortcut.path, "added")
    try:
        if not os.path.lexists(shortcut.path):
            return plan
        if shortcut.is_ours():
            return evolve(plan, state="unchanged" if shortcut.is_current(home) else "updated")
        problem = f"{shortcut.path} is not ours, so it was left alone. Rename it, and try again."
    except OSError as error:
        problem = f"{shortcut.path} cannot be read: {error.strerror or error}."
    return evolve(plan, state="failed", notes=(problem,))


def _make_shortcut(plan: Outcome, home: Home, record: Record) -> Outcome:
    try:
        Shortcut(plan.path).write(home)
        record.shortcuts = sorted({*record.shortcuts, str(plan.path)})
        record.save(home)
        return plan
    except OSError as error:
        problem = f"{plan.path} cannot be written: {error.strerror or error}."
    except InvalidRequest as error:
        problem = error.message
    return evolve(plan, state="failed", notes=(problem,))


def _offer_client(
    client: McpClient, home: Home, record: Record, agree: Agree, dry_run: bool
) -> Outcome:
    file = ConfigFile(client, client.config_file)
    plan, _ = register(file, home, dry_run=True)
    if dry_run or plan.state == "unchanged":
        return plan
    verb = "Add cdpchat to" if plan.state == "added" else "Update cdpchat in"
    if not agree(f"{verb} {client.title}?"):
        return Outcome(client.name, file.path, "declined")
    outcome, edit = register(file, home)
    if edit.changes:
        earlier = record.registered.get(str(file.path))
        record.registered[str(file.path)] = _registered(client, home, edit, earlier)
        record.save(home)
    return outcome


def _registered(
    client: McpClient, home: Home, edit: Edit, earlier: Registered | None
) -> Registered:
    entry = server_entry(client, home)
    now = Registered(
        client=client.name,
        command=str(program_of(entry)),
        variables=list(entry.get(client.env_key, {})),
        had_entry=edit.old_entry is not None,
        backup=str(edit.backup) if edit.backup else None,
        digest=digest(edit.new),
    )
    if earlier is None or program_of(edit.old_entry) != earlier.command:
        return now
    # Our own entry was brought up to date. Undoing goes back to before the first one.
    return evolve(
        earlier,
        command=now.command,
        variables=sorted({*earlier.variables, *now.variables}),
        digest=now.digest if earlier.digest == digest(edit.old) else None,
    )
