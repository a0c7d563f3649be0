"""The stand-ins' list of chats and their faults of address, with no cdpchat in between."""

import json

import pytest

from tests.selection import cases
from tests.standins import Gate, click_chat, switch_chat, until_chat_shows
from tests.standins.catalog import NAMES
from tests.standins.switching import link

# Each is a site and its options.
VARIANTS = {name: (name, {}) for name in NAMES} | {
    "plain-socket": ("plain", {"send_over": "socket"}),
    "chatgpt-classic": ("chatgpt", {"layout": "classic"}),
    "claude-legacy": ("claude", {"legacy": True}),
}
WITH_TEMPORARY = ["chatgpt", "claude", "gemini", "perplexity"]
EDITOR = "document.querySelector('.bar [contenteditable=true], .bar textarea:not([style])')"
TEXT = "document.querySelector('main').innerText"
STOP = {
    "plain": "button.stop:not([hidden])",
    "perplexity": "[aria-label^='Stop response']",
    "gemini": ".send-button.stop",
    "chatgpt": ".control [aria-label=Stop]",
    "claude": "[data-testid=chat-input-stop]",
    "deepseek": "#control path[d^='M2 4.88']",
    "grok": "form button[aria-label=Stop]",
    "qwen": ".stop-button",
}
TEA, RICE = "aaaa-1111", "bbbb-2222"


def every_site(*default):
    return cases("site", VARIANTS, default)


@pytest.fixture
def site(request):
    name, options = request.param
    site = request.getfixturevalue(name)
    site.options |= options
    site.seed(TEA, "Where does tea grow, and since when?", "On hills.")
    site.seed(RICE, "And rice?", "In paddies.")
    return site


@pytest.fixture
def page(chromium, site):
    return Page(chromium, site)


class Page:
    def __init__(self, chromium, site):
        self.chromium, self.site = chromium, site
        self.stop = f"document.querySelector({json.dumps(STOP[site.name])})"

    async def open(self, url):
        self.tab = await self.chromium.open_tab(url)
        await self.until(f"{link('')} && {EDITOR}")

    async def get(self, expression):
        return await self.chromium.evaluate(self.tab, expression)

    async def until(self, expression):
        await self.chromium.until(self.tab, expression)

    async def shows(self, text):
        await self.until(f"{TEXT}.includes({json.dumps(text)})")

    async def is_at(self, url):
        await self.until(f"location.href === {json.dumps(url)}")

    async def switch(self, conversation=""):
        await switch_chat(self.chromium, self.tab, conversation)

    async def links(self):
        links = "[...document.querySelectorAll('#chats a')]"
        return await self.get(f"{links}.map((a) => [a.dataset.chat, a.href, a.textContent])")

    async def send(self, prompt):
        """Returns the conversation that the prompt went to."""
        count = len(self.site.prompts) + 1
        await self.get(f"{EDITOR}.focus()")
        await self.chromium.call_in(self.tab, "Input.insertText", text=prompt)
        await self.until(f"({EDITOR}.value ?? {EDITOR}.innerText).includes({json.dumps(prompt)})")
        enter = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13}
        await self.chromium.call_in(self.tab, "Input.dispatchKeyEvent", type="keyDown", **enter)
        await self.site.asked(count)
        return self.site.generations[-1].conversation

    async def send_held(self, prompt):
        gate = Gate()
        self.site.reply("First half,", gate, " second half.")
        conversation = await self.send(prompt)
        await self.shows("First half,")
        await self.until(self.stop)
        return conversation, gate


@every_site("gemini")
async def test_the_list_switches_chats_without_a_reload(site, page):
    await page.open(site.url)
    links = await page.links()
    assert links[:2] == [["", site.url, "New chat"], [RICE, site.address(RICE), "And rice?"]]
    title = "Where does tea grow, and since"
    assert links[2:] in ([[TEA, site.address(TEA), title]], [[TEA, "", title]])  # Or a button.
    # More often than a host may have connections.
    for conversation in [RICE, TEA] * 4:
        await page.switch(conversation)
    assert await page.get("location.href") == site.address(TEA)
    text = await page.get(TEXT)
    assert "On hills." in text
    assert "In paddies." not in text

    await page.get("history.back()")
    await page.shows("In paddies.")
    assert await page.send("More") == RICE

    await page.switch()
    assert await page.get("location.href") == site.url
    assert "In paddies." not in await page.get(TEXT)
    new = await page.send("Afresh")
    await page.is_at(site.address(new))
    assert (await page.links())[1] == [new, site.address(new), "Afresh"]
    assert new not in (TEA, RICE)
    assert len(site.page_loads) == 1


