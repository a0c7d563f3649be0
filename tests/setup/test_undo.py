"""Undoing reverses what setup made, and only that."""

import json

import pytest

from cdpchat.setup import launch
from cdpchat.setup.changes import make_changes
from cdpchat.setup.registration import register, unregister_this_copy
from cdpchat.setup.shortcut import shortcuts
from cdpchat.setup.undo import undo_changes

from .support import backups, snapshot


def set_up(home):
    return {o.name: o.state for o in make_changes(home, lambda _: True, dry_run=False)}


def undo(home, dry_run=False):
    return {o.name: o.state for o in undo_changes(home, dry_run=dry_run)}


def test_everything_is_as_it_was(user, config, ours, monkeypatch):
    config("cursor")
    config("codex", 'model = "x"')
    config("vscode", '{"servers": {"cdpchat": {"command": "mine"}}}')
    register(config("gemini"), ours)
    before = snapshot(user)
    set_up(ours)
    made = snapshot(user)
    assert set(set_up(ours).values()) == {"unchanged"}
    wanted = {"shortcut": "removed", "cursor": "removed", "codex": "removed", "vscode": "restored"}
    assert (undo(ours, dry_run=True), snapshot(user)) == (wanted, made)
    assert undo(ours) == wanted
    assert {p: data for p, data in snapshot(user).items() if p.suffix != ".bak"} == before
    assert undo(ours) == {}


def test_a_second_setup_is_undone_with_the_first(config, ours, monkeypatch):
    file = config("cursor", "{ }")
    set_up(ours)
    monkeypatch.setenv("CDPCHAT_CHROME", "another")
    assert set_up(ours) == {"shortcut": "updated", "cursor": "updated"}
    undo(ours)
    assert file.read() == b"{ }"


@pytest.mark.parametrize("earlier", [{}, {"cdpchat": {"command": "old", "env": {"KEY": "hush"}}}])
def test_later_edits_are_kept(config, ours, earlier):
    file = config("cursor", json.dumps({"mcpServers": earlier}))
    set_up(ours)
    assert b"hush" not in b"".join(snapshot(ours.data_dir).values())
    edited = json.loads(file.read())
    edited["mcpServers"]["new"] = {"command": "x"}
    file.path.write_text(json.dumps(edited))
    undo(ours)
    assert json.loads(file.read()) == {"mcpServers": {**earlier, "new": {"command": "x"}}}


def test_an_entry_that_the_user_has_replaced_is_kept(config, ours):
    file = config("cursor")
    set_up(ours)
    file.path.write_bytes(mine := b'{"mcpServers": {"cdpchat": {"command": "mine"}}}')
    assert (undo(ours)["cursor"], file.read()) == ("unchanged", mine)


def test_a_lost_backup_loses_no_file(config, ours):
    file = config("cursor", '{"a": 1}')
    set_up(ours)
    backups(file)[0].unlink()
    undo(ours)
    assert json.loads(file.read()) == {"a": 1, "mcpServers": {}}


def test_what_fails_can_be_tried_again(config, ours):
    file = config("cursor", "{}")
    set_up(ours)
    good = file.read()
    file.path.write_bytes(good + b"oops")
    assert undo(ours) == {"shortcut": "removed", "cursor": "failed"}
    file.path.write_bytes(good)
    assert (undo(ours), file.read()) == ({"cursor": "removed"}, b"{}")


def test_another_file_with_the_shortcuts_name_is_kept(ours):
    path = shortcuts()[0].path
    path.write_text("Mine")
    assert next(make_changes(ours, lambda _: True, dry_run=False)).state == "failed"
    undo(ours)
    assert path.read_text() == "Mine"


def test_uninstalling_takes_out_only_entries_that_start_this_copy(config, ours):
    register(this := config("cursor"), ours)
    other = config("gemini", '{"mcpServers": {"cdpchat": {"command": "other"}}}')
    unregister_this_copy()
    assert [file.entry_in(file.read()) for file in (this, other)] == [None, {"command": "other"}]


@pytest.mark.parametrize(
    "earlier", [{}, {"cdpchat": {"command": ["old", "mcp"], "environment": {"KEY": "hush"}}}]
)
def test_opencode_has_its_own_form_of_entry(config, ours, earlier):
    folder = config("opencode", "{}").path.parent
    (folder / "opencode.jsonc").write_text(f'{{ // Mine.\n "mcp": {json.dumps(earlier)},\n}}')
    file = config("opencode")
    assert set_up(ours)["opencode"] == ("updated" if earlier else "added")
    entry = file.entry_in(file.read())
    assert (set(entry), entry["type"]) == ({"type", "command", "environment"}, "local")
    assert entry["command"] == [*launch.command(), "mcp"]
    assert {"CDPCHAT_HOME", *(["KEY"] if earlier else [])} <= entry["environment"].keys()
    file.path.write_bytes(file.read() + b"// Later.")
    undo(ours)
    assert file.entry_in(file.read()) == earlier.get("cdpchat")
    assert b"// Mine." in file.read() and b"// Later." in file.read()
    register(file, ours)
    unregister_this_copy()
    assert (file.entry_in(file.read()), (folder / "opencode.json").read_text()) == (None, "{}")
