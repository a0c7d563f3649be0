"""The names that docs/public-surface.md promises are those that exist, and old data opens."""

import inspect
import re
import sqlite3
import typing
from contextlib import closing
from pathlib import Path

import attrs
import pytest

import cdpchat
import cdpchat.cdp
import cdpchat.testing
from cdpchat.chat.options import TurnOptions
from cdpchat.settings.config import Config
from cdpchat.store.database import StoreError
from cdpchat.store.store import Store
from cdpchat_drivers.events import WarningCode
from cdpchat_drivers.site import Site

PAGE = Path(__file__).parents[1] / "docs/public-surface.md"


def modules():
    for module in (cdpchat, cdpchat.aio, cdpchat.cdp, cdpchat.sync, cdpchat.testing):
        prefix = module.__name__.removeprefix("cdpchat").lstrip(".")
        yield from (f"{prefix}.{n}".lstrip(".") for n in module.__all__ if hasattr(module, n))


def calls():
    methods = {
        f"{owner.__name__}.{name}": method
        for owner in (cdpchat.Client, cdpchat.Turn, cdpchat.testing.Script)
        for name, method in inspect.getmembers(owner, inspect.isfunction)
        if not name.startswith("_")
    }
    functions = {"connect": cdpchat.connect, "scan": cdpchat.scan}
    functions["testing.connect"] = cdpchat.testing.connect
    yield from (f"Turn.{name}" for name, v in vars(cdpchat.Turn).items() if isinstance(v, property))
    for name, function in (methods | functions).items():
        yield name
        yield from (f"{name}({p})" for p in inspect.signature(function).parameters if p != "self")
    yield from (f"{name}=" for name in TurnOptions.__annotations__)
    for record in (
        cdpchat.Answer,
        cdpchat.Conversation,
        cdpchat.Message,
        cdpchat.RecentChat,
        cdpchat.Source,
        cdpchat.File,
        cdpchat.Image,
        cdpchat.Model,
        cdpchat.Finding,
        cdpchat.Provider,
        cdpchat.Session,
    ):
        yield from (f"{record.__name__}.{field.name}" for field in attrs.fields(record))
    errors = [StoreError, *(getattr(cdpchat, name) for name in cdpchat.__all__)]
    yield from (each.code for each in errors if isinstance(getattr(each, "code", None), str))


def commands():
    from cdpchat.cli.app import build_app

    top = build_app()
    return commands_under(top, "", top.default_parameter)


def commands_under(app, prefix, defaults):
    for name in set(app) - {"--help", "-h", "--version"}:
        yield prefix + name
        command = app[name]
        arguments = ()
        if command.default_command:
            arguments = command.assemble_argument_collection(default_parameter=defaults)
        flags = (flag for each in arguments if each.show for flag in each.names if flag[0] == "-")
        yield from (f"{prefix}{name} {flag}" for flag in flags)
        yield from commands_under(command, f"{prefix}{name} ", defaults)


def tools():
    from cdpchat.mcp.schemas import TOOLS

    for name, tool in TOOLS.items():
        yield from [name, *(f"{name}({argument})" for argument in tool.input_schema["properties"])]


def routes():
    from cdpchat.api.service import _routes
    from cdpchat.gateway.service import _client_routes

    yield from (f"serve {route.path}" for route in _routes(None, object()))
    yield from (f"gateway {route.path}" for route in _client_routes(None, object()).routes)


def keys(record, prefix=""):
    for name, kind in typing.get_type_hints(record).items():
        inner = [each for each in (kind, *typing.get_args(kind)) if attrs.has(each)]
        yield from keys(inner[0], f"{prefix}{name}.") if inner else [prefix + name]


def bridge_keys():
    from cdpchat.gateway.config import _KEYS, _SERVER_KEYS

    return [*_KEYS, *(f"mcpServers.{key}" for key in _SERVER_KEYS)]


SURFACE = {
    "Python names": lambda: set(modules()),
    "Python calls, options, fields and codes": lambda: set(calls()),
    "Commands": lambda: set(commands()),
    "MCP tools": lambda: set(tools()),
    "Routes": lambda: set(routes()),
    "Keys of config.toml": lambda: set(keys(Config)),
    "Keys of a site file": lambda: set(keys(Site)) - {"name"},
    "Keys of mcp-config.json": lambda: set(bridge_keys()),
}


@pytest.mark.parametrize("title", SURFACE)
def test_the_page_names_what_exists(title):
    section = PAGE.read_text("utf-8").split(f"## {title}\n")[1].split("\n## ")[0]
    assert set(re.findall(r"`([^`]+)`", section)) == SURFACE[title]()


def test_the_manual_explains_every_warning():
    section = PAGE.with_name("results.md").read_text("utf-8").split("## Warnings")[1].split("##")[0]
    assert set(re.findall(r"`([A-Z_]+)`", section)) == set(typing.get_args(WarningCode))


@pytest.mark.parametrize("dump", sorted(Path(__file__).with_name("stored").glob("store-*.sql")))
def test_a_released_store_opens(dump, tmp_path):
    with closing(sqlite3.connect(tmp_path / "store")) as database:
        database.executescript(dump.read_text("utf-8"))
    with closing(Store(tmp_path / "store", tmp_path)) as store:
        (session,) = store.sessions()
        turn = store.turn(session.last_turn_id)
    assert (session.name, turn.state, turn.sent) == ("notes", "complete", "yes")
    assert session.conversation.url == turn.place.url
    assert "/c/" in turn.place.url
