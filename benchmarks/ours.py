"""cdpchat's whole production path, through each front end.

Usage: python -m benchmarks.ours library|traced|mcp|http
"""

import gc
import os
import re
import subprocess
import sys
import time

import psutil
import trio

import cdpchat

from . import tracing
from .worker import STOP_AFTER_S, Arrivals, answer, cpu_seconds, next_order

COMMAND = [sys.executable, "-m", "cdpchat"]
TEXT = cdpchat.TextDelta | cdpchat.TextReplace


async def orders():
    while order := await trio.to_thread.run_sync(next_order):
        yield order


async def library(notes=None):
    async def ask(provider, order, arrivals, times):
        times["called"] = time.monotonic()
        session = order.get("session", "bench")
        async with chat.stream(provider, order["prompt"], session=session) as turn:
            async for event in turn:
                if isinstance(event, TEXT):
                    arrivals.saw(event.text)
                    if order.get("stop"):
                        await trio.sleep_until(trio.current_time() + STOP_AFTER_S)
                        times["stopped"] = time.monotonic()
                        await turn.stop()
                        break
        times["returned"] = time.monotonic()
        assert (turn.answer.capture, turn.answer.warnings) == ("wire", []), turn.answer.warnings

    async with cdpchat.connect() as chat:
        async for order in orders():
            if order.get("memory"):
                gc.collect()
                answer(rss_mb=psutil.Process().memory_info().rss / 2**20)
                continue
            providers = order.get("providers", ["perplexity"])
            arrivals, times, cpu = [Arrivals() for _ in providers], {}, cpu_seconds()
            async with trio.open_nursery() as nursery:
                for provider, each in zip(providers, arrivals, strict=True):
                    nursery.start_soon(ask, provider, order, each, times)
            answer(arrivals=arrivals, cpu_s=cpu_seconds() - cpu, notes=notes, **times)


async def traced():
    await library(tracing.record())


async def mcp():
    from mcp import Client, StdioServerParameters

    async def on_progress(count, total, message):
        arrivals.saw(message)

    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env={**os.environ}
    )
    began = time.monotonic()
    async with Client(server, mode="legacy") as client:
        await client.list_tools()
        start_s = time.monotonic() - began
        async for order in orders():
            arrivals = Arrivals()
            ask = {"provider": "perplexity", "prompt": order["prompt"], "session": "bench"}
            await client.call_tool("ask_web_chat", ask, progress_callback=on_progress)
            answer(arrivals=[arrivals], start_s=start_s)


async def http():
    import httpx2

    env = os.environ | {"CDPCHAT_TOKEN": "bench"}
    server = await trio.lowlevel.open_process(
        [*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, env=env
    )
    try:
        url = re.search(r"http://[\d.:]+", (await server.stdout.receive_some()).decode())[0]
        async with httpx2.AsyncClient(headers={"x-api-key": "bench"}, trust_env=False) as client:
            async for order in orders():
                arrivals = Arrivals()
                ask = {"provider": "perplexity", "prompt": order["prompt"], "session": "bench"}
                async with client.stream("POST", f"{url}/sse", json=ask, timeout=60) as response:
                    async for text in response.aiter_text():
                        arrivals.saw(text)
                answer(arrivals=[arrivals])
    finally:
        server.terminate()


if __name__ == "__main__":
    trio.run({"library": library, "traced": traced, "mcp": mcp, "http": http}[sys.argv[1]])
