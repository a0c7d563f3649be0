"""The plug-in that CONTRIBUTING.md shows works as it stands there."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.standins import Source, Sources

GUIDE = Path(__file__).parents[2] / "CONTRIBUTING.md"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays the guide's files out as an installer would, with any further entry points."""
    folder = tmp_path / "site-packages"
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    ((group, entries),) = project["entry-points"].items()
    monkeypatch.setenv("PYTHONPATH", str(folder))

    def install(**more):
        (info := folder / "cdpchat_acme-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1.0\n")
        lines = [f"{name} = {package}" for name, package in (entries | more).items()]
        (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *lines]))

    return install


async def test_its_site_is_asked_by_the_wire(install, cli, plain, attached, site_file):
    install()
    site_file("acme", settle_s=0)
    plain.reply("* _Tea_ [1]", Sources([Source("Tea", "https://example.org/tea")]))
    answer = json.loads((await cli("ask", "acme", "Hello", "--json")).out)
    assert (answer["text"], answer["capture"], answer["warnings"]) == ("* _Tea_ [1]", "wire", [])
    assert answer["sources"] == [{"index": 1, "title": "Tea", "url": "https://example.org/tea"}]


async def test_a_broken_one_spoils_only_its_site_and_none_takes_a_built_in_name(install, cli):
    install(broken="no_such_package", claude="cdpchat_acme")
    rows = {row["name"]: row for row in json.loads((await cli("sites", "--json")).out)["sites"]}
    assert "no_such_package" in rows["broken"]["problem"]
    assert (rows["acme"]["url"], rows["claude"]["url"]) == (
        "https://chat.example.test/",
        "https://claude.ai/new",
    )
