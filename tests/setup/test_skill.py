"""The skill file, and installing it."""

import re

import pytest

from cdpchat import InvalidRequest
from cdpchat.cli.app import build_app
from cdpchat.mcp.schemas import TOOLS
from cdpchat.setup.skill import install_skill, read_skill


def test_it_is_a_skill_and_names_only_what_exists():
    _, head, body = read_skill().decode().split("---\n", 2)
    fields = dict(line.split(": ", 1) for line in head.splitlines())
    assert (fields["name"], len(fields["description"]) <= 1024) == ("cdpchat", True)
    arguments = {name for tool in TOOLS.values() for name in tool.input_schema["properties"]}
    assert set(re.findall(r"`([a-z]+_[a-z_]+)", body)) <= TOOLS.keys() | arguments
    for command in re.findall(r"`cdpchat ([^`]+)`", body):
        build_app().parse_args(command.split(), exit_on_error=False)


def test_installing_keeps_the_users_own_version(tmp_path):
    path = tmp_path / "skills/cdpchat/SKILL.md"
    assert [install_skill(tmp_path / "skills").state for _ in "12"] == ["added", "unchanged"]
    path.write_text("Mine.")
    assert install_skill(tmp_path / "skills").backup.read_text() == "Mine."
    assert path.read_bytes() == read_skill()
    with pytest.raises(InvalidRequest, match="cannot be written"):
        install_skill(path)
