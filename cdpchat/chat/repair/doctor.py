"""Examining sites step by step. Nothing is sent, unless a probe is asked for."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import trio
from attrs import Factory, asdict, define, field

from cdpchat import demo
from cdpchat.browser.composer import Composer
from cdpchat.browser.responses import Tape
from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import SURVEY_TOOLS
from cdpchat.cdp import CdpError
from cdpchat.chat.chrome.backend import ChromeBackend
from cdpchat.chat.chrome.provider import LeasedTab
from cdpchat.chat.context import TurnContext, TurnRequest
from cdpchat.chat.exchange.opening import open_conversation
from cdpchat.chat.exchange.run import exchange
from cdpchat.chat.repair.check import fault_in
from cdpchat.errors import (
    AuthRequired,
    CdpUnavailable,
    ChatError,
    PromptTimeout,
    SiteChanged,
    TabBusy,
)
from cdpchat.outbound.payload import Payload
from cdpchat.settings.sites import site_names
from cdpchat_drivers.agreement import same_prose
from cdpchat_drivers.site import Site

# It dictates every word, so that a recording of the reply holds nothing of the account.
PROBE = (
    "This is a test of my chat setup. Please reply with just these, in this order: the paragraph "
    "'The quick brown fox jumps over the lazy dog.', a bulleted list of 'red apples' and "
    "'green pears', a Python code block with print(12345), and the paragraph "
    "'Then it takes a long nap in the sun.'"
)
PROBE_LIMIT_S = 180.0
BUSY_LIMIT_S = 10.0
PAGE_CATCHES_UP_S = 5.0
SEND_APPEARS_S = 2.0


@define
class Evidence:
    """What a checkup saw. It holds the account's own data, so only scrubbed parts are written."""

    site: Site
    tape: Tape = Factory(Tape)
    skeleton: str = ""
    saved_page: str = ""
    answer: str = ""


@define
class Checkup:
    """What `doctor` found out about one site.

    `controls` maps each key to the selector that found it, or to None.
    """

    provider: str
    step: str = "settings"
    signed_in: bool | None = None
    controls: dict[str, str | None] = Factory(dict)
    probe: dict[str, Any] | None = None
    error: ChatError | None = None
    evidence: Evidence | None = field(default=None, repr=False)

    @property
    def next_command(self) -> str:
        if isinstance(self.error, AuthRequired):
            return f"cdpchat login {self.provider}"
        if isinstance(self.error, CdpUnavailable | TabBusy):
            return "cdpchat status"
        if self.step == "wire":
            return f"cdpchat doctor {self.provider} --probe --report report.json"
        if isinstance(self.error, SiteChanged):
            return f"cdpchat sites learn {self.provider}"
        return f"cdpchat doctor {self.provider}"

    def to_json(self) -> dict[str, Any]:
        facts = {"provider": self.provider, "ok": self.error is None, "signed_in": self.signed_in}
        failure = self.error and {
            "step": self.step,
            "next": self.next_command,
            **self.error.to_json(),
        }
        return facts | {"controls": self.controls, "probe": self.probe} | (failure or {})


async def examine_all(
    backend: ChromeBackend,
    providers: Sequence[str],
    *,
    probe: bool = False,
    within_s: float = math.inf,
) -> list[Checkup]:
    """Examine these sites at once: by default, every one with an account."""
    known = await trio.to_thread.run_sync(site_names, backend.home)
    checkups = [Checkup(name) for name in providers or [n for n in known if n != demo.NAME]]

    async def examine(checkup: Checkup) -> None:
        with trio.move_on_after(within_s):
            await _examine(backend, checkup, probe)
            return
        checkup.error = PromptTimeout(f"{checkup.provider}: not done within {within_s:g} s.")

    async with trio.open_nursery() as nursery:
        for checkup in checkups:
            nursery.start_soon(examine, checkup)
    return checkups


