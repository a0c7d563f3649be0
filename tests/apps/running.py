"""Running a third-party chat app on loopback."""

import os
import socket
import subprocess
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import trio

from .environments import python_with

OFFLINE = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_OFFLINE": "1",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "False",
}


@asynccontextmanager
async def running(requirements, command, folder):
    """Gives the app's name, its address and its process."""
    name = requirements.split("=")[0]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    script = Path(__file__).with_name(f"{name}_app.py")
    arguments = [word.format(script=script, port=port) for word in command.split()]
    settings = OFFLINE | {
        "HOME": str(folder),
        "SOLARA_ASSETS_CDN": f"http://127.0.0.1:{port}/none/",
    }
    process = await trio.lowlevel.open_process(
        [python_with(requirements), *arguments],
        stdout=subprocess.PIPE,
        env={k: v for k, v in os.environ.items() if "PYTEST" not in k} | settings,
        cwd=folder,
    )
    try:
        with trio.fail_after(90):
            while not await is_listening(port):  # noqa: ASYNC110
                await trio.sleep(0.2)
        yield name, f"http://127.0.0.1:{port}/", process
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()


async def is_listening(port):
    with suppress(OSError):
        await (await trio.open_tcp_stream("127.0.0.1", port)).aclose()
        return True
