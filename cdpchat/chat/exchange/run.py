"""One exchange with a site, in its tab: open the conversation, send, capture, clear up."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio
from attrs import evolve

from cdpchat.answer import Model
from cdpchat.browser.composer import Composer
from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import Anchor
from cdpchat.cdp import CdpError
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.capture import Capture
from cdpchat.chat.exchange.choosing import Chooser
from cdpchat.chat.exchange.downloads import collect_files
from cdpchat.chat.exchange.images import collect_images
from cdpchat.chat.exchange.location import Location, TabMoved
from cdpchat.chat.exchange.notices import remark_on_model, remark_on_page
from cdpchat.chat.exchange.opening import open_conversation, reload
from cdpchat.chat.exchange.research import expect_research, start_research
from cdpchat.chat.exchange.sending import Sender
from cdpchat.chat.exchange.stopping import PRESS_LIMIT_S, stop_site
from cdpchat.chat.exchange.switches import asks_for_research, switches_for
from cdpchat.chat.exchange.wire_witness import WireWitness
from cdpchat.errors import AuthRequired, ChatError, SiteChanged
from cdpchat_drivers.site import Site, Switch

CATCH_UP_S = 2.0
TIDY_LIMIT_S = 10.0

Pace = Callable[[], Awaitable[None]]


async def exchange(
    tab: Tab, site: Site, turn: TurnContext, pace: Pace, *, undo_temporary: bool = False
) -> None:
    """Ask, and return once the turn has finished or its research has begun.

    However it ends, the page is left tidy. The turn keeps its hold on the tab only if that was
    lost, or if the site may still be writing in it.
    """
    turn.transcript.site_url = site.url
    switches = switches_for(site, turn, undo_temporary=undo_temporary)
    composer = Composer(tab.link, tab.page, site, turn.scopes.shielded)
    wire = WireWitness.listen(tab, site, turn)  # Some streams open with the page.
    asking, lost = None, False
    try:
        again = turn.place.blank is not None
        await open_conversation(
            tab, composer, site, turn.conversation, switches, project=turn.project, warily=again
        )
        asking = _Asking(tab, composer, site, turn, wire, switches)
        await asking.run(pace)
    except (CdpError, TabMoved):
        lost = True
        raise
    except trio.Cancelled:
        lost = asking is not None and not await asking.stop()
        raise
    except Exception as error:
        # At a wall we touch nothing. After another failure the site may still be generating.
        if asking and tab.page.state.busy and not isinstance(error, AuthRequired):
            await asking.stop()
        raise
    finally:
        tab.tap.gate.shut()
        await (asking.clear_up() if asking else _tidy(tab, composer, site, turn))
        if not lost:
            turn.state.tab_released()


async def list_models(tab: Tab, site: Site, turn: TurnContext) -> list[Model]:
    """Open a new chat, and list its models. Nothing is sent."""
    composer = Composer(tab.link, tab.page, site, turn.scopes.shielded)
    try:
        await open_conversation(tab, composer, site)
        items = await Chooser(tab, site, turn, {}).models() if site.models else []
    finally:
        await _tidy(tab, composer, site, turn)
    return [Model(item.name, item.selected, not item.locked) for item in items]


class _Asking:
    """The part of an exchange that begins once the conversation is open."""

    def __init__(
        self,
        tab: Tab,
        composer: Composer,
        site: Site,
        turn: TurnContext,
        wire: WireWitness | None,
        switches: dict[str, Switch],
    ) -> None:
        self._tab, self._composer, self._site, self._turn = tab, composer, site, turn
        self._location = Location(tab, site, turn)
        self._chooser = Chooser(tab, site, turn, switches)
        self._sender = Sender(tab, composer, site, turn, self._location, self._chooser)
        self._capture = Capture(tab, site, turn, self._location, wire)

    async def run(self, pace: Pace) -> None:
        tab, turn, capture = self._tab, self._turn, self._capture
        if asks_for_research(self._site, turn):
            expect_research(turn)
        await self._sender.send(pace)
        end = await capture.run()
        if turn.place.research:
            turn.state.confirmed()
            await start_research(tab, self._site, turn, end)
            return
        turn.state.finished(end)
        if not self._location.strayed:
            if self._site.page.image and not capture.last_look:
                with suppress(SiteChanged):
                    await tab.page.refresh()
            await collect_images(tab, self._site, turn.transcript, capture.announced_images)
            remark_on_page(turn.transcript, tab.page.state, capture.findings, turn.conversation_url)
            look = capture.last_look
            if turn.transcript.files_made or not look or look.files:
                await collect_files(tab, self._site, turn.transcript)
            await tab.page.trace_selectors()

    async def stop(self) -> bool:
        """Stop the site. False if it may go on: the tab is out of our reach, or we are leaving."""
        self._tab.tap.gate.shut()  # A send that has yet to leave the browser never will.
        if not self._turn.state.may_be_sent:
            return True
        if self._turn.scopes.leaving:
            return False
        confirmed = await stop_site(self._turn, self._capture.stop, PRESS_LIMIT_S)
        with self._turn.scopes.shielded(CATCH_UP_S), suppress(ChatError, CdpError):
            await self._capture.catch_up()
        return confirmed or not (self._location.strayed or self._tab.link.session.closed)

    async def clear_up(self) -> None:
        tab, turn, composer = self._tab, self._turn, self._composer
        self._capture.weigh_sending(final=True)
        self._sender.note_what_went()
        remark_on_model(turn, self._chooser.model)
        if (look := self._capture.last_look) and look.box_is_empty and not composer.draft:
            anchor = look.anchor
            with turn.scopes.shielded(TIDY_LIMIT_S), suppress(ChatError, CdpError):
                await tab.page.leave()
        else:
            files = turn.state.sent != "yes" and self._sender.uploads.count > 0
            strayed = self._location.strayed
            anchor = await _tidy(tab, composer, self._site, turn, files=files, strayed=strayed)
        if turn.state.may_be_sent:
            self._location.note_end(anchor)
        elif tab.tap.gate.withheld and turn.conversation and turn.conversation.url:
            # The page shows a message that never went, and has to be loaded again.
            turn.conversation = evolve(turn.conversation, document=None)


async def _tidy(
    tab: Tab,
    composer: Composer,
    site: Site,
    turn: TurnContext,
    *,
    files: bool = False,
    strayed: bool = False,
) -> Anchor | None:
    """Leave the page as it was found. Returns the turn's anchor."""
    draft_is_back, anchor = False, None
    with turn.scopes.shielded(TIDY_LIMIT_S):
        with suppress(ChatError, CdpError):
            if files and not strayed and not await tab.page.watcher.remove_files():
                await composer.clear()
                await reload(tab, site)  # The one sure way to be rid of them.
        with suppress(ChatError, CdpError):
            draft_is_back = not strayed and await composer.tidy()
        with suppress(ChatError, CdpError):
            anchor = await tab.page.watcher.rest()
    if composer.draft and draft_is_back:
        turn.transcript.warn(
            "DRAFT_SET_ASIDE", "The message box held a draft. It was not sent, and is back there."
        )
    elif composer.draft:
        turn.transcript.warn(
            "DRAFT_LOST",
            "The message box held a draft. It was not sent, but could not be put back.",
        )
    return anchor