async def _examine(backend: ChromeBackend, checkup: Checkup, probe: bool) -> None:
    turn = TurnContext(TurnRequest(checkup.provider, Payload(PROBE), timeout_s=PROBE_LIMIT_S))
    try:
        provider = await backend.provider(checkup.provider)
        checkup.provider, checkup.step = provider.name, "browser"
        with trio.move_on_after(BUSY_LIMIT_S) as patience:
            async with provider.workbench() as bench:
                patience.deadline = math.inf
                async with bench.open(bench.site, turn) as tab:
                    await _in_tab(bench, tab, turn, checkup, probe)
        if patience.cancelled_caught:
            raise TabBusy(
                f"{provider.name}: a turn is using its tab. Try again when that has ended."
            )
    except ChatError as error:
        error.sent, checkup.error = turn.state.sent, error
        if isinstance(error, AuthRequired):
            checkup.signed_in = False


async def _in_tab(
    bench: LeasedTab, tab: Tab, turn: TurnContext, checkup: Checkup, probe: bool
) -> None:
    checkup.evidence = evidence = Evidence(bench.site)
    tab.page.tools, tab.tap.tape = SURVEY_TOOLS, evidence.tape
    try:
        await (_probe if probe else _look)(bench, tab, turn, checkup)
    finally:
        with turn.scopes.shielded(PAGE_CATCHES_UP_S), suppress(ChatError, CdpError):
            sightings = await tab.page.watcher.sightings()
            shown = sightings.keys() if probe else ("composer", "send", "models", "upload")
            checkup.controls = {key: sightings[key] for key in sightings if key in shown}
            evidence.skeleton = await tab.page.watcher.skeleton(with_answer=False)
            evidence.saved_page = await tab.page.watcher.skeleton(with_answer=True) if probe else ""
            await tab.page.watcher.end_survey()
    # A reply may be over before a stop control shows, and some accounts have no picker.
    lost = [
        f"page.{key}"
        for key in ("composer", "send", "question", "answer", "done")
        if checkup.controls.get(key, "") is None
    ]
    if lost:
        checkup.step = "controls"
        raise SiteChanged(f"{bench.site.name}: no selector finds {', '.join(lost)}.")
    if checkup.probe and (fault := checkup.probe["fault"]):
        checkup.step = "controls"
        raise SiteChanged(f"{bench.site.name}: what page.answer finds {fault}.")
    if checkup.probe and checkup.probe["agree"] is False:
        checkup.step = "wire"
        raise SiteChanged(f"{bench.site.name}: its stream did not give what its page shows.")


async def _look(bench: LeasedTab, tab: Tab, turn: TurnContext, checkup: Checkup) -> None:
    composer = Composer(tab.link, tab.page, bench.site, turn.scopes.shielded)
    try:
        checkup.step = "opening"
        await open_conversation(tab, composer, bench.site)
        checkup.step, checkup.signed_in = "typing", True
        await composer.fill("test")  # Many sites show their send control only then.
        if bench.site.page.send:
            await tab.link.until(lambda: tab.page.state.send != "missing", SEND_APPEARS_S)
        await tab.page.watcher.sightings()
    finally:
        with turn.scopes.shielded(PAGE_CATCHES_UP_S), suppress(ChatError, CdpError):
            await composer.tidy()
            await tab.page.watcher.rest()


async def _probe(bench: LeasedTab, tab: Tab, turn: TurnContext, checkup: Checkup) -> None:
    site, transcript = bench.site, turn.transcript
    try:
        with turn.scopes.deadline:
            await exchange(tab, site, turn, bench.pace)
    finally:
        opened = transcript.phase != "opening"
        checkup.step = "answering" if turn.state.may_be_sent else "sending" if opened else "opening"
        checkup.signed_in = opened or None
    if turn.scopes.deadline.cancelled_caught:
        raise PromptTimeout(f"{site.name}: no whole answer within {PROBE_LIMIT_S:g} s.")
    assert checkup.evidence is not None
    checkup.evidence.answer = text = str(transcript.text)
    passages = await tab.page.watcher.settled_passages(PAGE_CATCHES_UP_S)
    appeared = await tab.page.watcher.appeared()
    checkup.probe = {
        "capture": transcript.capture,
        "fault": fault_in(text if transcript.capture == "page" else "\n".join(passages), appeared),
        "agree": transcript.capture == "wire" and same_prose(passages, text)
        if site.tapped
        else None,
        "model": transcript.served and transcript.served.model,
        "warnings": [asdict(warning) for warning in transcript.to_tell()],
    }
