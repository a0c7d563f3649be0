"""What the user, and their other extensions, do to a turn."""

import json
import os

import pytest
import trio

import cdpchat
from cdpchat.extension.places import extension_id
from tests.library.support import Live, codes, failure
from tests.selection import matrix
from tests.standins import Gate
from tests.standins.waiting import patiently

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it would write to the user's registry")

FRAMER = {
    "manifest_version": 3,
    "name": "framer",
    "version": "1",
    "content_scripts": [{"matches": ["https://*/*"], "js": ["framer.js"]}],
    "web_accessible_resources": [{"resources": ["frame.html"], "matches": ["https://*/*"]}],
}
FRAMES_ON = """
const frame = document.createElement("iframe");
frame.src = chrome.runtime.getURL("frame.html");
const isDue = () => !frame.isConnected && document.body.innerText.includes(%s);
const add = () => isDue() && document.body.append(frame);
new MutationObserver(add).observe(document, { subtree: true, childList: true });
add();
"""


@pytest.mark.parametrize(("cue", "sent"), [("So far", "yes"), matrix("", "no")])
async def test_another_extensions_frame(start, home, perplexity, tmp_path, cue, sent):
    (other := tmp_path / "framer").mkdir()
    (other / "manifest.json").write_text(json.dumps(FRAMER))
    (other / "framer.js").write_text(FRAMES_ON % json.dumps(cue))
    (other / "frame.html").write_text("Fill in a password?")
    browser = await start(port=True, others=[other])
    perplexity.reply("So far", Gate())

    async with cdpchat.connect(home=home) as chat:
        error = await failure(chat.ask("perplexity", "Hello"))

    assert (error.code, error.sent) == ("CDP_UNAVAILABLE", sent)
    assert "another extension" in error.message
    assert "cdpchat config unset extension" in error.message
    assert (len(perplexity.page_loads), len(await browser.tabs("https:"))) == (1, 1)


async def test_the_popup_shows_a_turn_and_stops_it(start, home, perplexity):
    browser = await start(port=True)
    perplexity.reply("So far", Gate())
    async with cdpchat.connect(home=home) as chat, chat.stream("perplexity", "Secret") as turn:
        live = Live(turn)
        await live.until("So far")
        popup = await browser.open_tab(f"chrome-extension://{extension_id()}/popup.html")
        await browser.until(popup, "document.querySelector('li button')")
        shown = await browser.evaluate(popup, "document.body.innerText")
        await browser.evaluate(popup, "document.querySelector('li button').click()")
        answer = await live.finish()
    assert ("Linked" in shown, "perplexity" in shown, "Secret" in shown) == (True, True, False)
    assert (answer.state, answer.text, len(perplexity.stops)) == ("stopped", "So far", 1)


@pytest.mark.lengthy
async def test_cancel_on_the_bar_is_a_stop(start, home, perplexity, desktop):
    await start(desktop=desktop)
    perplexity.reply("So far", Gate())

    async def press_cancel():
        """Closing the bar is the same, and its cross has a known place. Another bar comes first."""
        with patiently("the bar"):
            while True:
                await desktop.click(1166, 115)
                await trio.sleep(0.5)

    async with cdpchat.connect(home=home) as chat:
        async with chat.stream("perplexity", "Hello") as turn, trio.open_nursery() as nursery:
            live = Live(turn)
            await live.until("So far")
            nursery.start_soon(press_cancel)
            answer = await live.finish()
            nursery.cancel_scope.cancel()
        loads = len(perplexity.page_loads)
        after = await chat.ask("perplexity", "Again")

    assert (answer.state, answer.text, codes(answer)) == ("stopped", "So far", ["STOP_UNCONFIRMED"])
    assert (loads, after.text, perplexity.prompts) == (1, "Echo: Again", ["Hello", "Again"])


async def test_over_a_port_a_tab_that_memory_saver_discarded_is_not_left(start, home, perplexity):
    browser = await start(port=True)
    discard = """chrome.debugger.getTargets()
      .then((all) => chrome.tabs.discard(all.find(({ url }) => url.startsWith("https:")).tabId))"""
    async with cdpchat.connect(home=home, cdp_url=browser.cdp_url) as chat:
        await chat.ask("perplexity", "One", session="s")
        popup = await browser.open_tab(f"chrome-extension://{extension_id()}/popup.html")
        await browser.until(popup, "chrome.tabs")
        await browser.evaluate(popup, discard)
        answer = await chat.ask("perplexity", "Two", session="s")
    assert (answer.text, len(await browser.tabs("https:"))) == ("Echo: Two", 1)
