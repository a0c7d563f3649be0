"""Turns share a browser with one another, and with its user."""

from itertools import pairwise

import cdpchat
from tests.standins import Gate

from .support import Live, only_tab, ways


async def test_turns_of_one_provider_run_one_at_a_time_in_order(chat, perplexity):
    gate = Gate()
    perplexity.reply("Echo: 0", gate)
    prompts = [str(number) for number in range(5)]

    turns = [await chat.start("perplexity", prompt) for prompt in prompts]
    await Live(turns[0]).until("Echo: 0")
    assert perplexity.prompts == ["0"]
    gate.open()
    answers = [await chat.result(turn.id) for turn in turns]

    assert perplexity.prompts == prompts
    assert [answer.text for answer in answers] == [f"Echo: {prompt}" for prompt in prompts]


@ways("wire")
async def test_sends_keep_the_sites_interval(chat, way):
    way.configure(min_interval_s=1.5)

    for prompt in ["one", "two"]:
        await chat.ask("perplexity", prompt)

    # The margin is for the first request having been slower to arrive than the second.
    assert min(b - a for a, b in pairwise(way.site.prompt_times)) > 1


async def test_two_clients_take_turns(chat, cdp_url, home, perplexity):
    gate = Gate()
    perplexity.reply("Mine", gate, " alone.")
    first = await chat.start("perplexity", "First")
    await gate.reached()

    async with cdpchat.connect(cdp_url=cdp_url, home=home) as other:
        second = await other.start("perplexity", "Second")
        assert (await other.result(second.id, wait_s=1)).state == "running"
        assert perplexity.prompts == ["First"]
        gate.open()
        assert (await other.result(second.id)).text == "Echo: Second"

    assert (await chat.result(first.id)).text == "Mine alone."


async def test_providers_run_in_parallel_and_fail_apart(chat, chromium, perplexity, plain):
    gate = Gate()
    perplexity.reply("Doomed", Gate())
    plain.reply("Unharmed", gate, " to the end.")
    doomed = await chat.start("perplexity", "Hello")
    unharmed = await chat.start("plain", "Hello")
    await Live(doomed).until("Doomed")
    await Live(unharmed).until("Unharmed")

    await chromium.close_tab(await only_tab(chromium, perplexity))
    await doomed.stop()
    gate.open()

    assert (doomed.answer.state, doomed.answer.text) == ("stopped", "Doomed")
    assert len(perplexity.stops) == 1
    assert (await chat.result(unharmed.id)).text == "Unharmed to the end."
    assert (await chat.ask("perplexity", "Again")).text == "Echo: Again"


@ways("wire", matrix=["plain"])
async def test_a_beforeunload_dialog_does_not_hang_the_next_chat(chat, way):
    way.site.faults.asks_before_unload = True

    answers = [await chat.ask(way.provider, prompt) for prompt in ["one", "two"]]

    assert [answer.text for answer in answers] == ["Echo: one", "Echo: two"]
    assert way.site.page_loads == ["/", "/"]


@ways("wire", matrix=["plain"])
async def test_the_users_own_tab_on_the_site_is_untouched(cdp_url, home, way, chromium):
    composer = "document.querySelector('#ask-input, textarea')"
    tab = await chromium.open_tab(way.site.url)
    await chromium.until(tab, composer)
    await chromium.evaluate(tab, f"window.sameDocument = true; {composer}.focus()")
    await chromium.call_in(tab, "Input.insertText", text="Half a thought")

    async with cdpchat.connect(cdp_url=cdp_url, home=home) as chat:
        answer = await chat.ask(way.provider, "Hello")

    assert (answer.text, way.site.prompts) == ("Echo: Hello", ["Hello"])
    state = f"[location.href, window.sameDocument, {composer}.value ?? {composer}.textContent]"
    assert await chromium.evaluate(tab, state) == [way.site.url, True, "Half a thought"]
    assert await chromium.evaluate(tab, "document.visibilityState") == "visible"
