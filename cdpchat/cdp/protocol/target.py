"""The Target domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command, Event


@attrs.frozen(kw_only=True)
class TargetInfo:
    target_id: str
    type: str
    title: str = attrs.field(repr=False)
    url: str = attrs.field(repr=False)
    attached: bool


@attrs.frozen(kw_only=True)
class FilterEntry:
    exclude: bool | None = None
    type: str | None = None


@attrs.frozen(kw_only=True)
class CreateTargetResult:
    target_id: str


@attrs.frozen(kw_only=True)
class CreateTarget(Command[CreateTargetResult]):
    cdp_method = "Target.createTarget"
    cdp_result = CreateTargetResult

    url: str = attrs.field(repr=False)
    new_window: bool | None = None
    background: bool | None = None


@attrs.frozen(kw_only=True)
class CloseTarget(Command[None]):
    cdp_method = "Target.closeTarget"

    target_id: str


@attrs.frozen(kw_only=True)
class AttachToTargetResult:
    session_id: str


@attrs.frozen(kw_only=True)
class AttachToTarget(Command[AttachToTargetResult]):
    cdp_method = "Target.attachToTarget"
    cdp_result = AttachToTargetResult

    target_id: str
    flatten: bool | None = None


@attrs.frozen(kw_only=True)
class DetachFromTarget(Command[None]):
    cdp_method = "Target.detachFromTarget"

    session_id: str | None = None


@attrs.frozen(kw_only=True)
class GetTargetInfoResult:
    target_info: TargetInfo


@attrs.frozen(kw_only=True)
class GetTargetInfo(Command[GetTargetInfoResult]):
    cdp_method = "Target.getTargetInfo"
    cdp_result = GetTargetInfoResult

    target_id: str | None = None


@attrs.frozen(kw_only=True)
class GetTargetsResult:
    target_infos: list[TargetInfo]


@attrs.frozen(kw_only=True)
class GetTargets(Command[GetTargetsResult]):
    cdp_method = "Target.getTargets"
    cdp_result = GetTargetsResult


@attrs.frozen(kw_only=True)
class ActivateTarget(Command[None]):
    cdp_method = "Target.activateTarget"

    target_id: str


@attrs.frozen(kw_only=True)
class SetAutoAttach(Command[None]):
    cdp_method = "Target.setAutoAttach"

    auto_attach: bool
    wait_for_debugger_on_start: bool
    flatten: bool | None = None
    filter: list[FilterEntry] | None = None


@attrs.frozen(kw_only=True)
class AttachedToTarget(Event):
    cdp_method = "Target.attachedToTarget"

    session_id: str
    target_info: TargetInfo
    waiting_for_debugger: bool


@attrs.frozen(kw_only=True)
class DetachedFromTarget(Event):
    cdp_method = "Target.detachedFromTarget"

    session_id: str
    target_id: str | None = None
