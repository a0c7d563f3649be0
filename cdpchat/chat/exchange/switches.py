"""Whether a site can do what the caller chose, as far as its description tells."""

import re

from attrs import evolve

from cdpchat.chat.context import TurnContext
from cdpchat.errors import AttachmentFailed, InvalidRequest, ModelUnavailable
from cdpchat_drivers.site import Site, Switch
from cdpchat_policy import quoted


def check_choices(site: Site, turn: TurnContext) -> None:
    """Refuse before the browser is touched: a choice is never dropped in silence."""
    if turn.request.choices.model and site.models is None:
        raise ModelUnavailable(f"{site.name} has no model picker that we know. Ask without model.")
    if turn.request.payload.attachments and site.upload is None:
        raise AttachmentFailed(
            f"{site.name} has no upload that we know. Text can go as context files (--file)."
        )
    if turn.request.choices.temporary and site.temporary is None:
        raise InvalidRequest(f"{site.name} has no temporary chats. Ask without temporary.")
    if turn.request.choices.temporary and turn.conversation and not turn.conversation.temporary:
        raise InvalidRequest("This session's chat is an ordinary one. Add new_chat to leave it.")
    if asks_for_research(site, turn) and turn.temporary:
        raise InvalidRequest(
            f"{site.name} keeps no temporary chat for as long as research takes. "
            "Ask without temporary."
        )
    switches_for(site, turn)


def asks_for_research(site: Site, turn: TurnContext) -> bool:
    """Whether the turn's answer is a report that comes only after its stream has ended."""
    modes = [mode.casefold() for mode in turn.request.choices.modes]
    return bool(site.research and site.wire and "research" in modes)


def switches_for(
    site: Site, turn: TurnContext, *, undo_temporary: bool = False
) -> dict[str, Switch]:
    """The settings to make, by name. `undo_temporary` is for a toggle that a turn left on."""
    switches: dict[str, Switch] = {}
    if turn.request.choices.temporary and site.temporary and turn.conversation is None:
        switches["temporary"] = site.temporary
    elif undo_temporary and (toggle := site.temporary) and toggle.item and not toggle.shows:
        switches["ordinary chat"] = evolve(toggle, off=True)
    for spelling in turn.request.choices.modes:
        name = re.sub(r"^effort\W+", "", spelling.casefold()).replace("_", "-").replace(" ", "-")
        name = {"deep-research": "research", "think": "thinking"}.get(name, name)
        if name not in site.modes:
            known = f"It has: {', '.join(site.modes)}." if site.modes else "It has none."
            raise InvalidRequest(f"{site.name} has no mode {quoted(spelling)}. {known}")
        for other, switch in switches.items():
            if other != name and _exclude_each_other(switch, site.modes[name]):
                raise InvalidRequest(f"{site.name}: modes {other} and {name} cannot go together.")
        switches[name] = site.modes[name]
    return switches


def _exclude_each_other(a: Switch, b: Switch) -> bool:
    """Two places of one slider, two names of one list, or one toggle both on and off."""
    if a.slider or not a.item or a.item != b.item:
        return bool(a.slider) and a.slider == b.slider
    return a.names != b.names or (a.position == b.position and a.off != b.off)
