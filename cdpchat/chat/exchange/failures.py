"""The ways in which a turn fails after the press."""

from attrs import evolve

from cdpchat.browser.page import PageState
from cdpchat.browser.tab import Tab
from cdpchat.chat.exchange.opening import raise_at_wall, site_is_down
from cdpchat.chat.exchange.refusals import (
    SelectorFailed,
    explain,
    refusal_for_status,
    refusal_for_wall,
)
from cdpchat.chat.exchange.wire_witness import WireWitness
from cdpchat.errors import AttachmentFailed, ChatError, InputRequired, SiteChanged, SiteError
from cdpchat_drivers.events import Refused
from cdpchat_drivers.site import Site

ERROR_BODY_S = 1.0


async def raise_if_refused(tab: Tab, site: Site, wire: WireWitness | None) -> None:
    """A limit that only the page shows is left to `ending`, since an answer may come with it."""
    _raise_if_withheld(tab, site)
    sends = [response for response in tab.tap.responses if response.role == "send"]
    refused = next((response for response in sends if response.refused), None)
    wall = tab.page.state.wall
    if refused or (wire and wall and wall.kind == "error"):
        # The body may say more, such as when a limit ends.
        await tab.link.until(lambda: all(r.closed_at for r in sends), ERROR_BODY_S)
    said = wire.end if wire and isinstance(wire.end, Refused) else None
    if refused and (said is None or said.code == "SITE_ERROR" or refused.challenged):
        vague = refusal_for_status(refused.status or 0, None).code == "SITE_ERROR"
        if said is None or refused.challenged or not vague:
            raise http_error(tab, site)
    if said:
        wait = said.retry_after_s or (refused.retry_after_s if refused else None)
        raise explain(site.name, evolve(said, retry_after_s=wait))
    raise_at_wall(tab, site, but_limits=True)


def http_error(tab: Tab, site: Site) -> ChatError:
    responses = sorted(tab.tap.responses, key=lambda response: response.role != "send")
    response = next(response for response in responses if response.refused)
    if response.challenged:
        return explain(site.name, refusal_for_wall("challenge", ""))
    return explain(site.name, refusal_for_status(response.status or 0, response.retry_after_s))


def no_answer(state: PageState, site: Site, *, sent: bool, only_thought: bool) -> ChatError:
    """`SITE_CHANGED` is for when nothing shows that the site itself has failed, or is waiting."""
    name = site.name
    kind, words = (state.stand_in.kind, state.stand_in.words) if state.stand_in else ("", "")
    shows = f" It shows: {words!r}." if words else ""
    if state.empty_page:
        return site_is_down(site, state.empty_page)
    if kind == "approval":
        return InputRequired(f"{name}: the site waits for your approval in the browser.{shows}")
    if state.composer == "covered":
        return InputRequired(f"{name}: a dialog opened as we sent. Answer it in the browser.")
    if state.notice:
        return explain(name, refusal_for_wall("error", state.notice))
    if kind == "failure":
        return explain(name, refusal_for_wall("error", words))
    if kind == "thinking" or only_thought:
        return SiteError(f"{name}: the site ended the turn with no answer.{shows} Ask again.")
    if not sent:
        by_enter = "" if site.page.send else " If Enter does not send there, set page.send."
        return SiteChanged(
            f"{name}: nothing happened when we sent the prompt, and we did not try twice. "
            f"Look at the site before you ask again.{by_enter}"
        )
    problem = "the site took the prompt, but no answer was found"
    return SelectorFailed(
        name, "page.answer", problem, "Look at the conversation, which may show one."
    )


def _raise_if_withheld(tab: Tab, site: Site) -> None:
    gate = tab.tap.gate
    match gate.objection if gate.withheld else None:
        case "signed-out":
            raise explain(site.name, refusal_for_wall("sign-in", ""))
        case "not-temporary":
            raise SiteChanged(
                f"{site.name}: the page was about to start an ordinary chat, and we held it back. "
                "Ask without temporary, or on the site itself."
            )
        case "not-in-project":
            raise SiteChanged(
                f"{site.name}: the page was about to start a chat outside the project, and we held "
                "it back. Begin the chat on the site, and give its address as conversation."
            )
        case "files-missing":
            raise AttachmentFailed(
                f"{site.name}: the page was about to send without all the files, and we held it "
                "back. Try them by hand to see why."
            )
        case "strange-files":
            raise InputRequired(
                f"{site.name}: the page was about to send a file that is not ours, and we held it "
                "back. Remove it in the browser if it is still there, then ask again."
            )
