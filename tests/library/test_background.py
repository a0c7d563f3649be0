"""Turns in the background. The browser is headed, since a headless one drops no hidden input."""

import pytest
import trio

import cdpchat
from tests.standins import Painted, pieces

from .support import ways

REPLY = "The first few words, and then a good many more that a hidden page would never paint."
KEYS = "the user keeps typing all the while "
NOTEPAD = (
    "data:text/html,<textarea autofocus></textarea>"
    "<script>blurs = 0; addEventListener('blur', () => blurs++, true)</script>"
)


@pytest.fixture
async def chat(headed_chromium, home):
    async with cdpchat.connect(cdp_url=headed_chromium.cdp_url, home=home) as client:
        yield client


@pytest.fixture
def site(way):
    way.site.faults.paints_on_frames = True
    way.site.reply(REPLY[:20], Painted(), *pieces(REPLY[20:], 8))
    return way.site


@ways("wire", matrix=["page", "plain"])
async def test_a_user_who_types_in_another_tab_keeps_the_focus_and_the_clipboard(
    chat, way, site, headed_chromium, desktop
):
    notepad = await headed_chromium.open_tab(NOTEPAD)
    await headed_chromium.until(notepad, "document.hasFocus() && document.querySelector(':focus')")
    await headed_chromium.evaluate(notepad, "blurs = 0")
    answered = trio.Event()
    typed = []

    async def keep_typing():
        while not answered.is_set():
            await desktop.type(KEYS)
            typed.append(KEYS)

    with desktop.copied("the user's own clipping"):
        await desktop.until_clipboard("the user's own clipping")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_typing)
            answer = await chat.ask(way.provider, "Two lines\nfrom behind")
            answered.set()
        assert await desktop.clipboard() == "the user's own clipping"

    assert (answer.text, answer.capture) == (REPLY, way.capture)
    assert site.prompts == ["Two lines\nfrom behind"]
    await headed_chromium.until(notepad, f"document.activeElement.value === {''.join(typed)!r}")
    assert await headed_chromium.evaluate(notepad, "blurs") == 0


@ways("page", matrix=["wire", "plain"])
async def test_a_minimised_window_answers_in_full_and_stays_minimised(
    chat, way, site, headed_chromium
):
    notepad = await headed_chromium.open_tab(NOTEPAD)
    window = (await headed_chromium.call("Browser.getWindowForTarget", targetId=notepad))[
        "windowId"
    ]

    async def set_state(state):
        bounds = {"windowState": state}
        await headed_chromium.call("Browser.setWindowBounds", windowId=window, bounds=bounds)

    await set_state("minimized")
    try:
        await headed_chromium.until(notepad, "document.hidden")
        answer = await chat.ask(way.provider, "Anyone there?")
        after = await headed_chromium.call("Browser.getWindowBounds", windowId=window)
    finally:
        await set_state("normal")

    assert (answer.text, answer.capture) == (REPLY, way.capture)
    assert after["bounds"]["windowState"] == "minimized"
