"""From a page's markup to an outline: a small tree of lists, quotes and tables.

Its leaves are finished Markdown. Wrappers leave no trace in it, so however deep the page's tree,
the outline is shallow.
"""

import re
from collections.abc import Callable
from functools import partial

from attrs import evolve, frozen
from bs4.element import PageElement, Tag

from cdpchat_drivers.markdown import code, dom, inline
from cdpchat_drivers.markdown.citations import Citations
from cdpchat_drivers.markdown.formulas import formula_in
from cdpchat_drivers.markdown.inline import Kind, Marks, Piece

_MARKS = {
    **dict.fromkeys(("b", "strong"), inline.STRONG),
    **dict.fromkeys(("i", "em"), inline.EMPHASIS),
    **dict.fromkeys(("s", "del", "strike"), inline.STRUCK),
    "sub": inline.SUBSCRIPT,
    "sup": inline.SUPERSCRIPT,
}
_TAG_OF_ROLE = {"inline-code": "code", "strong": "strong", "emphasis": "em", "rule": "hr"}
_INLINE_CODE = re.compile(r"inline-?_?code", re.IGNORECASE)
_ALIGNMENT = re.compile(r"(?:text-align\s*:\s*|(?<!\S)text-)(left|center|right)\b")
_NOT_AN_ADDRESS = re.compile(r"\s*(javascript:|data:|blob:|#?$)", re.IGNORECASE)
_DEEPEST = 48


@frozen
class _Place:
    """What an element's surroundings mean for it."""

    container: Tag
    depth: int = 0
    marks: Marks = ()
    line_break: str | None = None  # Set in headings and cells, which take a single line.
    keeps_newlines: bool = False
    in_paragraph: bool = False
    in_span: bool = False
    in_reasoning: bool = False


