"""What the recovery tests share."""

import json

from tests.frontends.support import read_until
from tests.selection import cases
from tests.standins import Gate, Painted
from tests.standins.catalog import NAMES

WHOLE = "First half, second half."


def every_site(*default):
    """Run a test on these sites by default, and on the others with --all."""
    return cases("site", {name: name for name in NAMES}, default)


def held_reply(site, more=""):
    gate = Gate()
    painted = [] if site.name == "claude" else [Painted()]  # Its stream has no room for the cue.
    site.reply(f"First half,{more}", *painted, gate, " second half.")
    return gate


async def killed_mid_answer(spawn, cli, site, *flags, more=""):
    """Kill a real `cdpchat ask`. Returns the gate that holds its answer, and its turn's id."""
    gate = held_reply(site, more)
    process = await spawn("ask", site.name, "Question", "--stream", "--no-stdin", *flags)
    await read_until(process.stdout, b"First half")
    await gate.reached()
    (turn,) = json.loads((await cli("status", "--json")).out)["turns"]
    process.kill()
    await process.wait()
    return gate, turn["turn_id"]
