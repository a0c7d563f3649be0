"""Generated plots, played on the stand-ins. `test_model.py` plays many more on a model."""

import os
from contextlib import suppress

import pytest
import trio
from hypothesis import HealthCheck, Phase, example, given, seed, settings

import cdpchat
from tests.library.support import Live
from tests.selection import matrix
from tests.standins import Drop, Gate
from tests.standins.catalog import standin_class
from tests.standins.sitefile import write_site_file

from .plots import PIECES, WHOLE, Plot, plots
from .support import PRIVATE, PRIVATE_CHAT, WAYS, Way

PROMPT, USERS = "How do deltas form?", "A message of the user's"
PLOTS = int(os.environ.get("CDPCHAT_PLOTS", "4"))
# The longest that a turn waits on a silent page, and then some.
HANGS_AFTER_S = 90
DEFAULT = ("plain", "chatgpt-wire")


@pytest.mark.lengthy
@pytest.mark.parametrize("way_id", [id if id in DEFAULT else matrix(id) for id in WAYS])
def test_whatever_the_user_and_the_site_do(standin_server, chromium, tmp_path_factory, way_id):
    name, capture = WAYS[way_id]

    @example(Plot(True, "early", False, True, (("send",), (), ())))
    @seed(os.environ.get("CDPCHAT_SEED", "") + way_id)
    @settings(
        max_examples=PLOTS,
        phases=[Phase.explicit, Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(plots)
    def play_out(plot):
        home = tmp_path_factory.mktemp("home")
        with standin_server.mount(standin_class(name)()) as site:
            keys = {"url": site.url, "page": site.hooks()} if name == "plain" else {}
            write_site_file(home, name, min_interval_s=0, settle_s=0, capture=capture, **keys)
            try:
                trio.run(play, Way(site, capture, chromium), home, plot)
            finally:
                trio.run(chromium.reset, standin_server.origins)

    play_out()


async def play(way, home, plot):
    site = way.site
    site.faults.late_address = plot.address == "late"
    site.faults.renames_after_s = 0.5 if plot.address == "renamed" else None
    site.faults.stop_delay_s = 0
    site.faults.reconnects = plot.reconnects
    site.seed(PRIVATE_CHAT, PROMPT if plot.lookalike else "What did the clinic say?", PRIVATE)

    with trio.fail_after(HANGS_AFTER_S):
        async with cdpchat.connect(cdp_url=way.chromium.cdp_url, home=home) as chat:
            if plot.follow_up:
                await chat.ask(site.name, "Hello", session="ours")
            ours, result = await disturbed_turn(chat, way, plot)
            with suppress(cdpchat.ChatError):
                await chat.ask(site.name, "And then?", session="ours")

    asked = [each for each in site.generations if each.prompt != USERS]
    assert site.prompts.count(PROMPT) == 1
    assert {each.conversation for each in asked} == {ours.conversation}
    assert PRIVATE_CHAT not in (result.conversation_url or "")
    if isinstance(result, cdpchat.ChatError):
        assert result.code != "INTERNAL_ERROR"
        assert WHOLE.startswith(result.partial_text or "")
    else:
        assert result.text == WHOLE if result.state == "complete" else WHOLE.startswith(result.text)


async def disturbed_turn(chat, way, plot):
    site, gates = way.site, [Gate() for _ in PIECES]
    steps = []
    for gate, acts, piece in zip(gates, plot.acts, PIECES, strict=True):
        steps += [gate, *[Drop()] * ("break" in acts), piece]
    site.reply(*steps)

    turn = await chat.start(site.name, PROMPT, session="ours")
    await gates[0].reached()
    ours, user = site.generations[-1], await way.user()
    await user.until_busy()
    for gate, acts in zip(gates, plot.acts, strict=True):
        if ours.running:
            await gate.reached()
        for act in acts:
            await do(act, user, ours)
        gate.open()
    try:
        return ours, await Live(turn).finish()
    except cdpchat.ChatError as error:
        return ours, error


async def do(act, user, ours):
    """Whatever the page does not offer at this moment is left undone."""
    site = user.site
    if act == "switch":
        await user.open_chat(PRIVATE_CHAT)
    elif act == "return" and await user.sees_link(ours.conversation):
        await user.open_chat(ours.conversation)
    elif act == "reload" and not await user.is_at_dead_address(ours.conversation):
        await user.reload()
    elif act in ("stop", "send") and ours.running and await user.can_stop_ours():
        if await user.sees_in_thread(USERS):
            return  # The stop control lingers after the reply to that message.
        await user.press_stop()
        await site.until(lambda: not ours.running)
    if act == "send" and not (ours.running and await user.can_stop_ours()):
        count = len(site.prompts)
        await user.send(USERS)
        await site.asked(count + 1)
        await site.until(lambda: not site.generations[count].running)
