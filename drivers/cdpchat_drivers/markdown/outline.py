"""From a page's markup to an outline: a small tree of lists, quotes and tables.

Its leaves are finished Markdown. Wrappers leave no trace in it, so however deep the page's tree,
the outline is shallow.
"""

import re
from collections.abc import Callable
from functools import partial

from attrs import evolve, frozen
from bs4.element import PageElement, Tag

from cdpchat_drivers.findings import CODE_LINES, DRAWING, PICTURE, Findings
from cdpchat_drivers.links import destination
from cdpchat_drivers.markdown import cards, code, dom, inline, leftovers
from cdpchat_drivers.markdown.citations import Citations, folds_sources
from cdpchat_drivers.markdown.formulas import formula_in
from cdpchat_drivers.markdown.inline import Kind, Marks, Piece
from cdpchat_drivers.omissions import file_note, left_out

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
_NOT_AN_ADDRESS = re.compile(r"\s*(javascript:|data:|blob:|sandbox:|#?$)", re.IGNORECASE)
# A chip that counts its sources is no name, and nor is a footnote's number.
_NAME = re.compile(r"(?!.*\+\s*\d)(?=.*[^\W\d]).{1,200}")
_MID_SENTENCE = re.compile(r"([\w,:] |[\u3040-\u9fff])\Z")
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
    in_card: bool = False  # Outside the prose, where a site also advertises.


