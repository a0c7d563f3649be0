"""The scope, the screening of results, and the configuration."""

import base64
import json
from pathlib import Path

import pytest

from cdpchat import BlockedByPolicy, InvalidRequest, Policy
from cdpchat.gateway.config import load_bridge_config
from cdpchat.gateway.scope import Scope
from cdpchat.gateway.screening import Screen
from tests.frontends.support import posix_only

KEY = "ghp_" + "a1B2" * 9
SERVERS = {"mcpServers": {"a": {"command": "x", "args": ["é"]}}}


@pytest.fixture
def check(tmp_path):
    root = tmp_path / "app"
    for folder in ("app/a/b", "app/.ssh", "app-other"):
        (tmp_path / folder).mkdir(parents=True)
    (root / "out").symlink_to(tmp_path / "app-other")
    (root / "deep").symlink_to(root / "a/b")
    (root / "cafe\u0301").symlink_to(tmp_path / "app-other")
    (root / "plain.txt").symlink_to(root / ".env")

    def check(arguments):
        given = json.loads(json.dumps(arguments).replace("ROOT", str(root)))
        Scope([root], Policy(), (), []).check(given, root)

    return check


@posix_only
@pytest.mark.parametrize(
    "arguments",
    [
        *({"path": path} for path in ["..", "ROOT-other", "out/new", "deep/../..", "~", "a\0"]),
        *({"path": path} for path in ["$HOME/x", " '../x' ", "..\\x", "caf\u00e9/x", "plain.txt"]),
        *({"uri": uri} for uri in ["file:///etc", "FILE://ROOT/%2e%2e/x", "file://host/ROOT"]),
        {"paths": ["a", "/etc/hosts"]},
        {"edits": [{"destination_file": "/nowhere/x"}]},
        {"source": ".ssh", "destination": "keys"},
        {"anything": "/etc/hosts"},
        {"anything": "out/x"},
        {"anything": "x/../" * 1000 + "../y"},
        {"path": "/etc/x\n/../hosts"},
        {"uri": "file:///etc/\nhosts"},
        {"pattern": "../**"},
        {"files": {"../x": "text"}},
    ],
)
def test_an_escape_is_refused(check, arguments):
    with pytest.raises(BlockedByPolicy):
        check(arguments)


@posix_only
@pytest.mark.parametrize(
    "arguments",
    [
        {"path": "a/../a/new.txt", "content": "../up\n/etc/hosts"},
        {"path": "ROOT"},
        {"uri": "file://ROOT/a%20b"},
        {"route": "/api/users", "url": "https://a.example/../b", "pattern": "**/*.py"},
        {"oldText": "../lib", "query": "a / b " * 1000, "n": 5, "empty": ""},
    ],
)
def test_ordinary_arguments_pass(check, arguments):
    assert check(arguments) is None


@pytest.mark.parametrize(
    "result",
    [
        {"content": [{"type": "text", "text": KEY}]},
        {"structuredContent": {"db": {"password": "tr0ub4dor-and-3"}}},
        {"structuredContent": {KEY: 1}},
        {"contents": [{"uri": "a:b", "blob": base64.b64encode(KEY.encode("utf-16")).decode()}]},
    ],
)
def test_a_secret_is_found_in_any_part_of_a_result(result):
    with pytest.raises(BlockedByPolicy):
        Screen(Policy()).clean(result)
    redacted = Screen(Policy(secret="redact")).clean(result)
    assert redacted != result
    assert Screen(Policy()).clean(redacted) == redacted


def test_a_clean_result_is_not_touched():
    result = {"content": [{"type": "text", "text": "a\r\nb"}], "n": 5, "ok": True, "none": None}
    assert Screen(Policy(secret="redact")).clean(result) == result


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_defaults_come_from_the_project(tmp_path, encoding):
    path = tmp_path / "mcp-config.json"
    path.write_text(f"// Mine\r\n{json.dumps(SERVERS, ensure_ascii=False)}", encoding)
    config = load_bridge_config(path)
    assert (config.workspace_id, config.scope) == (tmp_path.name, [tmp_path.resolve()])
    assert config.servers["a"].args == ["é"]


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"scopes": "."}, "did you mean scope"),
        ({"scope": []}, "at least one folder"),
        ({"scope": ""}, "no folder"),
        ({"scope": None}, "scope must be"),
        ({"workspaceId": 5}, "workspaceId must be"),
        ({"gatewayUrl": "http://localhost"}, "WebSocket address"),
        ({"mcpServers": {"a": {"command": "x", "args": "-y z"}}}, "mcpServers.a.args"),
        ({"mcpServers": {"a": {"command": "x", "env": {"N": 1}}}}, "mcpServers.a.env.N"),
    ],
)
def test_a_mistake_is_named(tmp_path, change, advice):
    (path := tmp_path / "c.json").write_text(json.dumps(SERVERS | change))
    with pytest.raises(InvalidRequest, match=advice):
        load_bridge_config(path)


def test_the_sample_loads():
    sample = Path(__file__).parents[2] / "integrations/mcp-config.json"
    assert list(load_bridge_config(sample).servers) == ["files"]
