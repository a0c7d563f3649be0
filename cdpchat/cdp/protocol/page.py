"""The Page domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command, Event


@attrs.frozen(kw_only=True)
class Frame:
    id: str
    parent_id: str | None = None
    loader_id: str
    url: str = attrs.field(repr=False)
    url_fragment: str | None = attrs.field(default=None, repr=False)
    unreachable_url: str | None = attrs.field(default=None, repr=False)


@attrs.frozen(kw_only=True)
class FrameTree:
    frame: Frame
    child_frames: list[FrameTree] | None = None


@attrs.frozen(kw_only=True)
class Viewport:
    x: float
    y: float
    width: float
    height: float
    scale: float


@attrs.frozen(kw_only=True)
class CaptureScreenshotResult:
    data: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class CaptureScreenshot(Command[CaptureScreenshotResult]):
    cdp_method = "Page.captureScreenshot"
    cdp_result = CaptureScreenshotResult

    format: str | None = None
    quality: int | None = None
    clip: Viewport | None = None
    capture_beyond_viewport: bool | None = None


@attrs.frozen(kw_only=True)
class PrintToPDFResult:
    data: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class PrintToPDF(Command[PrintToPDFResult]):
    cdp_method = "Page.printToPDF"
    cdp_result = PrintToPDFResult

    landscape: bool | None = None
    print_background: bool | None = None
    scale: float | None = None
    paper_width: float | None = None
    paper_height: float | None = None
    margin_top: float | None = None
    margin_bottom: float | None = None
    margin_left: float | None = None
    margin_right: float | None = None
    page_ranges: str | None = None


@attrs.frozen(kw_only=True)
class Reload(Command[None]):
    cdp_method = "Page.reload"

    ignore_cache: bool | None = None


@attrs.frozen(kw_only=True)
class Enable(Command[None]):
    cdp_method = "Page.enable"


@attrs.frozen(kw_only=True)
class NavigateResult:
    frame_id: str
    loader_id: str | None = None
    error_text: str | None = None


@attrs.frozen(kw_only=True)
class Navigate(Command[NavigateResult]):
    cdp_method = "Page.navigate"
    cdp_result = NavigateResult

    url: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class GetFrameTreeResult:
    frame_tree: FrameTree


@attrs.frozen(kw_only=True)
class GetFrameTree(Command[GetFrameTreeResult]):
    cdp_method = "Page.getFrameTree"
    cdp_result = GetFrameTreeResult


@attrs.frozen(kw_only=True)
class GetResourceContentResult:
    content: str = attrs.field(repr=False)
    base64_encoded: bool


@attrs.frozen(kw_only=True)
class GetResourceContent(Command[GetResourceContentResult]):
    cdp_method = "Page.getResourceContent"
    cdp_result = GetResourceContentResult

    frame_id: str
    url: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class AddScriptToEvaluateOnNewDocumentResult:
    identifier: str


@attrs.frozen(kw_only=True)
class AddScriptToEvaluateOnNewDocument(Command[AddScriptToEvaluateOnNewDocumentResult]):
    cdp_method = "Page.addScriptToEvaluateOnNewDocument"
    cdp_result = AddScriptToEvaluateOnNewDocumentResult

    source: str = attrs.field(repr=False)
    world_name: str | None = None
    run_immediately: bool | None = None


@attrs.frozen(kw_only=True)
class CreateIsolatedWorldResult:
    execution_context_id: int


@attrs.frozen(kw_only=True)
class CreateIsolatedWorld(Command[CreateIsolatedWorldResult]):
    cdp_method = "Page.createIsolatedWorld"
    cdp_result = CreateIsolatedWorldResult

    frame_id: str
    world_name: str | None = None


@attrs.frozen(kw_only=True)
class HandleJavaScriptDialog(Command[None]):
    cdp_method = "Page.handleJavaScriptDialog"

    accept: bool


@attrs.frozen(kw_only=True)
class StartScreencast(Command[None]):
    cdp_method = "Page.startScreencast"

    format: str | None = None
    quality: int | None = None
    max_width: int | None = None
    max_height: int | None = None
    every_nth_frame: int | None = None


@attrs.frozen(kw_only=True)
class StopScreencast(Command[None]):
    cdp_method = "Page.stopScreencast"


@attrs.frozen(kw_only=True)
class ScreencastFrameAck(Command[None]):
    cdp_method = "Page.screencastFrameAck"

    session_id: int


@attrs.frozen(kw_only=True)
class BringToFront(Command[None]):
    cdp_method = "Page.bringToFront"


@attrs.frozen(kw_only=True)
class LoadEventFired(Event):
    cdp_method = "Page.loadEventFired"

    timestamp: float


@attrs.frozen(kw_only=True)
class FrameNavigated(Event):
    cdp_method = "Page.frameNavigated"

    frame: Frame


@attrs.frozen(kw_only=True)
class NavigatedWithinDocument(Event):
    cdp_method = "Page.navigatedWithinDocument"

    frame_id: str
    url: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class JavascriptDialogOpening(Event):
    cdp_method = "Page.javascriptDialogOpening"

    type: str
    message: str = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class ScreencastFrame(Event):
    cdp_method = "Page.screencastFrame"

    data: str = attrs.field(repr=False)
    session_id: int
