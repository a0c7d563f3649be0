"""The Input domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command


@attrs.frozen(kw_only=True)
class InsertText(Command[None]):
    cdp_method = "Input.insertText"

    text: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class DispatchMouseEvent(Command[None]):
    cdp_method = "Input.dispatchMouseEvent"

    type: str
    x: float
    y: float
    modifiers: int | None = None
    button: str | None = None
    buttons: int | None = None
    click_count: int | None = None
    delta_x: float | None = None
    delta_y: float | None = None


@attrs.frozen(kw_only=True)
class DispatchKeyEvent(Command[None]):
    cdp_method = "Input.dispatchKeyEvent"

    type: str
    modifiers: int | None = None
    text: str | None = attrs.field(default=None, repr=False)
    unmodified_text: str | None = attrs.field(default=None, repr=False)
    code: str | None = None
    key: str | None = None
    windows_virtual_key_code: int | None = None
    commands: list[str] | None = None
