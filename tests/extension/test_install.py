"""`cdpchat extension`, and what `status` says of each thing that may be missing."""

import hashlib
import json
import os
import shutil

import pytest
import trio

import cdpchat
from cdpchat.extension.places import SHIPPED, shipped_version
from tests.library.support import failure

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it would write to the user's registry")

# Chrome keeps running the old files until it is told to reload, so any change needs a new version.
DIGESTS = {"1": "7274a65f4f833ca1"}


def test_a_change_of_the_extension_has_a_new_version():
    files = b"".join(
        file.read_bytes().replace(b"\r\n", b"\n") for file in sorted(SHIPPED.iterdir())
    )
    assert hashlib.sha256(files).hexdigest()[:16] == DIGESTS[shipped_version()]


@pytest.mark.parametrize("undo", [("extension", "uninstall"), ("setup", "--undo")])
async def test_install_and_its_undoing(cli, home, user_home, undo):
    told = (await cli("extension", "install")).out
    await cli("config", "set", "extension", "true")
    manifests = list(user_home.rglob("NativeMessagingHosts/*.json"))
    assert (len(manifests), "Load unpacked" in told, str(home / "extension") in told) == (
        4,
        True,
        True,
    )
    assert os.access(json.loads(manifests[0].read_text())["path"], os.X_OK)

    assert (await cli(*undo)).returncode == 0

    assert (list(user_home.rglob("*.json")), list(home.glob("extension*"))) == ([], [])
    assert (await cli("config", "get", "extension")).out == "false\n"


async def test_each_thing_that_is_missing_is_named(cli, home):
    async def problem():
        return json.loads((await cli("status", "--json")).out)["browser"]["problem"]

    await cli("config", "set", "extension", "true")
    assert "not installed" in await problem()
    installed = json.loads((await cli("extension", "install", "--json")).out)
    assert "Load unpacked" in await problem()
    shutil.rmtree(installed["folder"])
    assert "out of date" in await problem()
    (home / "extension-host/host.sh").unlink()
    assert "Python that has gone" in await problem()
    for manifest in installed["manifests"]:
        await trio.Path(manifest).unlink()
    assert "no longer registered" in await problem()
    assert "no longer registered" in (await cli("doctor", "gemini")).out


async def test_a_browser_that_runs_another_version(start, cli, monkeypatch, home):
    await start()
    monkeypatch.setattr("cdpchat.extension.link.shipped_version", lambda: "99")
    async with cdpchat.connect(home=home) as chat:
        assert "press Reload" in (await failure(chat.ask("gemini", "Hello"))).message
