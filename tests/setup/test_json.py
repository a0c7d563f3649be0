"""However a JSON file is written, registering changes nothing in it but our entry."""

import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdpchat import InvalidRequest
from cdpchat.setup import json_text
from cdpchat.setup.registration import register, server_entry, unregister

from .support import backups, only_inserts

PLAIN = '{\n  "name": "café",\n  "mcpServers": {\n    "a": {"command": "x"}\n  }\n}\n'
FORMS = {
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "tabs": PLAIN.replace("  ", "\t"),
    "one line": '{"mcpServers":{"a":{"command":"x"}},"b":1}',
    "no servers yet": '{\n  "mcpServers": {}\n}',
    "bom": codecs.BOM_UTF8 + PLAIN.encode(),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + PLAIN.encode("utf-16-be"),
    "utf-16 unmarked": PLAIN.encode("utf-16-le"),
    "windows-1252": PLAIN.encode("cp1252"),
    "trailing commas": '{\n  "mcpServers": {\n    "a": {"args": [1,],},\n  },\n}',
    "comments": '// it\'s "mine" {\n{ /* a, */\n  "mcpServers": {\n    "a": {} // b }\n  }\n}// c',
    "commented out": '{\n  "mcpServers": {\n    // "cdpchat": {},\n  }\n}',
    "comma after a comment": '{\n  "mcpServers": {\n    "a": {} /* b */ ,\n  }\n}',
    "syntax in strings": r'{"u": "http://a/*b*/,}\\", "q": "\"//", "mcpServers": {"a": 1}}',
    "a project's own": '{"projects": {"/p": {"mcpServers": {"cdpchat": 1}}}, "mcpServers": {}}',
    "escaped key": r'{"mcp\u0053ervers": {"a": 1}}',
    "numbers": '{"n": [1.10, 1E400, -0, NaN, ' + "9" * 5000 + '], "mcpServers": {"a": 1}}',
    "duplicate keys": '{"mcpServers": {"a": 1}, "mcpServers": {"b": 2, "b": 3}}',
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_a_file_comes_back_byte_for_byte(config, ours, content):
    file = config("cursor", content)
    old = file.read()
    assert register(file, ours)[0].state == "added"
    new = file.read()
    assert only_inserts(old, new)
    assert file.entry_in(new) == server_entry(file.client, ours)
    assert register(file, ours)[0].state == "unchanged"
    assert (file.read(), [path.read_bytes() for path in backups(file)]) == (new, [old])
    unregister(file)
    assert file.read() == old


@pytest.mark.parametrize(
    "content",
    [None, "", " \n", "\ufeff", "{}", '{"a": 1}', '{"mcpServers": null}', FORMS["duplicate keys"]],
)
def test_a_strict_reader_finds_the_entry(config, ours, content):
    file = config("cursor", content)
    register(file, ours)
    assert json.loads(file.read())["mcpServers"]["cdpchat"] == server_entry(file.client, ours)


def test_a_file_of_comments_alone(config, ours):
    file = config("vscode", "// Mine")
    register(file, ours)
    comment, rest = file.read().split(b"\n", 1)
    assert (comment, json.loads(rest)["servers"]["cdpchat"]["type"]) == (b"// Mine", "stdio")


def test_new_lines_follow_the_files_own_style():
    old = '{\r\n\t"s": {\r\n\t\t"a": 1 // one\r\n\t}\r\n}'
    new = '{\r\n\t"s": {\r\n\t\t"a": 1, // one\r\n\t\t"b": {\r\n\t\t\t"c": 2\r\n\t\t}\r\n\t}\r\n}'
    assert json_text.put(old, ("s", "b"), {"c": 2}) == new


def test_an_entry_keeps_the_users_own_keys_and_comments(config, ours):
    entry = '{"command": "old", /* why */ "timeout": 9e5, "env": {"MINE": "1"}, "disabled": true}'
    file = config("cursor", '{"mcpServers": {"cdpchat": ' + entry + "}}")
    outcome, _ = register(file, ours)
    wanted = server_entry(file.client, ours)
    wanted |= {"timeout": 9e5, "disabled": True, "env": {"MINE": "1", **wanted["env"]}}
    assert (outcome.state, file.entry_in(file.read())) == ("updated", wanted)
    assert b'/* why */ "timeout": 9e5' in file.read()
    assert "switched off" in outcome.notes[0]


def test_unregistering_uncovers_no_duplicate(config):
    file = config("cursor", '{"mcpServers": {"cdpchat": {"n": 1}, "a": 1, "cdpchat": {"n": 2}}}')
    unregister(file)
    assert json.loads(file.read()) == {"mcpServers": {"a": 1}}


@pytest.mark.lengthy
def test_a_claude_file_of_several_megabytes(config, ours):
    project = r'{"cost": 0.10, "id": 12345678901234567890123, "said": "\ud83d \u00e9\/ // é,]"}'
    projects = ",\n".join(f'    "/p/{number}": {project}' for number in range(50_000))
    head = '{\n  "projects": {\n' + projects + "\n  }"
    file = config("claude-code", head + "\n}\n")
    register(file, ours)
    assert file.read().startswith(head.encode())
    assert json.loads(file.read())["mcpServers"]["cdpchat"]["args"][-1] == "mcp"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('// a\n{"a": 1\n "b": 2}', "line 3"),
        ('{"a": "cut', "not valid JSON"),
        ("{} /* open", "not valid JSON"),
        ("{,}", "not valid JSON"),
        ("{}{}", "not valid JSON"),
        (b"\0" * 64, "not valid JSON"),
        (b"\xff\xfe{", "not valid JSON"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
        ("[]", "must be an object"),
        ('{"mcpServers": []}', "mcpServers must be an object"),
        ('{"mcpServers": {"cdpchat": {"env": ["A=1"]}}}', "env must be an object"),
        ('{"mcpServers": {"cdpchat": {"url": "http://localhost"}}}', "connects to an address"),
    ],
)
def test_a_file_that_we_do_not_understand_is_left_alone(config, ours, content, said):
    file = config("cursor", content)
    old = file.read()
    with pytest.raises(InvalidRequest, match=said):
        register(file, ours)
    assert (file.read(), list(file.path.parent.iterdir())) == (old, [file.path])


GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", ' // ",}\n', "/* , */", "\n\n  "])


@given(st.permutations("abc"), st.integers(0, 3), st.booleans(), st.sampled_from("abc"), st.data())
def test_edits_hold_wherever_the_comments_are(keys, count, last_comma, key, data):
    tokens = [token for name in keys[:count] for token in (f'"{name}"', ":", "1", ",")]
    tokens = ["{", '"s"', ":", "{", *(tokens if last_comma else tokens[:-1]), "}", "}"]
    text = "".join(token + data.draw(GAPS) for token in tokens)
    others = {name: 1 for name in keys[:count] if name != key}
    put, removed = json_text.put(text, ("s", key), {"x": [2]}), json_text.remove(text, ("s", key))
    assert json_text.parse(put) == {"s": {**others, key: {"x": [2]}}}
    assert json_text.parse(removed) == {"s": others}
    assert put.count("/") == text.count("/")
