"""The Emulation domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command


@attrs.frozen(kw_only=True)
class SetDeviceMetricsOverride(Command[None]):
    cdp_method = "Emulation.setDeviceMetricsOverride"

    width: int
    height: int
    device_scale_factor: float
    mobile: bool


@attrs.frozen(kw_only=True)
class SetFocusEmulationEnabled(Command[None]):
    cdp_method = "Emulation.setFocusEmulationEnabled"

    enabled: bool
