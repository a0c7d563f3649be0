"""A tab's services, against a browser that does what a real one cannot be made to."""

import pytest
import trio
import trio.testing

from cdpchat._trace import Trace
from cdpchat.browser.page import PageState
from cdpchat.browser.tab import open_tab
from cdpchat.cdp import Disconnected
from cdpchat.settings.sites import builtin_site
from tests.cdp.conftest import wired

__all__ = ["wired"]

SITE = builtin_site("perplexity")


@pytest.fixture
def clock():
    return trio.testing.MockClock(rate=1)


async def answer_up_to(peer, method):
    """Returns the first such request, unanswered."""
    while (request := await peer.receive())["method"] != method:
        await peer.send(id=request["id"], result={"sessionId": "s"})
    return request


@pytest.mark.parametrize("unanswered", ["Target.attachToTarget", "Inspector.enable", "Page.enable"])
async def test_every_step_of_taking_hold_is_within_the_limit(wired, nursery, clock, unanswered):
    connection, peer = wired

    async def fall_silent():
        await answer_up_to(peer, unanswered)
        clock.jump(100)

    nursery.start_soon(fall_silent)
    with trio.fail_after(105), pytest.raises(Disconnected, match="100 s"):
        async with open_tab(connection, "t", SITE, Trace(), limit_s=100):
            pass


async def test_frames_return_though_the_first_request_for_them_is_refused(wired, nursery):
    connection, peer = wired

    async def start():
        request = await answer_up_to(peer, "Page.startScreencast")
        await peer.send(id=request["id"], result={})

    def show(state):
        tab.page.state = state
        tab.link.changed.notify()

    nursery.start_soon(start)
    async with open_tab(connection, "t", SITE, Trace()) as tab:
        show(PageState(writing=True))
        assert (await peer.answer())["method"] == "Page.stopScreencast"
        show(PageState())
        refused = await peer.receive()
        await peer.send(id=refused["id"], error={"code": -32000, "message": "Not attached"})
        with trio.fail_after(10):
            again = await peer.answer()

    assert refused["method"] == again["method"] == "Page.startScreencast"
