"""Whether a site can do what the caller wishes, as far as its description tells."""

import re

from attrs import evolve

from cdpchat.chat.job import Job
from cdpchat.errors import AttachmentFailed, InvalidRequest, ModelUnavailable
from cdpchat_drivers.site import Site, Switch
from cdpchat_policy import quoted


def check_wishes(site: Site, job: Job) -> None:
    """Refuse before the browser is touched: a wish is never dropped in silence."""
    if job.wishes.model and site.models is None:
        raise ModelUnavailable(f"{site.name} has no model picker that we know. Ask without model.")
    if job.payload.attachments and site.upload is None:
        raise AttachmentFailed(
            f"{site.name} has no upload that we know. Text can go as context files (--file)."
        )
    if job.wishes.temporary and site.temporary is None:
        raise InvalidRequest(f"{site.name} has no temporary chats. Ask without temporary.")
    if job.wishes.temporary and job.conversation and not job.conversation.temporary:
        raise InvalidRequest("This session's chat is an ordinary one. Add new_chat to leave it.")
    switches_for(site, job)


def switches_for(site: Site, job: Job) -> dict[str, Switch]:
    switches: dict[str, Switch] = {}
    if job.wishes.temporary and site.temporary and job.conversation is None:
        switches["temporary"] = site.temporary
    elif job.undo_temporary and (toggle := site.temporary) and toggle.item and not toggle.shows:
        switches["ordinary chat"] = evolve(toggle, off=True)
    for spelling in job.wishes.modes:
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
