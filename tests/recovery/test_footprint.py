"""What cdpchat costs the browser, during a turn and after it."""

import pytest
import trio
import trio.testing

from tests.library.support import codes, only_tab
from tests.selection import matrix
from tests.standins import Gate, Painted, Pause, Unlisted

SUSPEND, RESUME = "Page.stopScreencast", "Page.startScreencast"


def steadily(count):
    """Sixty words a second."""
    return [step for number in range(count) for step in (f"word{number} ", Pause(1 / 60))]


async def looks_at_a_change(chromium, tab):
    """Our world has its own prototypes, so this counts the watcher's looks and nothing else."""
    count = "looks = 0; Element.prototype.checkVisibility = () => ++looks > 0"
    change = "document.body.append('x'); new Promise((r) => setTimeout(() => r(looks), 300))"
    return await chromium.evaluate(tab, f"{count}; {change}", world="cdpchat")


@pytest.fixture
def clock():
    return trio.testing.MockClock(rate=1)


async def test_an_idle_client_sends_nothing_and_leaves_the_tab_hidden(
    linked, link, perplexity, chromium, clock
):
    perplexity.reply(*steadily(30))
    await linked.ask("perplexity", "Hello")
    tab = await only_tab(chromium, perplexity)
    await link.carried("Target.detachFromTarget")
    await chromium.until(tab, "document.hidden")  # Which a screencast would prevent.
    await trio.testing.wait_all_tasks_blocked(0.1)
    carried = link.bytes_carried

    await chromium.evaluate(tab, "fetch('/api/auth/session').then(() => document.body.append('x'))")
    clock.jump(50)
    await trio.testing.wait_all_tasks_blocked(0.1)

    assert link.bytes_carried == carried


async def test_the_watcher_ends_with_the_turn_though_the_page_is_busy(chat, perplexity, chromium):
    perplexity.reply("So far", gate := Gate(), ", so good.")
    turn = await chat.start("perplexity", "Hello")
    await gate.reached()
    tab = await only_tab(chromium, perplexity)
    hog = "setInterval(() => { for (const t = Date.now(); Date.now() < t + 100; ); })"
    await chromium.evaluate(tab, f"hog = {hog}")
    gate.open()
    await chat.result(turn.id)
    await chromium.evaluate(tab, "clearInterval(hog)")

    assert await looks_at_a_change(chromium, tab) == 0


async def test_frames_are_suspended_while_the_page_writes_and_return_at_a_pause(
    linked, link, perplexity
):
    perplexity.reply(*steadily(60), gate := Gate(), "The end.")
    turn = await linked.start("perplexity", "Hello")
    await link.carried(SUSPEND)
    await link.carried(RESUME, times=2)
    gate.open()

    assert codes(await linked.result(turn.id)) == []
    assert link.commands.count(SUSPEND) == 1


@pytest.mark.parametrize("words", [matrix(12), 14, matrix(16), 90])
async def test_a_page_that_needs_frames_is_not_behind_when_it_checks_the_wire(
    chat, perplexity, chromium, words
):
    perplexity.faults.paints_on_frames = True
    perplexity.reply("Well, ", Painted(), *steadily(words), "the end.", Pause(0.1))

    answer = await chat.ask("perplexity", "Hello")

    shown = "document.querySelector('.prose').textContent.trim()"  # Hidden, it draws no more.
    assert await chromium.evaluate(await only_tab(chromium, perplexity), shown) == answer.text


@pytest.mark.parametrize("words", [14, matrix(20), matrix(90)])
async def test_a_page_that_needs_frames_shows_up_what_the_wire_lacks(chat, perplexity, words):
    postscript = " A closing passage, which the page shows and our decoder knows nothing of."
    perplexity.faults.paints_on_frames = True
    perplexity.reply("Well, ", Painted(), *steadily(words), Unlisted(postscript), Pause(0.1))

    answer = await chat.ask("perplexity", "Hello")

    assert answer.text.endswith(postscript)
    assert codes(answer) == ["WIRE_INCOMPLETE"]


async def test_no_watcher_is_left_in_a_tab_that_the_user_is_chatting_in(chat, perplexity, chromium):
    await chat.ask("perplexity", "One")
    theirs = await only_tab(chromium, perplexity)
    stop = "Object.assign(document.createElement('button'), {ariaLabel: 'Stop response (Esc)'})"
    await chromium.evaluate(
        theirs, f"history.pushState(null, '', '/search/theirs'); document.body.append({stop})"
    )

    await chat.ask("perplexity", "Two")

    assert len(await chromium.tabs(perplexity.url)) == 2
    assert await looks_at_a_change(chromium, theirs) == 0


@pytest.mark.parametrize("harm", ["hang", "crash"])
async def test_a_tab_that_broke_between_turns_is_replaced(chat, perplexity, chromium, harm):
    first = await chat.ask("perplexity", "One")
    tab = await only_tab(chromium, perplexity)
    with trio.move_on_after(1):  # Neither sends a reply.
        await (
            chromium.evaluate(tab, "for (;;);")
            if harm == "hang"
            else chromium.call_in(tab, "Page.crash")
        )

    assert (await chat.ask("perplexity", "Two", session=first.session)).text == "Echo: Two"
    await chromium.until_closed(tab)
    assert await only_tab(chromium, perplexity) != tab
