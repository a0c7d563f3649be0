"""A gateway and its bridges, as real processes."""

import json
import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import pytest
import trio

from tests.frontends.support import read_until
from tests.standins.waiting import patiently

SAMPLE = {"command": sys.executable, "args": [str(Path(__file__).with_name("sample_server.py"))]}


class Rig:
    def __init__(self, spawn, home, tmp_path):
        self._spawn, self._home, self._tmp_path = spawn, home, tmp_path
        self.port = self.ws_port = "0"

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def token(self):
        return (self._home / "tokens/gateway").read_text()

    async def start_gateway(self):
        self.gateway = await self._spawn("gateway", "--port", self.port, "--ws-port", self.ws_port)
        said = (
            await read_until(self.gateway.stdout, os.fsencode(Path("tokens", "bridge")))
        ).decode()
        self.port, self.ws_port = re.findall(r"127.0.0.1:(\d+)", said)

    async def start_bridge(self, project, servers=None, **settings):
        folder = self._tmp_path / project
        folder.mkdir(exist_ok=True)
        settings |= {"gatewayUrl": f"ws://127.0.0.1:{self.ws_port}"}
        config = settings | {"mcpServers": servers or {"sample": SAMPLE}}
        (folder / "mcp-config.json").write_text(json.dumps(config))
        process = await self._spawn("bridge", "--config", str(folder / "mcp-config.json"))
        await read_until(process.stdout, b"Connected")
        return process

    def http(self, **headers):
        headers = {"authorization": f"Bearer {self.token}"} | headers
        return httpx2.AsyncClient(base_url=self.url, headers=headers, trust_env=False, timeout=60)

    async def until(self, condition):
        """For what /bridges says."""
        async with self.http() as http:
            with patiently("the bridges"):
                while not condition((await http.get("/bridges")).json()):  # noqa: ASYNC110
                    await trio.sleep(0.05)

    @asynccontextmanager
    async def client(self, query="", headers=None, **options):
        import mcp
        from mcp.client.streamable_http import streamable_http_client

        async with self.http(**headers or {}) as http:
            transport = streamable_http_client(f"{self.url}/mcp{query}", http_client=http)
            async with mcp.Client(transport, **options) as client:
                yield client


@pytest.fixture
async def rig(spawn, home, tmp_path):
    rig = Rig(spawn, home, tmp_path)
    await rig.start_gateway()
    return rig
