"""Working out a site's controls and its stream from one probe, and proving them with a second."""

from collections.abc import Callable
from functools import partial
from typing import Any

import trio
from attrs import evolve, frozen

from cdpchat._background import open_background_nursery
from cdpchat.browser.composer import Composer
from cdpchat.browser.link import Link
from cdpchat.browser.tab import Tab
from cdpchat.browser.tap import Tap
from cdpchat.browser.traffic import Traffic
from cdpchat.browser.watcher import FILM_TOOLS, FilmFindings
from cdpchat.chat.chrome.provider import ChromeProvider, LeasedTab
from cdpchat.chat.context import TurnContext, TurnRequest
from cdpchat.chat.exchange.opening import open_conversation, raise_at_wall
from cdpchat.chat.exchange.refusals import SelectorFailed
from cdpchat.chat.exchange.run import exchange
from cdpchat.chat.repair.check import fault_in, is_rich
from cdpchat.chat.repair.stream import Probe, describe_stream, rehearse
from cdpchat.chat.state import End
from cdpchat.errors import ChatError, SiteChanged
from cdpchat.outbound.payload import Payload
from cdpchat.store.records import Conversation, digest
from cdpchat_drivers.markdown import Citations, to_markdown
from cdpchat_drivers.site import Selectors, Site, WireHooks

# A reply should take long enough for a stop control to show, and have blocks of several kinds,
# since a page may wrap each kind in its own way. A prompt is one line, as Enter may send it.
_SHAPE = "with a list of two items and a code block of two lines between them"
PROBES = (
    f"This is a test of my chat setup so please write two short paragraphs about clouds {_SHAPE}",
    f"Here is one more test so please write two short paragraphs about rivers {_SHAPE}",
)
# What is lost for want of each key of [page]. Those after `done` are never learned.
WITHOUT = {
    "send": "Enter is pressed to send",
    "stop": "a turn cannot be stopped",
    "question": "a conversation cannot be read from the page",
    "done": "the end is told by other signs",
    "error": "an error that the site writes into a reply may pass for part of it",
    "reasoning": "reasoning is left out, or taken for part of the answer",
    "citation": "citations stay as the page shows them",
}
NO_SURE_END = "The site gives no sure sign of the end, so answers will warn of that."
NO_STREAM = "No field of its stream adds up to the answer, so answers are read from the page."
REPLY_LIMIT_S = 180.0
NO_REPLY_S = 45.0
ENTER_WORKS_S = 3.0
QUIET_S = 4.0
QUIET_IN_DOUBT_S = 15.0
MERE_LABEL_LETTERS = 20
_LOOK_S = 0.25

Changes = dict[str, Selectors]


@frozen
class Lesson:
    """What learning found. `changed` holds the keys of [page] that have to be written.

    `unlearned` has those that a new site is left without, or that a known one has lost, each with
    what follows from that. `wire` is a description of the stream, if the site needs a new one.
    """

    changed: Changes
    unlearned: dict[str, str]
    remarks: list[str]
    wire: WireHooks | None = None


async def learn(provider: ChromeProvider, say: Callable[[str], None]) -> Lesson:
    site = provider.site
    first = TurnContext(TurnRequest(site.name))
    second = TurnContext(TurnRequest(site.name, Payload(PROBES[1]), timeout_s=REPLY_LIMIT_S))
    step, traffic = "opening the page", Traffic()
    try:
        async with provider.workbench() as bench, open_background_nursery() as nursery:
            watched = evolve(site, wire=None, upload=None)
            async with bench.open(watched, first) as tab:
                await nursery.start(_record, provider, tab.link.session.target_id, traffic)
                composer = await _open(tab, watched, first)
                step = "the first probe"
                say("Sending the first probe...")
                seen = await _film(bench, tab, composer, first, traffic)
                shown = to_markdown(seen.html, Citations()).text
                probes = [Probe(PROBES[0], shown, traffic.cut(), traffic.requests)]
                changed: dict[str, Any] = _differences(site, seen)
                state = tab.page.state
            step = "the second probe"
            say("Sending the second, through what was learned...")
            second.conversation = Conversation(document=state.document, page=digest(state.url))
            draft = evolve(site, capture="page", page=evolve(site.page, **changed))
            lesson = await _confirm(bench, draft, second, changed)
            if changed and not ("stop" in seen.sound or seen.found["stop"]):
                # The known selector stays, but on a page that has changed nothing vouches for it.
                lesson = evolve(lesson, unlearned={**lesson.unlearned, "stop": WITHOUT["stop"]})
            shown = str(second.transcript.text)
            probes.append(Probe(PROBES[1], shown, traffic.cut(), traffic.requests))
    except ChatError as error:
        error.sent = "yes" if second.state.may_be_sent else first.state.sent
        advice = error.message
        if isinstance(error, SelectorFailed):  # Its own advice is to learn the site.
            nameable = step == "opening the page" and error.key == "page.composer"
            advice = error.problem + " Name it with --composer SELECTOR." * nameable
        error.message = f"Learning failed at {step}, and nothing was written. {advice}"
        raise
    return await trio.to_thread.run_sync(_with_stream, lesson, site, probes, abandon_on_cancel=True)


async def _record(
    provider: ChromeProvider, target_id: str, traffic: Traffic, task_status: trio.TaskStatus[None]
) -> None:
    """On a session of its own, since a stream may stay open from one probe to the next."""
    turn = TurnContext(TurnRequest(provider.name))
    async with (
        provider.connection(turn, may_start=False) as connection,
        connection.open_session(target_id) as session,
    ):
        link = Link(session, turn.trace)
        await link.execute(Tap.network_switch)
        await link.serve(partial(traffic.run, link), task_status)


