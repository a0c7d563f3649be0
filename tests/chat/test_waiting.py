"""Nothing slow in one turn holds up another."""

import threading
from types import SimpleNamespace

import pytest
import trio
from trio.testing import assert_checkpoints, wait_all_tasks_blocked

import cdpchat
from cdpchat import outbound
from cdpchat._signal import Signal
from cdpchat.browser.page import Page
from cdpchat.chat.exchange import page_witness
from cdpchat.chat.queue import Arrivals
from cdpchat_drivers import markdown


class Slow:
    """Makes a blocking function wait for `go_on` if its argument starts with "slow"."""

    def __init__(self, monkeypatch, module, name):
        self._began, self.go_on = threading.Event(), threading.Event()
        function = getattr(module, name)

        def slowly(first, *rest):
            if first.startswith("slow"):
                self._began.set()
                assert self.go_on.wait(30), "the event loop never let it go on"
            return function(first, *rest)

        monkeypatch.setattr(module, name, slowly)

    async def began(self):
        assert await trio.to_thread.run_sync(self._began.wait, 30)


async def test_a_long_scan_holds_up_only_its_own_provider(monkeypatch):
    scan, started = Slow(monkeypatch, outbound, "admit"), []

    async def start(provider, prompt):
        await chat.start(provider, prompt)
        started.append(prompt)

    # Nothing listens at this address, so the turns fail once they have been taken in.
    async with cdpchat.connect(cdp_url="http://127.0.0.1:1") as chat, trio.open_nursery() as tasks:
        tasks.start_soon(start, "claude", "slow")
        await scan.began()
        tasks.start_soon(start, "claude", "behind it")
        with trio.fail_after(20):
            await start("gemini", "beside it")
        scan.go_on.set()
    assert started == ["beside it", "slow", "behind it"]


async def test_a_request_that_leaves_the_line_lets_nobody_overtake(nursery):
    arrivals, first, leaving = Arrivals(), [], trio.CancelScope()

    async def stand(name, providers, scope):
        with scope, arrivals.arrive(providers) as wait_to_be_first:
            await wait_to_be_first()
            first.append(name)

    with arrivals.arrive(["a"]):
        for name, providers in {"leaves": "a", "both": "ab", "last": "b"}.items():
            scope = leaving if name == "leaves" else trio.CancelScope()
            nursery.start_soon(stand, name, providers, scope)
            await wait_all_tasks_blocked()
        leaving.cancel()
        await wait_all_tasks_blocked()
        assert first == []
    await wait_all_tasks_blocked()
    assert first == ["both", "last"]


@pytest.fixture
def page():
    return Page(None, SimpleNamespace(tapped=None))


def show(page, keep, *blocks):
    page.take_report({"serial": 1, "state": {}, "keep": keep, "blocks": list(blocks)})


async def test_a_page_is_converted_off_the_event_loop_and_no_change_is_lost(monkeypatch, page):
    conversion, witness = (
        Slow(monkeypatch, markdown, "to_markdown"),
        page_witness.PageWitness(page),
    )
    show(page, 0, "slow", "<p>two</p>")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(witness.read, [])
        await conversion.began()
        show(page, 1, "<p>2</p>")
        conversion.go_on.set()
    assert str(witness.text) == "slow\n\ntwo"
    await witness.read([])
    assert str(witness.text) == "slow\n\n2"


async def test_a_reading_that_is_cancelled_loses_no_change(page):
    witness = page_witness.PageWitness(page)
    show(page, 0, "<p>one</p>", "<p>two</p>")
    await witness.read([])
    show(page, 0, "<p>1</p>", "<p>two</p>")
    with trio.CancelScope() as scope:
        scope.cancel()
        await witness.read([])
    await witness.read([])
    assert (scope.cancelled_caught, str(witness.text)) == (True, "1\n\ntwo")


async def test_waiting_for_what_already_holds_is_a_checkpoint():
    with assert_checkpoints():
        assert await Signal().until(lambda: True, 1)
