"""Cancelling at any point of a turn leaves nothing behind, and the next turn works."""

from collections import Counter
from contextlib import contextmanager

import pytest
import trio
import trio.testing

import cdpchat
from tests.selection import matrix
from tests.standins import Gate

from .support import Live, typed_text, ways

PHASES = ["queued", "opening", "sending", "waiting", "answering"]


class CancelAtStep(trio.abc.Instrument):
    """Counts the scheduler's steps, and cancels its scope after the given one."""

    def __init__(self, step):
        self.scope = trio.CancelScope()
        self.steps = 0
        self._step = step

    def after_task_step(self, task):
        self.steps += 1
        if self.steps == self._step:
            self.scope.cancel()


@contextmanager
def cancel_at_step(step):
    instrument = CancelAtStep(step)
    trio.lowlevel.add_instrument(instrument)
    try:
        with instrument.scope:
            yield instrument
    finally:
        trio.lowlevel.remove_instrument(instrument)


async def live_tasks():
    def names(task):
        yield task.name
        for nursery in task.child_nurseries:
            for child in nursery.child_tasks:
                yield from names(child)

    await trio.testing.wait_all_tasks_blocked()
    # These belong to the client, and end by themselves a moment after a turn does.
    passing = ("_watch_store", "shake_hands")
    return Counter(n for n in names(trio.lowlevel.current_root_task()) if not n.endswith(passing))


@pytest.fixture
def site(way):
    way.site.faults.saves_drafts = True
    return way.site


async def ask_and_cancel(chat, site, prompt, step):
    """Cancel after `step` scheduler steps, or at the first text. Returns the steps taken."""
    site.reply("Under way", Gate())
    with cancel_at_step(step) as instrument:
        async with chat.stream(site.name, prompt) as turn:
            await Live(turn).until("Under way")
            steps = instrument.steps
            instrument.scope.cancel()
            await trio.lowlevel.checkpoint()
    assert instrument.scope.cancelled_caught
    return step or steps


async def assert_nothing_left(chat, site, chromium, prompt):
    tasks = await live_tasks()
    assert site.running == [], prompt
    assert await typed_text(chromium, site) == "", prompt
    await site.until(lambda: site.draft == "", f"the draft of {prompt!r} to go")
    site.replies.clear()

    answer = await chat.ask(site.name, f"After {prompt}")

    assert (answer.state, answer.text) == ("complete", f"Echo: After {prompt}")
    assert site.prompts.count(prompt) <= 1
    assert (site.running, site.stray_presses) == ([], []), prompt
    # A client at rest keeps its connection and its tab, and a cancelled turn adds nothing to that.
    assert tasks - await live_tasks() == Counter(), prompt


@ways("wire", matrix=["page", "plain"])
@pytest.mark.parametrize("phase", PHASES)
async def test_cancel_in_each_phase(chat, site, chromium, phase):
    site.reply(*(["Under way"] if phase == "answering" else []), Gate())

    with trio.CancelScope() as scope:
        async with chat.stream(site.name, phase) as turn:
            async for event in turn:
                # Unread events coalesce, so a short phase may never be seen.
                if (
                    isinstance(event, cdpchat.Status)
                    and event.phase in PHASES[PHASES.index(phase) :]
                ):
                    scope.cancel()

    assert scope.cancelled_caught
    await assert_nothing_left(chat, site, chromium, phase)


@pytest.mark.parametrize(
    ("way", "points"),
    [("wire", 5), matrix("wire", 80), matrix("page", 40), matrix("plain", 40)],
    indirect=["way"],
)
@pytest.mark.lengthy
async def test_cancel_at_any_step(chat, site, chromium, points):
    await chat.ask(site.name, "Warm up")
    at_rest = await live_tasks()
    length = await ask_and_cancel(chat, site, "Measure", None)

    for point in range(points):
        step = 1 + length * point // (points - 1)
        await ask_and_cancel(chat, site, f"Step {step} of {length}", step)
        await assert_nothing_left(chat, site, chromium, f"Step {step} of {length}")

    assert await live_tasks() == at_rest
    sent = [prompt for prompt in site.prompts if prompt.startswith("Step")]
    assert 0 < len(sent) < points, "the sweep should fall on both sides of the send"


@ways("wire")
@pytest.mark.parametrize("points", [4, matrix(40)])
async def test_cancel_at_any_step_of_a_clients_first_turn(cdp_url, home, site, chromium, points):
    without_client = await live_tasks()
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        length = await ask_and_cancel(chat, site, "Measure", None)

    for point in range(points):
        # Squared, to fall mostly where the connection and the tab are being made.
        step = 2 + length * (point + 1) ** 2 // (points + 1) ** 2
        prompt = f"Point {point} at step {step} of {length}"
        tabs = await chromium.tabs()
        async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
            await ask_and_cancel(chat, site, prompt, step)
            await assert_nothing_left(chat, site, chromium, prompt)
            assert len((await chromium.tabs()).keys() - tabs.keys()) <= 1, prompt
        assert await live_tasks() - without_client == Counter(), prompt


@ways("wire")
@pytest.mark.parametrize("stride", [13, matrix(1)])
async def test_cancel_at_every_step_of_connecting(cdp_url, home, site, chromium, stride):
    without_client = await live_tasks()

    for step in range(2, 120, stride):
        async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
            await ask_and_cancel(chat, site, f"Step {step}", step)
        assert await live_tasks() - without_client == Counter(), step

    assert site.running == []
    assert len(await chromium.tabs()) <= 2, "the blank tab, and one of ours"
