"""The host, started as Chrome starts it, with this test in the extension's place."""

import json
import os
import subprocess

import pytest
import trio

from cdpchat.cdp import Disconnected, runtime
from cdpchat.extension import installation
from cdpchat.extension.frames import FrameReader, frame
from cdpchat.extension.places import Places, shipped_version
from cdpchat.settings.home import Home
from tests.standins.extension import open_link

pytestmark = pytest.mark.skipif(
    os.name == "nt" and "WINEPREFIX" not in os.environ, reason="it would write to the registry"
)


async def play_extension(process, sizes):
    texts = {}
    async for body in FrameReader(process.stdout):
        sizes.append(len(body))
        if "text" not in (message := json.loads(body)):
            continue
        client = message["client"]
        texts[client] = texts.get(client, "") + message["text"]
        if not message["more"]:
            command = json.loads(texts.pop(client))
            result = {"browser": "b", "version": shipped_version(), "cancelledAt": 0}
            result["result"] = {"type": "string", "value": command["params"].get("expression")}
            reply = json.dumps([client, {"id": command["id"], "result": result}])
            await process.stdin.send_all(frame(reply.encode()))


@pytest.mark.lengthy
async def test_it_serves_two_clients_in_pieces_and_ends_with_chrome(tmp_path, nursery):
    home = tmp_path / "João 李 & (more)"
    places, sizes, long = Places(Home.locate(home)), [], "白😀" * 400_000
    installation.install(places)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = f'cmd.exe /d /s /c ""{places.launcher}""' if os.name == "nt" else [places.launcher]
    host = await trio.lowlevel.open_process(command, **pipes)
    try:
        assert json.loads(await anext(FrameReader(host.stdout))) == {"state": "serving"}
        nursery.start_soon(play_extension, host, sizes)
        async with open_link(home) as one, open_link(home) as other:
            for link, text in ((one, long), (other, "short")):
                assert (await link.execute(runtime.Evaluate(expression=text))).result.value == text
            await host.stdin.aclose()
            with pytest.raises(Disconnected):
                await one.execute(runtime.Evaluate(expression=""))
        assert (await host.wait(), max(sizes) < 2**20) == (0, True)
    finally:
        host.kill()
    assert "Chrome is closed" in installation.why_unreachable(places)
    installation.uninstall(places)
    assert not installation.registration.is_registered(places, [])
