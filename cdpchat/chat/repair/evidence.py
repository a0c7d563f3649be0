"""What a user can hand to a maintainer: a report with no text, and a recording of the probe."""

import platform
from typing import Any
from urllib.parse import urlsplit

from cdpchat._trace import Trace
from cdpchat._version import __version__
from cdpchat.browser.decoding import GuardedDecoder
from cdpchat.chat.repair.doctor import PROBE, Checkup, Evidence
from cdpchat_drivers.scrubbing import path_shape, scrubbed_recording, shapes
from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.wire import WireError


def report(checkups: list[Checkup]) -> dict[str, Any]:
    """Messages are left out, since they may quote the page."""
    about = {"cdpchat": __version__, "system": platform.system()}
    return about | {"sites": [_site_report(checkup) for checkup in checkups]}


def recordings(checkup: Checkup) -> dict[str, str]:
    """The probe's stream and page, by file name, in the forms that `replay` reads."""
    evidence, files = checkup.evidence, {}
    if evidence and evidence.answer and (wire := evidence.site.wire):
        text = _as_text(evidence, [bytes(body) for body in evidence.tape.bodies.values()])
        if kept := scrubbed_recording(text, wire, harmless=[PROBE, evidence.answer]):
            files[f"{checkup.provider}-stream.txt"] = kept
    if evidence and evidence.answer and checkup.controls.get("answer"):
        files[f"{checkup.provider}-page.html"] = evidence.saved_page
    return files


def _site_report(checkup: Checkup) -> dict[str, Any]:
    evidence, probe = checkup.evidence, checkup.probe
    return {
        "provider": checkup.provider,
        "failure": checkup.error and {"step": checkup.step, "code": checkup.error.code},
        "controls": checkup.controls,
        "agree": probe and probe["agree"],
        "warnings": [warning["code"] for warning in probe["warnings"]] if probe else [],
        "wire": _wire_report(evidence) if evidence else [],
        "page": evidence and evidence.skeleton,
    }


def _wire_report(evidence: Evidence) -> list[dict[str, Any]]:
    return [
        {
            "role": response.role if response else "socket",
            "path": response and path_shape(urlsplit(response.request.url).path),
            "status": response and response.status,
            "request": shapes((response.request.body or b"").decode(errors="replace"))
            if response
            else [],
            "response": shapes(_as_text(evidence, [bytes(body)])),
        }
        for response, body in evidence.tape.bodies.items()
    ]


def _as_text(evidence: Evidence, bodies: list[bytes]) -> str:
    wire = evidence.site.wire
    guarded = GuardedDecoder(wire or WireHooks(format="openai-sse"), Trace(evidence.site.name))
    try:
        return guarded.run(lambda decoder: decoder.as_text(bodies))
    except WireError:
        return ""