def _with_stream(lesson: Lesson, site: Site, probes: list[Probe]) -> Lesson:
    if site.capture == "page":
        return lesson
    works = site.wire is not None and all(rehearse(site, probe) for probe in probes)
    wire = None if works else describe_stream(site, probes)
    if not (works or wire):
        return evolve(lesson, remarks=[*lesson.remarks, NO_STREAM])
    return evolve(lesson, wire=wire, remarks=[r for r in lesson.remarks if r != NO_SURE_END])


async def _open(tab: Tab, site: Site, turn: TurnContext) -> Composer:
    composer = Composer(tab.link, tab.page, site, turn.scopes.shielded)
    tab.page.tools, tab.page.mirroring = FILM_TOOLS, False
    await open_conversation(tab, composer, site)
    await tab.page.guess()  # In a thread, the box may lose what its selector found it by.
    return composer


async def _film(
    bench: LeasedTab, tab: Tab, composer: Composer, turn: TurnContext, traffic: Traffic
) -> FilmFindings:
    page, site = tab.page, bench.site
    try:
        await composer.clear()
        await page.watcher.new_film(PROBES[0])
        await bench.pace()
        await composer.fill(PROBES[0])
        await trio.sleep(site.settle_s)  # For the send control to wake.
        await page.watcher.roll_film()
        traffic.cut()
        await _send(tab, composer, site, turn)
        await _wait_for_reply(tab, site)
        seen = await page.watcher.conclude_film(site.page)
    finally:
        with turn.scopes.shielded(5):
            await composer.tidy()
    await page.refresh()
    if not (seen and seen.found["answer"] and seen.found["composer"]):
        raise _unsure(site, "nothing in the markup tells the reply from the question")
    return seen


async def _send(tab: Tab, composer: Composer, site: Site, turn: TurnContext) -> None:
    page, prompt = tab.page, PROBES[0]
    turn.about_to_send()
    if await composer.press(prompt, page.state.url, by_enter=True, files=0) != "pressed":
        turn.not_sent()
        raise _unsure(site, "the page kept changing as we tried to send")
    if await page.watcher.enter_broke_line(prompt, ENTER_WORKS_S):  # So Enter does not send here.
        turn.not_sent()
        await composer.fill(prompt)
        turn.about_to_send()
        if not await page.watcher.press_likely_send():
            turn.not_sent()
            raise _unsure(site, "Enter does not send, and no control is plainly the one that does")


async def _wait_for_reply(tab: Tab, site: Site) -> None:
    """With no selector yet, only quiet tells the end. The second probe shows if that was wrong."""
    began = trio.current_time()
    while trio.current_time() < began + REPLY_LIMIT_S:
        raise_at_wall(tab, site)
        if (seen := await tab.page.watcher.film_progress()) is None:
            raise _unsure(site, "sending made it load another page")
        in_doubt = seen.working or seen.letters < MERE_LABEL_LETTERS
        if seen.letters and seen.quiet_s > (QUIET_IN_DOUBT_S if in_doubt else QUIET_S):
            if not seen.stoppable:
                return
        elif not (seen.letters or seen.stoppable) and seen.quiet_s > NO_REPLY_S:
            break
        await trio.sleep(_LOOK_S)
    raise _unsure(site, "no finished reply was seen")


def _differences(site: Site, seen: FilmFindings) -> Changes:
    changed: Changes = {}
    for key, selectors in seen.found.items():
        known = getattr(site.page, key)
        if key == "busy" and seen.found["stop"] and not known:
            continue
        # What works stays, and so does what one short reply may simply not have shown.
        if (known and key in seen.sound) or (key == "stop" and not selectors):
            continue
        if known or (selectors and not {"composer", "answer"} <= set(seen.sound)):
            changed[key] = tuple(selectors)
    return changed


async def _confirm(bench: LeasedTab, draft: Site, turn: TurnContext, changed: Changes) -> Lesson:
    async with bench.open(draft, turn) as tab:
        tab.page.tools = FILM_TOOLS
        with turn.scopes.deadline:
            await exchange(tab, draft, turn, bench.pace)
        if turn.scopes.deadline.cancelled_caught:
            raise _unsure(draft, "the reply never seemed to end")
        await trio.sleep(QUIET_S / 2)  # Had we ended too early, more would come.
        appeared = await tab.page.watcher.appeared()
        await tab.page.refresh()
        marked_done = tab.page.state.done
    if turn.drifted:
        raise _unsure(draft, "the message box or the send control was not found again")
    fault = (
        "was cut off" if End.CUT in turn.state else fault_in(str(turn.transcript.text), appeared)
    )
    if fault:
        raise _unsure(draft, f"the answer that the selectors gave {fault}")
    if changed.get("done") and not marked_done:
        changed = changed | {"done": ()}
    remarks = []
    if not is_rich(appeared):
        remarks.append("The reply had no paragraphs with a list or code, so check a long answer.")
    if End.INFERRED in turn.state:
        remarks.append(NO_SURE_END)
    return Lesson(changed, _unlearned(bench.site, changed), remarks)


def _unlearned(site: Site, changed: Changes) -> dict[str, str]:
    lacking = [key for key in WITHOUT if not changed.get(key, getattr(site.page, key))]
    return {key: WITHOUT[key] for key in lacking if key in changed or not site.page.answer}


def _unsure(site: Site, why: str) -> ChatError:
    return SiteChanged(f"{site.name}: {why}. Try again, or write sites/{site.name}.toml by hand.")
