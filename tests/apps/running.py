"""Running a third-party chat app on loopback, with a cleared environment."""

import json
import os
import socket
import subprocess
import sys
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import trio

from tests.standins.bundle import npm_packages

from .environments import conda_program, python_with

HERE = Path(__file__).parent
# Each has a script here: its requirements, and how Python starts it.
SCRIPTED = {
    "gradio": ("gradio==6.34.0", "{script} {port}"),
    "chainlit": (
        "chainlit==2.12.0",
        "-m chainlit run {script} --headless --host 127.0.0.1 --port {port}",
    ),
    "streamlit": (
        "streamlit==1.69.0",
        "-m streamlit run {script} --server.address 127.0.0.1 --server.port {port} "
        "--server.headless true --browser.gatherUsageStats false",
    ),
    "shiny": ("shiny==1.8.0", "-m shiny run --host 127.0.0.1 --port {port} {script}"),
    "nicegui": ("nicegui==4.2.0", "{script} {port}"),
    "panel": (
        "panel==1.9.6",
        "-m panel serve {script} --address 127.0.0.1 --port {port} "
        "--allow-websocket-origin 127.0.0.1:{port}",
    ),
    "solara": (
        "solara==1.64.1 solara-assets ipyvue<2 ipyvuetify<2",
        "-m solara run {script} --host 127.0.0.1 --port {port} --no-open --production",
    ),
}
OFFLINE = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_OFFLINE": "1",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "False",
}
NOT_FOR_CHAT = (
    "accelerate einops faster-whisper opencv-python-headless rapidocr sentence-transformers "
    "sentencepiece transformers"
)


class Servers:
    """The processes of one app."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack

    async def start(self, port, *command, **settings):
        kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        process = await trio.lowlevel.open_process(
            [*map(str, command)],
            stdout=subprocess.DEVNULL if settings.pop("quiet", False) else subprocess.PIPE,
            env=kept | OFFLINE | {"HOME": str(self.folder), "LANG": "C.UTF-8"} | settings,
            cwd=self.folder,
        )
        self._stack.push_async_callback(_end, process)
        with trio.fail_after(240):
            while not await is_listening(port):
                assert process.returncode is None, f"{command[0]} has ended"
                await trio.sleep(0.2)
        return process

    async def backend(self, *front):
        port = free_port()
        return port, await self.start(port, sys.executable, HERE / "backend.py", port, *front)


async def _scripted(servers, name):
    (requirements, command), port = SCRIPTED[name], free_port()
    arguments = [word.format(script=HERE / f"{name}_app.py", port=port) for word in command.split()]
    assets = {"SOLARA_ASSETS_CDN": f"http://127.0.0.1:{port}/none/"}
    return port, await servers.start(port, python_with(requirements), *arguments, **assets)


async def _llama_server(servers, _name):
    program, port = conda_program("llama.cpp=9222=cpu*", "llama-server"), free_port()
    options = ["--offline", "--host", "127.0.0.1", "--port", port, "--models-dir", servers.folder]
    await servers.start(port, program, *options, quiet=True)
    return await servers.backend(f"127.0.0.1:{port}")


async def _deep_chat(servers, name):
    return await servers.backend(npm_packages(HERE) / "node_modules" / name)


async def _open_webui(servers, _name):
    python, port = python_with("open-webui==0.12.4", without=NOT_FOR_CHAT), free_port()
    mock, backend = await servers.backend()
    await servers.start(
        port,
        *[python.with_name("open-webui"), "serve", "--host", "127.0.0.1", "--port", port],
        quiet=True,
        OFFLINE_MODE="true",
        WEBUI_AUTH="false",
        ENABLE_OLLAMA_API="false",
        RAG_EMBEDDING_ENGINE="openai",
        ANONYMIZED_TELEMETRY="false",
        DEFAULT_MODELS="mock",
        DATA_DIR=str(servers.folder),
        OPENAI_API_BASE_URL=f"http://127.0.0.1:{mock}/v1",
        RAG_OPENAI_API_BASE_URL=f"http://127.0.0.1:{mock}/v1",
    )
    # As its user would, put away the release notes, which cover the message box.
    token = _post(port, "/api/v1/auths/signin", {"email": "", "password": ""})["token"]
    _post(port, "/api/v1/users/user/settings/update", {"ui": {"showChangelog": False}}, token)
    return port, backend


APPS = dict.fromkeys(SCRIPTED, _scripted) | {
    "llama-server": _llama_server,
    "open-webui": _open_webui,
    "deep-chat": _deep_chat,
}


@asynccontextmanager
async def running(name, folder):
    """Gives the app's name, its address, and the process that writes its replies."""
    async with AsyncExitStack() as stack:
        port, process = await APPS[name](Servers(folder, stack), name)
        yield name, f"http://127.0.0.1:{port}/", process


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def is_listening(port):
    with suppress(OSError):
        await (await trio.open_tcp_stream("127.0.0.1", port)).aclose()
        return True


async def _end(process):
    process.kill()
    with trio.CancelScope(shield=True):
        await process.wait()


def _post(port, path, body, token=None):
    headers = {"content-type": "application/json"}
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        signed = {"authorization": f"Bearer {token}"} if token else {}
        connection.request("POST", path, json.dumps(body), headers | signed)
        return json.load(connection.getresponse())
