"""Output that cannot be written ends a command with one line, and leaves no part of a file."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from cdpchat import InvalidRequest
from cdpchat.cli import saving
from tests.frontends.support import read_until
from tests.frontends.test_several_sites import PIXEL
from tests.selection import matrix
from tests.standins import Gate, Image

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")

FULL = "error: The output cannot be written: No space left on device."


@pytest.fixture
def to_full_device(spawn):
    async def run(command):
        with Path("/dev/full").open("wb") as full:  # noqa: ASYNC230
            process = await spawn(*command.split(), stdout=full)
        if command == "mcp":
            ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
            await process.stdin.send_all(f"{ping}\n".encode())
        said = (await read_until(process.stderr)).decode()
        return await process.wait(), said.splitlines()

    return run


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "result unknown --json",
        "mcp",
        matrix("check Hello --no-stdin"),
        matrix("sites"),
        matrix("sessions --json"),
        matrix("serve --port 0"),
        matrix("gateway --port 0 --ws-port 0"),
    ],
)
async def test_a_full_device_is_named(to_full_device, command):
    assert await to_full_device(command) == (1, [FULL])


@pytest.mark.parametrize(
    "command",
    [
        "ask perplexity --stream",
        matrix("ask perplexity --json"),
        matrix("compare perplexity,plain"),
    ],
)
async def test_a_lost_answer_is_not_taken_for_an_unsent_prompt(
    to_full_device, attached, perplexity, plain, command
):
    status, said = await to_full_device(f"{command} Hello --no-stdin")
    assert (status, perplexity.prompts) == (1, ["Hello"])
    assert said[-1].startswith(f"{FULL} The prompt may have been sent")
    assert not any("rewrote" in line for line in said)


@contextmanager
def room_for(size):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_folder_is_refused_before_the_send(tmp_path):
    with pytest.raises(InvalidRequest, match="--output-dir cannot be written"), room_for(0):
        saving.prepare_folder(tmp_path)


def test_no_part_of_a_file_is_left(tmp_path, capsys):
    (folder := tmp_path / "out").mkdir()
    described = {}
    with room_for(100):
        saving._save(folder, "a.txt", bytes(200), described)
    assert (list(folder.iterdir()), described) == ([], {})
    assert "a.txt could not be saved" in capsys.readouterr().err


async def test_an_image_that_cannot_be_saved_fails_the_command(spawn, attached, gemini, tmp_path):
    gemini.reply(gate := Gate(), "Here.", Image(PIXEL))
    process = await spawn("ask", "gemini", "Draw", "--no-stdin", "--output-dir", tmp_path / "out")
    await gate.reached()
    (tmp_path / "out").rmdir()
    gate.open()
    assert b"could not be saved" in await read_until(process.stderr)
    assert (await read_until(process.stdout)).startswith(b"Here.")
    assert await process.wait() == 1
