"""However a TOML file is written, registering changes nothing in it but our entry."""

import tomllib

import pytest

from cdpchat import InvalidRequest
from cdpchat.setup.registration import register, server_entry, unregister

from .support import backups, only_inserts

PLAIN = '# Mine\nmodel = "café"\n\n[mcp_servers.a]  # first\ncommand = "x"\n'
FORMS = {
    "empty": "",
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "no last newline": PLAIN + "# end",
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "inline": 'mcp_servers = { a = { command = "x" } } # all\nb = 1\n',
    "empty inline": "mcp_servers = {}\n",
    "dotted": 'mcp_servers.a.command = "x"\n[other]\nb = 1\n',
    "one table": '[mcp_servers]\na = { command = "x" }\nb.command = "y"\n',
    "out of order": "[[s.c]]\na=1\n[mcp_servers.a]\n[p]\n[[s.c]]\na=2\n[mcp_servers.b]\n",
    "interleaved array": "[[h]]\na=1\n[mcp_servers.a]\n[[h]]\na=2\n",
    "mixed line ends": "a = 1\r\nb = 2\n\n",
    "code page": PLAIN.encode("cp1252"),
    "header in an array": "l = [\n[1]\n]\n",
    "syntax in strings": 'a = """\n[mcp_servers.cdpchat]\n\\"""""\nb = \'\'\'x = {\'\'\'\n',
    "odd values": "d = 1979-05-27 07:32:00Z\nn = nan\nl = [\n  [1], # it's ]\n  {a = 0xF},\n]\n",
    "quoted keys": "[projects.'C:\\a]=b']\n\"x.y\" = 'C:\\'\n[ \"mcp_servers\" . a ]\n",
}
ENTRIES = {
    "table": '[mcp_servers.cdpchat]\ncommand = "o" #c\nown = 1\n[mcp_servers.cdpchat.env]\nM = "1"',
    "apart": '[mcp_servers.cdpchat.env]\nM = "1"\n[z]\n[mcp_servers.cdpchat]\nown = 1\n',
    "inline env": '[mcp_servers."cdpchat"]\r\n  own = 1\r\n  env = { M = "1" }\r\n',
    "inline": '[mcp_servers]\ncdpchat = { args = [\n"x"], own = 1, env.M = "1" }\nb.c = 1\n',
    "all inline": 'mcp_servers = { cdpchat = { own = 1, env = { M = "1" } }, b = { c = 1 } }',
    "dotted": 'mcp_servers.cdpchat.own = 1\nz = 1\nmcp_servers.cdpchat.env.M = "1"\n[y]\n',
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_a_file_comes_back_byte_for_byte(config, ours, content):
    file = config("codex", content)
    old = file.read()
    register(file, ours)
    new = file.read()
    assert only_inserts(old, new)
    assert file.entry_in(new) == server_entry(file.client, ours)
    if b"\r\n" in old:
        assert new.count(b"\n") - new.count(b"\r\n") == old.count(b"\n") - old.count(b"\r\n")
    else:
        assert b"\r\n" not in new
    assert (register(file, ours)[0].state, len(backups(file))) == ("unchanged", 1)
    unregister(file)
    assert file.read() == old


@pytest.mark.parametrize("content", ENTRIES.values(), ids=ENTRIES)
def test_an_entry_keeps_the_users_own_keys(config, ours, content):
    file, wanted = config("codex", content), tomllib.loads(content)
    register(file, ours)
    entry = server_entry(file.client, ours)
    wanted["mcp_servers"]["cdpchat"] = {**entry, "own": 1, "env": {**entry["env"], "M": "1"}}
    assert tomllib.loads(file.read().decode()) == wanted
    assert file.read().count(b"#c") == content.count("#c")
    assert file.read().count(b"\r\n") in (0, file.read().count(b"\n"))
    unregister(file)
    del wanted["mcp_servers"]["cdpchat"]
    assert {"mcp_servers": {}} | tomllib.loads(file.read().decode()) == wanted


def test_an_inline_table_on_several_lines_keeps_its_comments(config, ours):
    file = config("codex", 'mcp_servers = {\n  a = { command = "x" } # a\n}\n')
    old = file.read()
    register(file, ours)
    assert file.entry_in(file.read()) == server_entry(file.client, ours)
    unregister(file)
    assert file.read() == old


def test_what_the_user_wrote_below_our_entry_stays(config, ours):
    above, below = "[[h]]\na = 1\n", "\n# About h\n[[h]]\na = 2\n# [mcp_servers.off]\n"
    file = config("codex", f'{above}\n[mcp_servers.cdpchat]\ncommand = "old"\n{below}')
    register(file, ours)
    assert file.read().startswith(above.encode()) and below.encode() in file.read()
    unregister(file)
    assert file.read().decode() == above + below


def test_an_entry_with_only_variables(config, ours):
    file = config("codex", '[mcp_servers.cdpchat.env]\nM = "1"\n')
    register(file, ours)
    entry = tomllib.loads(file.read().decode())["mcp_servers"]["cdpchat"]
    assert (entry["args"][-1], entry["env"]["M"]) == ("mcp", "1")


@pytest.mark.parametrize(
    "content", ["a = ", "a = 1\na = 2", "[a]\n[b]\n[a]", "{}", "[[mcp_servers]]", 'a = "C:\\Users"']
)
def test_a_file_that_we_do_not_understand_is_left_alone(config, ours, content):
    file = config("codex", content)
    with pytest.raises(InvalidRequest, match="left alone"):
        register(file, ours)
    assert (file.read(), backups(file)) == (content.encode(), [])
