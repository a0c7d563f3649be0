"""The user changes something under a running client: its browser, or what its tab shows."""

import trio

import cdpchat
from cdpchat.browser.page import Page
from cdpchat_drivers import markdown
from tests.library.support import Live, codes, only_tab
from tests.standins.link import Link

from .support import WHOLE, held_reply


async def test_after_a_change_of_browser_the_old_link_lasts_only_while_a_turn_needs_it(
    link, nursery, chromium, perplexity, plain, home
):
    new_link = await nursery.start(Link(chromium).serve)
    gate = held_reply(perplexity)
    (home / "config.toml").write_text(f'cdp_url = "{link.cdp_url}"')
    async with cdpchat.connect() as chat:
        turn = await chat.start("perplexity", "Question")
        await Live(turn).until("First half")
        (home / "config.toml").write_text(f'cdp_url = "{new_link.cdp_url}"')
        assert (await chat.ask("plain", "Hello")).text == "Echo: Hello"
        gate.open()

        answer = await chat.result(turn.id)

        assert (answer.text, codes(answer)) == (WHOLE, [])
        await link.unused()


async def test_a_tab_that_is_taken_to_another_host_during_a_conversion_is_recovered(
    chat, chromium, perplexity, plain, site_file, monkeypatch
):
    site_file("perplexity", min_interval_s=0, settle_s=0, capture="page")
    converting, moved, convert = trio.Event(), trio.Event(), markdown.to_markdown

    def slowly(html, citations):
        if "First half" in html:
            trio.from_thread.run_sync(converting.set)
            trio.from_thread.run(moved.wait)
        return convert(html, citations)

    monkeypatch.setattr(markdown, "to_markdown", slowly)
    take_report = Page.take_report

    def noticing(page, report):
        take_report(page, report)
        if page.state.wall:
            moved.set()

    monkeypatch.setattr(Page, "take_report", noticing)
    gate = held_reply(perplexity)
    turn = await chat.start("perplexity", "Question")
    await converting.wait()
    await chromium.call_in(await only_tab(chromium, perplexity), "Page.navigate", url=plain.url)
    await moved.wait()
    gate.open()

    answer = await chat.result(turn.id)

    assert (answer.state, answer.text, codes(answer)) == ("complete", WHOLE, ["RECOVERED"])


async def test_a_stop_reaches_the_site_though_the_tab_was_taken_elsewhere(
    chat, chromium, perplexity
):
    held_reply(perplexity)
    turn = await chat.start("perplexity", "Question")
    await Live(turn).until("First half")
    await chromium.call_in(await only_tab(chromium, perplexity), "Page.navigate", url="about:blank")
    with trio.fail_after(30):
        while await anext(turn) != cdpchat.Status("recovering"):
            pass

    await turn.stop()

    assert (turn.answer.state, perplexity.generations[0].stopped) == ("stopped", True)
    assert "STOP_UNCONFIRMED" not in codes(turn.answer)
