"""Three processes ask at once, and are stopped, cancelled, killed and cut off at random."""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path
from random import Random

import pytest
import trio

import cdpchat
from tests.selection import matrix
from tests.standins import Pause, Reply
from tests.standins.link import Link

FAULTS = ["kill", "drop", "stop", "cancel", None, None]


def whole(prompt):
    return f"About {prompt}: a start, a middle and an end."


def slow_reply(prompt):
    return Reply(f"About {prompt}: a start,", Pause(0.25), " a middle", Pause(0.25), " and an end.")


@asynccontextmanager
async def asker(link):
    process = await trio.lowlevel.open_process(
        [sys.executable, Path(__file__).with_name("asker.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"CDPCHAT_CDP_URL": link.cdp_url},
    )
    try:
        yield process
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()


async def carry_out(process, link, order):
    """Returns what the process reported."""
    await process.stdin.send_all(json.dumps(order).encode() + b"\n")
    said, heard = {}, b""

    async def hear(*keys):
        nonlocal heard
        while not said.keys() & keys:
            chunk = await process.stdout.receive_some()
            assert chunk, "the process died"
            *lines, heard = (heard + chunk).split(b"\n")
            for line in lines:
                said.update(json.loads(line))

    await hear("running", "outcome")
    with trio.move_on_after(order["delay_s"]):
        await hear("outcome")
    if order["fault"] == "kill":
        return said
    if order["fault"] == "drop":
        link.drop()
    await hear("outcome")
    return said


@pytest.mark.parametrize("turns", [12, matrix(200)])
@pytest.mark.lengthy
async def test_no_fault_breaks_the_promise(turns, perplexity, gemini, chromium, chat, nursery):
    random = Random(int(os.environ.get("FAULT_SEED", "1")))
    sites = {site.name: site for site in (perplexity, gemini)}
    for site in sites.values():
        site.usual_reply = slow_reply
    orders = [
        {
            "provider": random.choice(list(sites)),
            "prompt": f"topic{number}x",
            "session": random.choice([None, None, f"talk{number // 10}"]),
            "fault": FAULTS[number % len(FAULTS)],
            # Every other round of faults is timed from the first text, and not from the start.
            "after_text": (after_text := number // len(FAULTS) % 2 == 1),
            "delay_s": random.uniform(0, 0.4 if after_text else 1.5),
        }
        for number in range(turns)
    ]
    for order in orders:
        # An early kill can leave a session with no address, and its later turns with no text.
        if order["session"] and order["after_text"]:
            order["session"] += "-late"
    waiting, reports = orders[::-1], {}

    async def work():
        link = await nursery.start(Link(chromium).serve)
        while waiting:
            async with asker(link) as process:
                while waiting:
                    order = waiting.pop()
                    reports[order["prompt"]] = await carry_out(process, link, order)
                    if order["fault"] == "kill":
                        break

    async with trio.open_nursery() as workers:
        for _ in range(3):
            workers.start_soon(work)

    received = Counter(perplexity.prompts + gemini.prompts)
    assert set(received.values()) == {1}
    assert received.keys() <= reports.keys()
    tally = Counter()
    for order in orders:
        prompt, said = order["prompt"], reports[order["prompt"]]
        try:
            outcome = said.get("outcome") or (await chat.result(said["turn_id"])).to_json()
        except cdpchat.ChatError as error:
            outcome = error.to_json()
        error = outcome.get("error", {})
        tally[order["fault"], error.get("code") or outcome["state"], error.get("sent")] += 1
        text, shown = outcome.get("text") or error.get("partial_text", ""), said.get("shown", "")
        assert whole(prompt).startswith(text), order
        if "outcome" in said or not error:  # The text that a killed process had is not stored.
            assert text.startswith(shown), (order, outcome)
        if not (text or error):
            assert (outcome["state"], order["fault"] in ("stop", "cancel")) == ("stopped", True)
        assert error.get("sent", "yes") in ("unknown", "yes" if received[prompt] else "no"), order
        assert error.get("code") != "INTERNAL_ERROR"
        if outcome.get("state") == "complete":
            assert outcome["text"] == whole(prompt), order
        if order["fault"] is None and order["session"] is None:
            assert outcome.get("state") == "complete", outcome
    print(sorted(tally.items(), key=str))
    struck_after_text = {o["fault"] for o in orders if reports[o["prompt"]].get("shown")}
    assert struck_after_text == set(FAULTS), "some fault never met a turn that had text to lose"

    for name, site in sites.items():  # No lease is stuck, and no tabs have piled up.
        assert (await chat.ask(name, "last")).text == whole("last")
        assert len(await chromium.tabs(f"https://{site.host}")) <= 4