class Outliner:
    """Walks a page's elements, and builds the outlines of its `answer` and `reasoning`."""

    def __init__(self, citations: Citations) -> None:
        self.answer = Tag(name="div")
        self.reasoning = Tag(name="div")
        self._citations = citations
        self._code: dict[int, code.CodeBlock] = {}
        self._headers: set[int] = set()
        self._pieces: list[Piece] = []
        self._paragraph = _Place(self.answer)
        self._work: list[Callable[[], None]] = []

    def add(self, root: Tag) -> None:
        self._code = code.find_code_blocks(root)
        self._headers = {id(part) for block in self._code.values() for part in block.header}
        self._work.append(partial(self._visit, root, _Place(self.answer)))
        while self._work:
            self._work.pop()()
        self._end_paragraph()

    def _visit(self, node: PageElement, place: _Place) -> None:
        if not isinstance(node, Tag):
            if dom.is_text(node):
                self._add(Kind.SPACED_TEXT if place.keeps_newlines else Kind.TEXT, str(node), place)
        elif id(node) in self._headers:
            pass
        elif not place.in_reasoning and (dom.role(node) == "reasoning" or node.name == "think"):
            self._enter_block(node, _Place(self.reasoning, in_reasoning=True))
        elif dom.role(node) == "citation":
            self._cite(node, place)
        elif dom.role(node) == "ignore":
            pass
        elif formula := formula_in(node):
            if formula.display and place.line_break is None:
                self._add_block("text", formula.markdown, place)
            else:
                self._add(Kind.MARKUP, formula.markdown, place)
        elif "checkbox" in (dom.attribute(node, "type"), dom.attribute(node, "role")):
            self._add_checkbox(node, place)
        elif dom.is_unseen(node) or (node.name == "summary" and place.in_reasoning):
            pass
        elif dom.is_control(node):
            for inner in dom.elements(node):
                if dom.role(inner) == "citation":
                    self._cite(inner, place)
        elif block := self._code.get(id(node)):
            self._add_code(block, place)
        elif not (self._code and _is_gutter_beside_code(node)):
            self._visit_prose(node, place)

    def _visit_prose(self, element: Tag, place: _Place) -> None:
        name = _TAG_OF_ROLE.get(dom.role(element), element.name)
        if name == "br":
            self._add(Kind.BREAK, "\n", place)
        elif name == "img":
            self._add_image(element, place)
        elif name == "hr":
            self._add_block("text", "***" if place.container.name == "li" else "---", place)
        elif name in ("code", "kbd", "samp", "tt") or _is_inline_code(element):
            self._add_code_span(element, place)
        elif _starts_block(element, place):
            self._end_paragraph()
            place = evolve(place, marks=_with(place.marks, _MARKS.get(name)))
            self._enter_block(element, self._nest(element, place))
        else:
            marks = _with(_with(place.marks, _MARKS.get(name)), _link(element, place))
            keeps = place.keeps_newlines or dom.keeps_newlines(element)
            if (marks, keeps, True) != (place.marks, place.keeps_newlines, place.in_span):
                place = evolve(place, marks=marks, keeps_newlines=keeps, in_span=True)
            self._enter(element, place)

    def _enter(self, element: Tag, place: _Place) -> None:
        self._work += [partial(self._visit, child, place) for child in reversed(element.contents)]

    def _enter_block(self, element: Tag, place: _Place) -> None:
        self._end_paragraph()
        self._work.append(self._end_paragraph)
        # The page watcher marks every element that keeps newlines, so a block does not inherit it.
        keeps = dom.keeps_newlines(element) or (
            place.keeps_newlines and element.name not in dom.BLOCKS
        )
        in_paragraph = element.name == "p" or element.name in dom.HEADINGS
        place = evolve(place, keeps_newlines=keeps, in_paragraph=in_paragraph, in_span=False)
        self._enter(element, place)

    def _nest(self, element: Tag, place: _Place) -> _Place:
        """Give `element` a node in the outline, if Markdown has a form for it here."""
        name, parent = element.name, place.container
        attributes: dict[str, str] = {}
        line_break = place.line_break
        if name in ("li", "td", "th", "tr"):
            parent = _unclosed(parent, name)
        if place.depth >= _DEEPEST:
            return place
        if name == "li":
            if parent.name not in ("ul", "ol"):
                parent = _append(parent, "ul")
            attributes["value"] = dom.attribute(element, "value")
        elif name in ("ul", "ol"):
            attributes["start"] = dom.attribute(element, "start")
        elif name == "tr" and parent.name == "table":
            if element.parent is not None and element.parent.name == "thead":
                attributes["head"] = "head"
        elif name in ("td", "th") and parent.name == "tr":
            attributes = {span: dom.attribute(element, span) for span in ("colspan", "rowspan")}
            attributes["align"] = _alignment(element)
            line_break = "<br>"
        elif line_break is not None:
            return place
        elif name in dom.HEADINGS:
            line_break = " "
        elif name != "blockquote" and (name != "table" or _is_code_layout(element)):
            return place
        container = _append(parent, name, attributes)
        return evolve(place, container=container, depth=place.depth + 1, line_break=line_break)

    def _add(self, kind: Kind, text: str, place: _Place) -> None:
        if text:
            self._paragraph = place
            self._pieces.append(Piece(kind, text, place.marks))

    def _end_paragraph(self) -> None:
        pieces, place = self._pieces, self._paragraph
        if not pieces:
            return
        self._pieces = []
        if _is_plain(pieces, place):
            text = inline.write_plain(pieces)
        else:
            text = inline.write(pieces, line_break=place.line_break)
        self._add_block("text", text, place)

    def _add_block(self, name: str, markdown: str, place: _Place) -> None:
        if markdown:
            self._end_paragraph()
            _append(place.container, name).append(markdown)

    def _cite(self, chip: Tag, place: _Place) -> None:
        emphasis = tuple(mark for mark in place.marks if mark.tag)
        self._add(Kind.MARKUP, self._citations.markers(chip), evolve(place, marks=emphasis))

    def _add_checkbox(self, box: Tag, place: _Place) -> None:
        checked = box.has_attr("checked") or dom.attribute(box, "aria-checked") == "true"
        if place.container.name == "li" and not place.container.contents:
            place.container["task"] = "[x]" if checked else "[ ]"
        else:
            self._add(Kind.MARKUP, "[x]" if checked else "[ ]", place)

    def _add_code(self, block: code.CodeBlock, place: _Place) -> None:
        if place.line_break is None:
            self._add_block("fence", block.markdown, place)
            return
        for line in block.text.split("\n"):
            self._add(Kind.BREAK, "\n", place)
            self._add(Kind.CODE, line, place)
        self._add(Kind.BREAK, "\n", place)

    def _add_code_span(self, element: Tag, place: _Place) -> None:
        links = [_link(inner, place) for inner in dom.children(element)]
        if len(links) == 1 and links[0]:
            place = evolve(place, marks=(*place.marks, links[0]))
        text = dom.text(element, dom.is_unseen)
        self._add(Kind.CODE, " ".join(re.split(r"\n\s*", text)), place)

    def _add_image(self, image: Tag, place: _Place) -> None:
        source, alt = dom.attribute(image, "src"), " ".join(dom.attribute(image, "alt").split())
        if _NOT_AN_ADDRESS.match(source) or "emoji" in dom.attribute(image, "class"):
            self._add(Kind.TEXT, alt, place)
        elif "favicon" not in source:
            alt = re.sub(r"[][\\`*]", r"\\\g<0>", alt)
            target = inline.destination(source, dom.attribute(image, "title"))
            self._add(Kind.MARKUP, f"![{alt}]({target})", place)


