"""The DOM domain. Written by tools/generate_cdp.py: do not edit."""

from __future__ import annotations

import attrs

from cdpchat.cdp.messages import Command


@attrs.frozen(kw_only=True)
class Node:
    node_id: int
    backend_node_id: int
    node_type: int
    node_name: str
    local_name: str
    node_value: str = attrs.field(repr=False)
    child_node_count: int | None = None
    children: list[Node] | None = None
    attributes: list[str] | None = attrs.field(default=None, repr=False)
    content_document: Node | None = None
    shadow_roots: list[Node] | None = None


@attrs.frozen(kw_only=True)
class BoxModel:
    content: list[float]
    padding: list[float]
    border: list[float]
    margin: list[float]
    width: int
    height: int


@attrs.frozen(kw_only=True)
class Enable(Command[None]):
    cdp_method = "DOM.enable"


@attrs.frozen(kw_only=True)
class GetDocumentResult:
    root: Node


@attrs.frozen(kw_only=True)
class GetDocument(Command[GetDocumentResult]):
    cdp_method = "DOM.getDocument"
    cdp_result = GetDocumentResult

    depth: int | None = None
    pierce: bool | None = None


@attrs.frozen(kw_only=True)
class QuerySelectorResult:
    node_id: int


@attrs.frozen(kw_only=True)
class QuerySelector(Command[QuerySelectorResult]):
    cdp_method = "DOM.querySelector"
    cdp_result = QuerySelectorResult

    node_id: int
    selector: str


@attrs.frozen(kw_only=True)
class QuerySelectorAllResult:
    node_ids: list[int]


@attrs.frozen(kw_only=True)
class QuerySelectorAll(Command[QuerySelectorAllResult]):
    cdp_method = "DOM.querySelectorAll"
    cdp_result = QuerySelectorAllResult

    node_id: int
    selector: str


@attrs.frozen(kw_only=True)
class GetOuterHTMLResult:
    outer_html: str = attrs.field(repr=False, metadata={"cdp": "outerHTML"})


@attrs.frozen(kw_only=True)
class GetOuterHTML(Command[GetOuterHTMLResult]):
    cdp_method = "DOM.getOuterHTML"
    cdp_result = GetOuterHTMLResult

    node_id: int | None = None


@attrs.frozen(kw_only=True)
class GetAttributesResult:
    attributes: list[str] = attrs.field(repr=False)


@attrs.frozen(kw_only=True)
class GetAttributes(Command[GetAttributesResult]):
    cdp_method = "DOM.getAttributes"
    cdp_result = GetAttributesResult

    node_id: int


@attrs.frozen(kw_only=True)
class GetBoxModelResult:
    model: BoxModel


@attrs.frozen(kw_only=True)
class GetBoxModel(Command[GetBoxModelResult]):
    cdp_method = "DOM.getBoxModel"
    cdp_result = GetBoxModelResult

    node_id: int | None = None


@attrs.frozen(kw_only=True)
class Focus(Command[None]):
    cdp_method = "DOM.focus"

    node_id: int | None = None


@attrs.frozen(kw_only=True)
class ScrollIntoViewIfNeeded(Command[None]):
    cdp_method = "DOM.scrollIntoViewIfNeeded"

    node_id: int | None = None
