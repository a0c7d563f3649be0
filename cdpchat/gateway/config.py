"""`mcp-config.json`: what a bridge runs, where it connects, and what it may reach."""

import json
import os
import re
import socket
from pathlib import Path
from typing import Any, NoReturn

from attrs import field, frozen

from cdpchat._values import TOO_DEEP
from cdpchat.errors import InvalidRequest
from cdpchat.settings.sites import is_web_address
from cdpchat.settings.tables import check_values, read_text, unknown_key
from cdpchat.setup import json_text
from cdpchat_policy import quoted

FILE_NAME = "mcp-config.json"
DEFAULT_GATEWAY = "ws://localhost:8768"

_KEYS = ("$schema", "gatewayUrl", "bridgeId", "clientName", "workspaceId", "scope", "mcpServers")
_SERVER_KEYS = ("command", "args", "env", "cwd", "type", "disabled")


@frozen
class ServerConfig:
    command: str
    args: list[str] = field(repr=False)
    env: dict[str, str] = field(repr=False)
    cwd: Path


@frozen(kw_only=True)
class BridgeConfig:
    path: Path
    gateway_url: str
    bridge_id: str
    client_name: str
    workspace_id: str
    scope: list[Path]
    servers: dict[str, ServerConfig]


def load_bridge_config(
    path: Path, project: Path | None = None, gateway_url: str = DEFAULT_GATEWAY
) -> BridgeConfig:
    """The `project` is by default the file's folder. Relative paths start there."""
    path = path.absolute()
    if not os.path.lexists(path):
        raise InvalidRequest(f"There is no {path}. `cdpchat start --bridge --init` writes one.")
    try:
        content = json_text.parse(read_text(path))
    except RecursionError:
        raise InvalidRequest(f"{path} {TOO_DEEP}.") from None
    except ValueError as error:
        raise InvalidRequest(f"{path} is not valid JSON: {error}.") from None
    check_values(content, path)
    top = _Table(content, path, "", _KEYS)
    project = (project or path.parent).resolve()
    scope = [top.folder(name, project, "scope") for name in top.texts("scope", ["."])]
    if not scope:
        top.fail("scope", "needs at least one folder")
    if "scope" not in top.values and Path.home().resolve().is_relative_to(project):
        top.fail("scope", "is missing, and the whole home folder is too wide to assume")
    url = top.text("gatewayUrl", gateway_url)
    if not is_web_address(url, ("ws", "wss")):
        top.fail("gatewayUrl", f"must be a WebSocket address, such as {DEFAULT_GATEWAY}")
    listed = top.table("mcpServers")
    tables = {name: listed.table(name, _SERVER_KEYS) for name in listed.values}
    servers = {
        n: _server(t, project, scope[0]) for n, t in tables.items() if not t.flag("disabled")
    }
    if not servers:
        top.fail("mcpServers", "needs at least one server")
    return BridgeConfig(
        path=path,
        gateway_url=url,
        bridge_id=top.text("bridgeId", socket.gethostname()),
        client_name=top.text("clientName", "cdpchat"),
        workspace_id=top.text("workspaceId", project.name),
        scope=scope,
        servers=servers,
    )


def write_first_config(path: Path) -> None:
    files = {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", "."]}
    try:
        with path.open("x", encoding="utf-8") as file:
            print(json.dumps({"mcpServers": {"files": files}}, indent=2), file=file)
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be written: {error.strerror}.") from error


def _server(table: "_Table", project: Path, first_root: Path) -> ServerConfig:
    if table.text("type", "stdio").lower() != "stdio":
        table.fail("type", 'must be "stdio"')
    env = table.table("env")
    for key, value in env.values.items():
        if not isinstance(value, str) or "=" in key or "\0" in key + value:
            env.fail(key, "must be text in quotes")
    if isinstance(table.values.get("args"), str):
        table.fail("args", 'must be a list, as in ["first", "second"]')
    cwd = table.folder(table.text("cwd", str(first_root)), project, "cwd")
    command = os.path.expanduser(table.text("command", ""))  # noqa: PTH111
    if len(Path(command).parts) > 1 or command.startswith("./"):
        command = str(project / command)
    return ServerConfig(command, table.texts("args", []), env.values, cwd)


class _Table:
    def __init__(self, value: object, file: Path, at: str, keys: tuple[str, ...] = ()) -> None:
        self._file, self._at = file, at
        if not isinstance(value, dict):
            self.fail("", "must be an object, in { }")
        self.values: dict[str, Any] = value
        for key in value.keys() - set(keys) if keys else ():
            self.fail(key, unknown_key(key, keys))

    def fail(self, key: str, problem: str) -> NoReturn:
        place = f"{self._at}.{key}".strip(".") or "its content"
        raise InvalidRequest(f"{self._file}: {place} {problem}.")

    def table(self, key: str, keys: tuple[str, ...] = ()) -> "_Table":
        return _Table(self.values.get(key, {}), self._file, f"{self._at}.{key}", keys)

    def text(self, key: str, default: str) -> str:
        value = self.values.get(key, default)
        if not (isinstance(value, str) and re.fullmatch(r"[^\0-\x1f]+", value.strip())):
            self.fail(key, "must be one line of text in quotes, and not empty")
        return value.strip()

    def texts(self, key: str, default: list[str]) -> list[str]:
        value = self.values.get(key, default)
        items = [value] if isinstance(value, str) else value
        if not (
            isinstance(items, list) and all(isinstance(i, str) and "\0" not in i for i in items)
        ):
            self.fail(key, "must be a list of texts in quotes")
        return items

    def flag(self, key: str) -> bool:
        if not isinstance(value := self.values.get(key, False), bool):
            self.fail(key, "must be true or false")
        return value

    def folder(self, name: str, project: Path, key: str) -> Path:
        path = Path(os.path.realpath(project / os.path.expanduser(name)))  # noqa: PTH111
        if not (name.strip() and path.is_dir()):
            self.fail(key, f"names {quoted(name)}, which is no folder")
        return path