def _append(parent: Tag, name: str, attributes: dict[str, str] | None = None) -> Tag:
    child = Tag(name=name, attrs=attributes)
    parent.append(child)
    return child


def _with(marks: Marks, mark: inline.Mark | None) -> Marks:
    return (*marks, mark) if mark and mark not in marks else marks


def _unclosed(container: Tag, name: str) -> Tag:
    """html.parser nests an item, a cell or a row in the one before if that has no end tag."""
    siblings = {"li": ("li",), "tr": ("td", "th", "tr")}.get(name, ("td", "th"))
    while container.name in siblings and container.parent is not None:
        container = container.parent
    return container


def _starts_block(element: Tag, place: _Place) -> bool:
    if element.name == "div":
        return not (place.in_paragraph and place.in_span)
    # The children of an inline flex box compute as blocks, yet stay on the line.
    return element.name in dom.BLOCKS or (
        not place.in_span
        and element.name not in _MARKS
        and element.name != "a"
        and dom.is_styled_as_block(element)
    )


def _is_plain(pieces: list[Piece], place: _Place) -> bool:
    """Whether this is an answer shown as it came, and not Markdown that the site rendered."""
    kinds = {piece.kind for piece in pieces if not piece.text.isspace()}
    return (
        place.depth == 0
        and kinds - {Kind.MARKUP} == {Kind.SPACED_TEXT}
        and not any(piece.marks for piece in pieces)
        and (not place.in_paragraph or "\n" in "".join(piece.text for piece in pieces).strip())
    )


def _is_inline_code(element: Tag) -> bool:
    return element.name == "span" and bool(_INLINE_CODE.search(dom.attribute(element, "class")))


def _is_gutter_beside_code(element: Tag) -> bool:
    return code.is_gutter(element) and "select-none" not in dom.classes(element)


def _is_code_layout(table: Tag) -> bool:
    first_cell = next((e for e in dom.elements(table) if e.name in ("td", "th")), None)
    return first_cell is not None and _is_gutter_beside_code(first_cell) and bool(table.find("pre"))


def _link(element: Tag, place: _Place) -> inline.Mark | None:
    url = dom.attribute(element, "href").strip()
    if element.name != "a" or _NOT_AN_ADDRESS.match(url):
        return None
    if any(mark.opening == "[" for mark in place.marks):
        return None
    return inline.link(url, dom.attribute(element, "title"))


def _alignment(cell: Tag) -> str:
    styled = _ALIGNMENT.search(dom.attribute(cell, "style"))
    # Themes put `text-left` on every cell, so as a class only the other two say anything.
    classed = _ALIGNMENT.search(dom.attribute(cell, "class").replace("text-left", ""))
    match = styled or classed
    return dom.attribute(cell, "align").lower() or (match[1] if match else "")
