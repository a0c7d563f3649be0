"""The scope, the screening of results, and the configuration."""

import base64
import json
import os
import re
from contextlib import suppress
from pathlib import Path

import pytest

from cdpchat import BlockedByPolicy, CustomRule, InvalidRequest, Policy, outbound
from cdpchat.gateway.config import load_bridge_config
from cdpchat.gateway.placeholders import refuse_placeholders
from cdpchat.gateway.scope import Scope
from cdpchat.gateway.screening import Screen
from tests.outbound.documents import pdf

KEY = "ghp_" + "a1B2" * 9
SERVERS = {"mcpServers": {"a": {"command": "x", "args": ["é"]}}}


POSIX_CASES = r"out|deep|caf|plain|HOME|~.u|/etc|/et\*|://ROOT"


@pytest.fixture
def check(tmp_path):
    root = tmp_path / "app"
    for folder in ("app/a/b", "app/.ssh", "app-other"):
        (tmp_path / folder).mkdir(parents=True)
    links = {
        "out": "app-other",
        "deep": "app/a/b",
        "cafe\u0301": "app-other",
        "plain.txt": "app/.env",
    }
    for name, place in links.items():
        with suppress(OSError):  # Windows lets only some users make links.
            (root / name).symlink_to(tmp_path / place)
    for name in (".env", ".env.example", "a/b/tls.pem", "kaggle.json", "t1.py", "t2.py", "t3.db"):
        (root / name).touch()

    def check(arguments):
        text = json.dumps(arguments)
        if os.name == "nt" and re.search(POSIX_CASES, text):
            pytest.skip("it needs a link, or a path of POSIX")
        given = json.loads(text.replace("ROOT", root.as_posix()))
        Scope([root], Policy(), (), []).check(given, root)

    return check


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
        *({key: "/etc/hosts"} for key in ["context", "connection_string", "ignore_file", "qrcode"]),
        *({"any": {key: "text"}} for key in ["/etc/hosts", ".env", "out/x"]),
        {"files": {"new/.env": "text"}},
        {"contents": {"../x": "text"}},
        {"endpoint": "file:///etc/hosts"},
        {"renames": {"a/text": "/etc/hosts"}},
        {"args": ["--ignore-case", "/etc/hosts"]},
        *(
            {"any": value}
            for value in [
                *["--file=/nowhere/x", "--any=/etc/hosts", "-I/etc", "-v --file=../x", "if=.env"],
                *["sqlite:////nowhere/x", "sqlite:///etc/x", "sqlite://../x", "sqlite:///new.db"],
                *["jdbc:sqlite:/nowhere/x", "git+file:///etc", "unix:///etc/x", "HEAD:.env"],
                *["Mode=ro; Data Source=/nowhere/x", "$HOME/x", "${HOME}/x", "out\\x"],
                *['["a", "/etc/hosts"]', '{"path": "/nowhere"}', "['a', '/etc/hosts']"],
                *["a,/etc/hosts", "a, .env", "a b.txt,../x", "a;~/x", "{a,/etc}/hosts"],
                *[".en*", ".e?v", "[.]env", "**/.en*", "**/*.pem", ".{env,x}", "/et*/hosts"],
            ]
        ),
        {"paths": "a\n/nowhere/x"},
        {"paths": "a b, /nowhere/x"},
    ],
)
def test_an_escape_is_refused(check, arguments):
    with pytest.raises(BlockedByPolicy):
        check(arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        {"path": "a/../a/new.txt", "content": "../up\n/etc/hosts"},
        {"path": "ROOT"},
        {"uri": "file://ROOT/a%20b"},
        {"route": "/api/users", "url": "https://a.example/../b", "pattern": "**/*.py"},
        {"oldText": "../lib", "query": "a / b " * 1000, "n": 5, "empty": ""},
        {"excludePatterns": [".env"], "ignore": "../x", "exclude_dirs": [".ssh"]},
        {"args": ["--exclude=.env", "--exclude", ".env", "--message=../x", "-n", "5"]},
        {"exclude": {"paths": [".env"]}},
        {"xpath": "//div/a", "xPath": "/root/item", "jsonPath": "$..a", "route": "/home"},
        {"old_string": "/etc/hosts", "new_str": ".env", "separator": "/", "selector": "a.key"},
        {"resource": "/subscriptions/1", "profile": "/me", "out": {"out": 1, "/api/users": 2}},
        *(
            {"any": value}
            for value in [
                *["*", "**/*", "*.json", "**/*.{js,ts}", "!.env", "t*", ".*", ".*foo", "[a-z]+"],
                *["//div/a", "\\d+\\.\\d+", "/* note */", "$5", "$.a.b", "a=b", "[" * 5000],
                *["How do I edit /etc/hosts?", "First, read it, then ../x", "name,size", "12:30"],
                *["sqlite:///:memory:", "sqlite:///a/new.data", "postgres://db.example/etc"],
                *["https://a.example/?a=1,/etc", "note:///1", "is:open label:bug", "~\ud800"],
                *['{"content": "/etc/hosts"}', ".env\nnode_modules\n", "{a,b}" * 500],
            ]
        ),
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


def test_many_short_texts_take_few_scans(monkeypatch):
    rows = [{"id": n, "name": f"row\r\n{n}", "to": f"ann{n}@corp-mail.com"} for n in range(2000)]
    scans, scan = [], outbound.scan
    monkeypatch.setattr(outbound, "scan", lambda text, **k: scans.append(text) or scan(text, **k))

    cleaned = Screen(Policy(pii="redact")).clean(rows)

    assert len(scans) < 10
    assert [row["name"] for row in cleaned] == [row["name"] for row in rows]
    assert all(re.fullmatch("REDACTED_EMAIL_[A-Z]{8}", row["to"]) for row in cleaned)


def test_texts_that_are_scanned_together_do_not_meet():
    texts = ["password:", "tr0ub4dor-and-3", "the token is", "a1B2" * 6, "\n\n\x02\n\n", "a\r"]
    assert Screen(Policy()).clean(texts) == texts


def test_an_anchored_rule_matches_one_text_among_many():
    policy = Policy(rules=[CustomRule("badge", r"^EMP-\d+$")])
    with pytest.raises(BlockedByPolicy, match="badge"):
        Screen(policy).clean(["a", "\ud800", "EMP-123456", "b"])


ADDRESS = "ana.reis@quillmail.org"


@pytest.mark.parametrize(
    "record",
    [
        {"author": f"Ana Reis <{ADDRESS}>"},
        {"commit": {"committer": {"name": "Ana", "email": ADDRESS, "date": "2026-01-05"}}},
        {"author_email": ADDRESS},
        {"maintainers": [{"name": "João", "email": ADDRESS}]},
    ],
)
def test_an_authors_address_in_a_field_is_redacted(record):
    screen = Screen(Policy())
    cleaned = json.dumps(screen.clean({"structuredContent": [record]})["structuredContent"])
    assert re.sub("REDACTED_EMAIL_[A-Z]{8}", ADDRESS, cleaned) == json.dumps([record]) != cleaned
    for other in ({"email": ADDRESS}, {"author": f"we owe {ADDRESS}"}, {"author": KEY + "@"}):
        with pytest.raises(BlockedByPolicy):
            screen.clean([record, other])


@pytest.mark.parametrize(
    "result",
    [
        {"content": f"key = '{KEY}'"},
        {"edits": [{"newText": f"Write to {ADDRESS}"}]},
        {"env": {KEY: 1}},
        {"password": 73920418},
        {"blob": base64.b64encode(KEY.encode()).decode()},
    ],
)
def test_what_was_redacted_cannot_be_written_back(result):
    refuse_placeholders(result | {"note": "[REDACTED], or REDACTED_SECRET"})
    with pytest.raises(
        BlockedByPolicy, match=r"hold REDACTED_[A-Z]+_[A-Z]{8}, so the call was not"
    ):
        refuse_placeholders(Screen(Policy().redacting()).clean(result))


def test_a_pdf_that_is_all_letters_is_not_taken_for_text():
    result = {"contents": [{"uri": "a:b", "blob": base64.b64encode(pdf(KEY)).decode()}]}
    with pytest.raises(BlockedByPolicy, match="cannot be scanned"):
        Screen(Policy(unscannable="block")).clean(result)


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
        ({"mcpServers": {"a": {"command": "x", "args": ["\ud800"]}}}, r"args\[0\] holds U.D800"),
    ],
)
def test_a_mistake_is_named(tmp_path, change, advice):
    (path := tmp_path / "c.json").write_text(json.dumps(SERVERS | change))
    with pytest.raises(InvalidRequest, match=advice):
        load_bridge_config(path)


def test_the_sample_loads():
    sample = Path(__file__).parents[2] / "integrations/mcp-config.json"
    assert list(load_bridge_config(sample).servers) == ["files"]
