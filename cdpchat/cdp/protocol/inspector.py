"""The Inspector domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command, Event


@attrs.frozen(kw_only=True)
class Enable(Command[None]):
    cdp_method = "Inspector.enable"


@attrs.frozen(kw_only=True)
class TargetCrashed(Event):
    cdp_method = "Inspector.targetCrashed"


@attrs.frozen(kw_only=True)
class TargetReloadedAfterCrash(Event):
    cdp_method = "Inspector.targetReloadedAfterCrash"