@every_site("claude")
async def test_the_old_thread_stays_until_the_history_arrives(site, page):
    await page.open(site.address(TEA))
    await page.shows("On hills.")
    site.faults.history_delay_s = 3

    await click_chat(page.chromium, page.tab, RICE)
    address, text = await page.get(f"[location.href, {TEXT}]")

    assert address == site.address(RICE)
    assert "On hills." in text
    await page.shows("In paddies.")


@every_site("chatgpt", "claude")
async def test_a_reply_that_is_left_behind_carries_on(site, page):
    await page.open(site.url)
    start, gate = Gate(), Gate()
    site.reply(start, "First half,", gate, " second half.")
    left = await page.send("Question")
    await page.until(page.stop)

    await page.switch(TEA)
    assert not await page.get(f"Boolean({page.stop})")
    assert await page.send("Meanwhile") == TEA
    await page.shows("Echo: Meanwhile")
    await page.switch(left)
    start.open()
    await page.shows("First half,")
    assert await page.get(f"Boolean({page.stop})")
    gate.open()
    await page.shows("First half, second half.")
    await page.until(f"!{page.stop}")

    shown = await page.get(TEXT)
    await page.open(site.address(left))
    await page.shows("second half.")
    assert shown.count("Question") == (await page.get(TEXT)).count("Question")


@every_site("deepseek")
async def test_a_late_address_comes_when_the_reply_has_ended(site, page):
    site.faults.late_address = True
    await page.open(site.url)
    new, gate = await page.send_held("Question")
    assert new not in await page.get("location.href")
    assert len(await page.links()) == 3

    gate.open()

    await page.is_at(site.address(new))
    assert (await page.links())[1][0] == new


@every_site("perplexity")
async def test_a_reply_that_ends_in_the_background_gets_only_its_link(site, page):
    site.faults.late_address = True
    await page.open(site.url)
    new, gate = await page.send_held("Question")
    await page.switch(TEA)

    gate.open()

    await page.until(link(new))
    assert await page.get("location.href") == site.address(TEA)
    assert "half" not in await page.get(TEXT)
    await page.switch(new)
    assert "First half, second half." in await page.get(TEXT)


@every_site("plain")
async def test_a_first_address_leads_nowhere_and_is_replaced(site, page):
    site.faults.renames_after_s = 0.1
    await page.open(site.url)
    new, gate = await page.send_held("Question")
    first, entries = await page.get("[location.href, history.length]")
    assert first != site.address(new)
    assert (first.startswith(site.address("")), len(first)) == (True, len(site.address(new)))

    gate.open()

    await page.is_at(site.address(new))
    assert (await page.get("history.length"), len(site.page_loads)) == (entries, 1)
    assert await site.history(first.removeprefix(site.address(""))) == []


@pytest.mark.parametrize("how", ["redirect", "in-page"])
@every_site("perplexity")
async def test_the_new_chat_address_reopens_the_last_chat(site, page, how):
    site.faults.reopens_last = how
    await page.open(site.url)
    await until_chat_shows(page.chromium, page.tab, RICE)
    assert await page.get("location.href") == site.address(RICE)
    assert len(site.page_loads) == (2 if how == "redirect" else 1)

    await page.switch()

    assert await page.send("Afresh") not in (TEA, RICE)


@every_site("deepseek")
async def test_a_reversed_thread_looks_the_same(site, page):
    site.faults.reversed_thread = True
    await page.open(site.address(TEA))
    await page.shows("On hills.")
    await page.send("More")
    await page.shows("Echo: More")

    tops = "[...document.querySelector('[style*=column-reverse]').children]"
    tops = await page.get(f"{tops}.map((node) => node.getBoundingClientRect().top)")
    text = await page.get(TEXT)
    assert tops == sorted(set(tops), reverse=True)
    assert text.index("Echo: More") < text.index("On hills.")


@every_site("plain")
async def test_the_list_works_in_scrambled_markup(site, page):
    site.faults.scrambled_markup = True
    await page.open(site.url)

    await page.switch(TEA)
    assert "On hills." in await page.get(TEXT)
    await page.switch()
    assert "On hills." not in await page.get(TEXT)


@cases("site", {name: VARIANTS[name] for name in WITH_TEMPORARY}, ["gemini"])
async def test_a_temporary_chat_is_not_listed(site, page):
    # Two sites take it from the address, and two have a switch.
    await page.open(f"{site.url}?temporary-chat=true&incognito")
    await page.get("document.querySelector('.temp-chat-button button, header button')?.click()")
    await page.send("Secret")
    await page.shows("Echo: Secret")
    assert site.messages[0].temporary
    assert len(await page.links()) == 3

    await page.open(site.url)
    assert len(await page.links()) == 3