class Outliner:
    """Walks a page's elements, and builds the outlines of its `answer` and `reasoning`."""

    def __init__(self, citations: Citations, *, with_report: bool = False) -> None:
        self.findings: list[Findings] = []
        self.answer = Tag(name="div")
        self.reasoning = Tag(name="div")
        self._citations = citations
        self._with_report = with_report
        self._root = self.answer
        self._noted: tuple[int, str] | None = None  # The wrapper and the name of the last thing.
        self._code: dict[int, code.CodeBlock] = {}
        self._headers: set[int] = set()
        self._pieces: list[Piece] = []
        self._paragraph = _Place(self.answer)
        self._work: list[Callable[[], None]] = []

    def add(self, root: Tag) -> None:
        self._root = root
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
            self._note_within(node, place)
        elif not place.in_reasoning and (dom.role(node) == "reasoning" or node.name == "think"):
            self._enter_block(node, _Place(self.reasoning, in_reasoning=True))
        elif dom.role(node) == "citation":
            self._cite(node, place)
        elif dom.role(node) == "among" and cards.is_card_of_text(node):
            self._enter_block(node, evolve(place, in_card=True))
        elif dom.role(node) == "among":
            self._note_within(node, place, widgets=True)
        elif dom.role(node) in ("ignore", "file", "elsewhere", "beside"):
            self._note_within(node, place)
        elif formula := formula_in(node):
            if formula.display and place.line_break is None:
                self._add_block("text", formula.markdown, place)
            else:
                self._add(Kind.MARKUP, formula.markdown, place)
        elif "checkbox" in (dom.attribute(node, "type"), dom.attribute(node, "role")):
            self._add_checkbox(node, place)
        elif place.in_card and leftovers.is_promotion(node):
            self._note_within(node, place)
        elif leftovers.is_field(node):
            self._add_field(node, place)
        elif dom.is_unseen(node) or (node.name == "summary" and place.in_reasoning):
            self._note_within(node, place)
        elif dom.is_option(node) and dom.text(node, dom.is_unseen).strip():
            self._end_paragraph()
            self._enter_block(node, self._nest(node, place, "li"))
        elif dom.is_control(node) and not self._is_content(node, place):
            self._note_within(node, place)
            for picture in () if place.in_paragraph else leftovers.pictures_in(node):
                self._add_image(picture, evolve(place, in_span=False))
            for inner in dom.elements(node):
                if dom.role(inner) == "citation":
                    self._cite(inner, place)
        elif block := self._code.get(id(node)):
            if block.is_shown:
                self._add_code(block, place)
            self._note_within(node, place)
        elif not place.in_paragraph and leftovers.is_widget(node):
            self._leave_out("a widget", place)
        elif (name := leftovers.linked_file(node)) is not None:
            self._add_linked_file(node, name, place)
        elif not (self._code and _is_gutter_beside_code(node)):
            self._visit_prose(node, place)

    def _is_content(self, control: Tag, place: _Place) -> bool:
        """Whether a control is a whole card, or words of the sentence that it stands in."""
        if not (place.in_paragraph or place.container.name in ("li", "td")):
            return leftovers.is_clickable_card(control)
        label, following = dom.text(control, dom.is_unseen), control.next_sibling
        if not _NAME.fullmatch(label) or any(
            dom.role(e) == "citation" for e in dom.elements(control)
        ):
            return False
        if self._pieces:
            return _MID_SENTENCE.search("".join(p.text for p in self._pieces[-3:])[-8:]) is not None
        return dom.is_text(following) and bool(str(following).strip())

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
            self._enter_block(element, self._nest(element, place, element.name))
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

    def _nest(self, element: Tag, place: _Place, name: str) -> _Place:
        """Give `element` a node in the outline, if Markdown has a form for it here."""
        parent = place.container
        attributes: dict[str, str] = {}
        line_break = place.line_break
        if name in ("li", "td", "th", "tr"):
            parent = _unclosed(parent, name)
        if place.depth >= _DEEPEST:
            return place
        if name == "li":
            if parent.name not in ("ul", "ol"):
                last = dom.children(parent)[-1:] if dom.is_option(element) else []
                parent = last[0] if last and last[0].name == "ul" else _append(parent, "ul")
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
        if not place.in_reasoning and folds_sources(chip):
            self.findings.append(Findings(folds_sources=True))
        emphasis = tuple(mark for mark in place.marks if mark.tag)
        self._add(Kind.MARKUP, self._citations.markers(chip), evolve(place, marks=emphasis))

    def _add_checkbox(self, box: Tag, place: _Place) -> None:
        checked = box.has_attr("checked") or dom.attribute(box, "aria-checked") == "true"
        if place.container.name == "li" and not place.container.contents:
            place.container["task"] = "[x]" if checked else "[ ]"
        else:
            self._add(Kind.MARKUP, "[x]" if checked else "[ ]", place)

    def _note_within(self, root: Tag, place: _Place, *, widgets: bool = False) -> None:
        """Account for the cards and media in an element whose own words are left out."""
        around = place.in_card or dom.role(root) in ("among", "beside")
        for element in leftovers.within(root, widgets=widgets, around=around):
            files = [e for e in dom.elements(element, dom.is_hidden) if dom.role(e) == "file"]
            if files:
                for card in files:
                    self._add_file(leftovers.file_name(card), place)
            elif dom.role(element) != "elsewhere":
                self._add_medium(element, place)
            elif not self._with_report:
                self._leave_out(leftovers.name_of(element) or "a card", place)

    def _add_medium(self, medium: Tag, place: _Place) -> None:
        what = leftovers.name_of(medium) or "a widget"
        wrapper = leftovers.wrapper_of(medium, self._root)
        # One chart may be several layers, and a legend.
        if what == DRAWING and self._noted == (id(wrapper), what):
            return
        self._noted = id(wrapper), what
        source = leftovers.diagram_source(wrapper)
        if source is None:
            self._leave_out(what, place)
        elif not source.is_shown:
            self._add_code(code.CodeBlock(source.text, source.language, []), place)

    def _leave_out(self, what: str, place: _Place) -> None:
        self._add_note(left_out(what), Findings(left_out=(what,)), place)

    def _add_file(self, name: str, place: _Place) -> None:
        self._add_note(file_note(name), Findings(files=(name,)), place)

    def _add_linked_file(self, link: Tag, name: str, place: _Place) -> None:
        label = dom.text(link, dom.is_unseen).strip()
        self._add(
            Kind.TEXT, "" if label in ("", name) or "sandbox:" in label else f"{label} ", place
        )
        self._add_file(name, evolve(place, line_break=place.line_break or " "))

    def _add_note(self, note: str, findings: Findings, place: _Place) -> None:
        if place.in_reasoning:
            return
        self.findings.append(findings)
        if place.line_break is None:
            self._add_block("text", note, place)
        else:
            self._add(Kind.MARKUP, note, place)

    def _add_field(self, field: Tag, place: _Place) -> None:
        if text := (dom.attribute(field, "value") or dom.text(field)).strip():
            self._end_paragraph()
            self._add(Kind.SPACED_TEXT, text, place)
            self._end_paragraph()

    def _add_code(self, block: code.CodeBlock, place: _Place) -> None:
        stretches = block.stretches
        for index, text in enumerate(stretches):
            if index:
                self._leave_out(CODE_LINES, place)
            if place.line_break is not None:
                for line in text.split("\n"):
                    self._add(Kind.BREAK, "\n", place)
                    self._add(Kind.CODE, line, place)
                self._add(Kind.BREAK, "\n", place)
            elif text or len(stretches) == 1:
                self._add_block("fence", code.fenced(text, block.language), place)

    def _add_code_span(self, element: Tag, place: _Place) -> None:
        links = [_link(inner, place) for inner in dom.children(element)]
        if len(links) == 1 and links[0]:
            place = evolve(place, marks=(*place.marks, links[0]))
        text = dom.text(element, dom.is_unseen)
        self._add(Kind.CODE, " ".join(re.split(r"\n\s*", text)), place)

    def _add_image(self, image: Tag, place: _Place) -> None:
        source, alt = dom.attribute(image, "src"), " ".join(dom.attribute(image, "alt").split())
        is_local = source.startswith(("blob:", "data:", "sandbox:"))
        is_local = is_local and (leftovers.is_large(image) or not place.in_span)
        if is_local and dom.role(image) != "image" and leftovers.is_picture(image):
            self._leave_out(PICTURE, place)
        elif _NOT_AN_ADDRESS.match(source) or "emoji" in dom.attribute(image, "class"):
            self._add(Kind.TEXT, alt, place)
        elif "favicon" not in source and (not place.in_card or leftovers.is_picture(image)):
            alt = re.sub(r"[][\\`*]", r"\\\g<0>", alt)
            target = destination(source, dom.attribute(image, "title"))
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
