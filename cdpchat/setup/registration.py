"""Adding cdpchat to an MCP client, and taking it out again."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.setup import launch
from cdpchat.setup.clients import McpClient, known_clients, program_of
from cdpchat.setup.config_file import SERVER_NAME, ConfigFile, Edit, Entry
from cdpchat.setup.files import Encoding
from cdpchat.setup.outcome import Outcome, State

_ADDRESS_KEYS = {"url", "httpUrl", "serverUrl"}


def server_entry(client: McpClient, home: Home) -> Entry:
    command, *arguments = launch.command()
    entry: Entry = {"type": client.entry_type} if client.entry_type else {}
    if client.has_args:
        entry |= {"command": command, "args": [*arguments, "mcp"]}
    else:
        entry["command"] = [command, *arguments, "mcp"]
    if env := launch.settings_environment(home) | launch.desktop_environment():
        entry[client.env_key] = env
    return entry


def register(file: ConfigFile, home: Home, *, dry_run: bool = False) -> tuple[Outcome, Edit]:
    ours = server_entry(file.client, home)
    edit = file.edit(partial(_merge, file, ours), dry_run=dry_run)
    state: State = "added" if edit.old_entry is None else "updated" if edit.changes else "unchanged"
    notes = tuple(_cautions(edit, ours, file.client.env_key))
    return Outcome(file.client.name, file.path, state, edit.backup, notes), edit


def unregister(file: ConfigFile) -> Outcome:
    edit = file.edit(lambda _: None, dry_run=False)
    state: State = "removed" if edit.changes else "unchanged"
    return Outcome(file.client.name, file.path, state, edit.backup)


def unregister_this_copy() -> None:
    """For the uninstaller: an entry that starts this copy is about to lead nowhere."""

    def unless_ours(entry: Entry | None) -> Entry | None:
        return None if program_of(entry) == launch.command()[0] else entry

    for client in known_clients().values():
        with suppress(InvalidRequest):
            ConfigFile(client, client.config_file).edit(unless_ours, dry_run=False)


def _merge(file: ConfigFile, ours: Entry, theirs: Entry | None) -> Entry:
    theirs = theirs or {}
    if _ADDRESS_KEYS & theirs.keys():
        raise InvalidRequest(
            f"{file.path} was left alone: its {SERVER_NAME} entry connects to an address. Rename "
            f"that entry, or run `cdpchat unregister {file.client.name}` first."
        )
    merged = theirs | ours
    if (env := file.client.env_key) in ours:
        merged[env] = (theirs.get(env) or {}) | ours[env]
    return merged


def _cautions(edit: Edit, ours: Entry, env: str) -> Iterator[str]:
    theirs = edit.old_entry or {}
    for name in ("CDPCHAT_HOME", "CDPCHAT_CDP_URL"):
        if name in (theirs.get(env) or {}) and name not in ours.get(env, {}):
            yield f"The entry's own {name} was kept, so it may use another browser than yours."
    if theirs.get("disabled") is True or theirs.get("enabled") is False:
        yield "The entry is switched off. Switch it on in the client."
    if launch.url_may_hold_a_token():
        yield "CDPCHAT_CDP_URL may hold a token, so it was not written. Set cdp_url in config.toml."
    if edit.old and Encoding.of(edit.old).codec != "utf-8":
        yield "The file is not UTF-8, which clients expect. If it is ignored, save it as UTF-8."
