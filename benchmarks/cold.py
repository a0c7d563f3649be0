"""Whole processes, timed from their spawning with Chrome already up, against a bare import."""

import json
import subprocess
import sys
import sysconfig
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

COMMAND = Path(sysconfig.get_path("scripts"), "cdpchat")
SDK_SERVER = "from mcp.server.lowlevel import Server"
GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}}
GREETING["clientInfo"] = {"name": "bench", "version": "1"}
OPENING = [
    {"id": 1, "method": "initialize", "params": GREETING},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]
# The first prompt that a process scans pays for building the rules.
FIRST_SCAN = """
import sys, time
from cdpchat import scan
text = sys.stdin.read()
began = time.monotonic()
scan(text)
print((time.monotonic() - began) * 1000)
"""
TWO_KB = ("Why does `items.sort(key=len)` keep equal items in order? See line 42.\n" * 30)[:2048]


def cold_starts(stage, rounds):
    """The median of each, in ms. Rounds are interleaved, and the first only warms the caches."""
    env, samples = stage.environment("cold"), defaultdict(list)

    def run(*command):
        began = time.monotonic()
        subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True
        )
        return began, time.monotonic()

    def to_request(name, *flags):
        began, _ = run(COMMAND, "ask", name, "Hello", "--session", name, *flags)
        return began, stage.sites.get(name, stage.light).generations[-1].asked_at

    def to_tools():
        began = time.monotonic()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([COMMAND, "mcp"], env=env, text=True, **pipes) as server:
            for message in OPENING:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
                reply = "id" in message and server.stdout.readline()
            assert json.loads(reply)["result"]["tools"]
            return began, time.monotonic()

    timed = {
        "import trio": lambda: run(sys.executable, "-c", "import trio"),
        "ask, a new chat": lambda: to_request("light", "--new-chat"),
        "ask, a new chat, settle_s = 0": lambda: to_request("unsettled", "--new-chat"),
        "ask, a new chat on Perplexity": lambda: to_request("perplexity", "--new-chat"),
        "ask, a follow-up": lambda: to_request("perplexity"),
        "ask --help": lambda: run(COMMAND, "ask", "--help"),
        "import the SDK's server": lambda: run(sys.executable, "-c", SDK_SERVER),
        "mcp, to its tools": to_tools,
    }
    for _ in range(rounds + 1):
        for name, measure in timed.items():
            began, ended = measure()
            samples[name].append((ended - began) * 1000)
        scanning = [sys.executable, "-c", FIRST_SCAN]
        scanned = subprocess.check_output(scanning, env=env, input=TWO_KB, text=True)
        samples["the first scan, of 2 KB"].append(float(scanned))
    return {name: median(values[1:]) for name, values in samples.items()}


def follow_ups(stage, rounds):
    """From the call to the request received, in ms, in one process."""
    samples = defaultdict(list)
    for _ in range(rounds + 1):
        for name in ("chatgpt", "claude"):
            samples[name].append(stage.turn("library", providers=[name])["ms"]["send"])
    return {name: median(values[1:]) for name, values in samples.items()}


def ratios(start, follow_up):
    return {
        "follow_up_vs_import": start["ask, a follow-up"] / start["import trio"],
        "new_chat_vs_import": start["ask, a new chat"] / start["import trio"],
        "help_vs_import": start["ask --help"] / start["import trio"],
        "mcp_vs_import": start["mcp, to its tools"] / start["import the SDK's server"],
        "claude_vs_chatgpt": follow_up["claude"] / follow_up["chatgpt"],
    }
