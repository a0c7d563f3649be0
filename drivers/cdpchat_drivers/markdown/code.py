"""Code blocks: their exact text, their language, and the header that is not part of the prose."""

import re
from collections.abc import Iterator
from itertools import islice

from attrs import frozen
from bs4.element import PageElement, Tag

from cdpchat_drivers.markdown import dom, leftovers

_LINE_CLASSES = dom.names("line code-line cm-line CodeMirror-line view-line token-line ec-line")
_GUTTER = re.compile(r"gutter|line-?_?(num|no)|ln-num|\blnt?\b|select-none", re.IGNORECASE)
_LANGUAGE_CLASS = re.compile(r"(?:language|lang|highlight-source)-(\S+)")
_LANGUAGE = re.compile(r"[a-z][a-z0-9+#_-]{0,23}")
_COMMON_LANGUAGES = dom.names(
    "bash c c# c++ cpp csharp css diff go html java javascript js json kotlin markdown php"
    " plaintext powershell python ruby rust sh shell sql swift text toml ts typescript xml yaml"
)
_NOT_LANGUAGES = dom.names("code copy copied none null undefined")
_LABEL = re.compile(r"(?:[\w+#./()-]+ ){0,2}[\w+#./()-]*[\w+#)]")
_HEADER_CLASS = re.compile(r"lang|code.*(head|title|label|bar)", re.IGNORECASE)
_PROSE = dom.HEADINGS | dom.names("blockquote code li ol p pre table ul")
_LONGEST_LABEL = 40
_LARGEST_HEADER = 100  # nodes
_FRAME_DEPTH = 16
_NARROWEST_ROW = 40  # characters
_TALLEST_ROW_PX = 32
_GAP = "\0\n"  # Among an editor's lines, for those that it has not drawn.
_GAPS = dom.names("cm-gap cm-foldPlaceholder")
_EDITORS = dom.names("cm-content CodeMirror monaco-editor")


@frozen
class CodeBlock:
    """A block of code, and the elements of its `header`, which are not part of the prose."""

    text: str
    language: str
    header: list[Tag]
    is_shown: bool = True  # A block may hide its code, or draw something in its place.

    @property
    def stretches(self) -> list[str]:
        """The runs of lines that the page has. Between any two, some are missing."""
        return [run.removesuffix("\n") for run in f"{self.text}\n".split(_GAP)]


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    body = f"{text}\n" if text else ""
    return f"{fence}{language}\n{body}{fence}"


def code_span(text: str) -> str:
    fence = "`" * (_longest_backticks(text) + 1)
    # A parser takes one space off each end if both have one.
    padded = "`" in (text[:1], text[-1:]) or (text[:1] == text[-1:] == " " and text.strip())
    return f"{fence} {text} {fence}" if padded else f"{fence}{text}{fence}"


def find_code_blocks(root: Tag) -> dict[int, CodeBlock]:
    """The code blocks under `root`, by the `id` of the element that each stands for."""
    blocks: dict[int, CodeBlock] = {}

    def take(element: Tag) -> bool:
        if is_gutter(element):
            return True
        if not _is_code_block(element):
            return False
        blocks[id(element)] = _read(element, root)
        return True

    if not take(root):
        for _ in dom.walk(root, skip=take):
            pass
    return blocks


def is_gutter(element: Tag) -> bool:
    if element.name in ("p", "li") or not _GUTTER.search(dom.attribute(element, "class")):
        return False
    digits = "".join(dom.text(element, dom.is_unseen).split())
    # The same class names go around the code itself, to ask for a gutter.
    return digits.isdecimal() and (
        digits.startswith("12") or not any(e.name == "code" for e in dom.elements(element))
    )


def _is_code_block(element: Tag) -> bool:
    if dom.role(element) in ("code-block", "inline-code"):
        return dom.role(element) == "code-block"
    if element.name == "pre":
        # Some sites wrap header and all in an outer `pre`.
        return not any(inner.name == "pre" for inner in islice(dom.elements(element), 1, None))
    if element.name != "code":
        return _is_editor(element)
    parent = element.parent
    if parent is not None and parent.name in dom.HEADINGS | {"a", "p", "span", "td", "th"}:
        return False
    if dom.is_styled_as_block(element) or any(map(_is_line, dom.children(element))):
        return True
    alone = not any(map(_is_words, (element.previous_sibling, element.next_sibling)))
    return alone and ("\n" in dom.text(element).strip() or element.find("br") is not None)


def _read(block: Tag, root: Tag) -> CodeBlock:
    body = _body(block)
    label, header = _header(body, root)
    label = label or _label_in_bar(block, body)
    if body is block and (first := dom.children(block)[:1]) and _is_inner_header(first[0]):
        label, header = _label_in(first[0]) or "", [first[0]]
    marked = [name for part in (block, *header) for name in _marked_languages(part)]
    candidates = (name.strip().lower() for name in (*marked, *_stated_languages(body), label))
    language = next(
        (n for n in candidates if _LANGUAGE.fullmatch(n) and n not in _NOT_LANGUAGES), ""
    )
    text = _stated_source(block) or _placed_lines(body) or _Lines(body, header).text()
    if not _stated_source(block) and _has_room_for_more(body):
        text += f"\n{_GAP[:-1]}"
    return CodeBlock(text, language, header, bool(_stated_source(block)) or _shows_code(block))


def _placed_lines(body: Tag) -> str:
    """Monaco's lines, which lie in any order and each state their place."""
    lines = body.find_all(class_="view-line")
    placed = [(dom.pixels(line, "top"), dom.pixels(line, "height"), line) for line in lines]
    if not placed or not all(height for _, height, _ in placed):
        return ""
    text, reached = "", 0.0
    for top, height, line in sorted(placed, key=lambda each: each[0]):
        text += _GAP * (top >= reached + height) + _Lines(line, []).text() + "\n"
        reached = top + height
    # It leaves a little room after the last line, for a scroll bar.
    room = dom.pixels(lines[0].parent or body, "height")
    window = max(dom.pixels(each, "height") for each in (body, *body.select(".overflow-guard")))
    last = placed[0][1]
    has_more = room >= reached + 2 * last and reached + 2 * last > window
    # It draws every space as a no-break one.
    return (text + _GAP * has_more).removesuffix("\n").replace("\xa0", " ")


def _has_room_for_more(body: Tag) -> bool:
    """Whether CodeMirror 5 has made room for far more lines than it has drawn."""
    sizer = body.find(class_="CodeMirror-sizer")
    if not isinstance(sizer, Tag):
        return False
    lines = sizer.find_all(class_="CodeMirror-line")
    rows = sum(1 + len(dom.text(line)) // _NARROWEST_ROW for line in lines)
    return dom.pixels(sizer, "min-height") > _TALLEST_ROW_PX * (rows + 1)


def _is_editor(element: Tag) -> bool:
    return not _EDITORS.isdisjoint(dom.classes(element))


def _shows_code(block: Tag) -> bool:
    def is_code(element: Tag) -> bool:
        return element.name in ("pre", "code") or _is_editor(element)

    if any(map(is_code, islice(dom.elements(block, dom.is_chrome), 1, None))):
        return True
    hides_code = any(map(is_code, islice(dom.elements(block), 1, None)))
    if hides_code or any(leftovers.within(block)):
        return False
    return is_code(block) or bool(dom.text(block, dom.is_chrome).strip())


def _stated_source(block: Tag) -> str:
    """What the copy button would give. An editor in the block may draw only the lines in view."""
    stated = (dom.attribute(block, name) for name in block.attrs if name.endswith("-copy-code"))
    return next((text for text in stated if text not in ("", "true")), "").removesuffix("\n")


def _body(block: Tag) -> Tag:
    """The one element in the block that holds code, if all else there is decoration."""
    inside = list(dom.elements(block, lambda e: dom.is_chrome(e) or is_gutter(e)))[1:]
    codes = (
        [element for element in inside if element.name == "code"]
        or [element for element in inside if _is_editor(element)]
        or [element for element in inside if element.name == "pre"]
    )
    return codes[0] if len(codes) == 1 and not any(map(_is_words, block.contents)) else block


def _label_in_bar(block: Tag, body: Tag) -> str:
    """A language named in a bar that is otherwise ignored. Its other words may be translated."""
    if dom.role(block) != "code-block" or body is block:
        return ""
    label = dom.text(block, lambda element: element is body or dom.is_control(element)).strip()
    return label if label.isascii() else ""


def _marked_languages(part: Tag) -> list[str]:
    marked = (element for element in dom.elements(part) if dom.role(element) == "code-language")
    return [dom.text(element, dom.is_control) for element in marked]


def _stated_languages(body: Tag) -> Iterator[str]:
    for element in (body, *islice(body.parents, 3)):
        yield dom.attribute(element, "data-language") or dom.attribute(element, "data-lang")
        for name in dom.classes(element):
            if match := _LANGUAGE_CLASS.fullmatch(name):
                yield match[1]


def _header(body: Tag, root: Tag) -> tuple[str, list[Tag]]:
    """Climb through the wrappers of the code to a short label that is evidently about it."""
    expected = _COMMON_LANGUAGES.union(_stated_languages(body))
    node = body
    for _ in range(_FRAME_DEPTH):
        if node is root or node.parent is None:
            break
        before, prose_before = _decoration(node.previous_siblings)
        after, prose_after = _decoration(node.next_siblings)
        alone = not (prose_before or prose_after)
        # Among paragraphs, only the nearest element can be a header, and it must prove it alone.
        bar = before + after if alone else before[:1]
        inside = [element for part in bar for element in dom.elements(part)]
        if marked := [part for part in bar if _marked_languages(part)]:
            return "", marked
        for part in before if alone else bar:
            if label := _label_in(part):
                evident = (
                    node.parent.name == "pre"
                    or (alone and label.lower() in expected)
                    or any(map(dom.is_control, inside))
                    or any(_HEADER_CLASS.search(dom.attribute(e, "class")) for e in inside)
                )
                return (label, [part]) if evident else ("", [])
        if not alone:
            break
        node = node.parent
    return "", []


def _decoration(siblings: Iterator[PageElement]) -> tuple[list[Tag], bool]:
    """The nearest siblings that hold at most a label, and whether anything else follows them."""
    found: list[Tag] = []
    for sibling in siblings:
        if isinstance(sibling, Tag):
            if _label_in(sibling) is None or len(found) == 4:
                return found, True
            found.append(sibling)
        elif _is_words(sibling):
            return found, True
    return found, False


def _label_in(element: Tag) -> str | None:
    """The short label, possibly empty, that is all the element shows. None if it shows more."""
    if dom.is_chrome(element) or is_gutter(element):
        return ""
    nodes = list(islice(dom.walk(element, dom.is_chrome), _LARGEST_HEADER))
    if len(nodes) == _LARGEST_HEADER or any(isinstance(n, Tag) and n.name in _PROSE for n in nodes):
        return None
    words = " ".join(str(node) for node in nodes if dom.is_text(node)).split()
    label = " ".join(words).removesuffix(" Copy code").removesuffix(" Copy")
    return (
        label if not label or (len(label) <= _LONGEST_LABEL and _LABEL.fullmatch(label)) else None
    )


def _is_inner_header(element: Tag) -> bool:
    return (
        element.name in dom.BLOCKS
        and not _is_words(element.previous_sibling)
        and _label_in(element) is not None
        and any(map(dom.is_control, dom.elements(element)))
    )


def _is_words(node: PageElement | None) -> bool:
    return dom.is_text(node) and not str(node).isspace()


def _is_line(element: Tag) -> bool:
    return (
        element.name in ("div", "li", "p", "tr")
        or dom.is_styled_as_block(element)
        or element.has_attr("data-line")
        or not _LINE_CLASSES.isdisjoint(dom.classes(element))
    )


def _is_gap(element: Tag) -> bool:
    in_line = element.parent is not None and "cm-line" in dom.classes(element.parent)
    return (in_line and element.name == "div" and not element.contents) or not _GAPS.isdisjoint(
        dom.classes(element)
    )


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


class _Lines:
    """Reads the text of a code block, line by line.

    Lines end at newlines, at `br`, with their elements, or in two of these ways at once.
    """

    def __init__(self, body: Tag, header: list[Tag]) -> None:
        self._body = body
        self._header = {id(part) for part in header}
        self._written: list[str] = []
        self._line_number = 1
        self._after_line = False

    def text(self) -> str:
        # An int marks the end of a line's element, and tells how much was written before it.
        stack: list[PageElement | int] = list(reversed(self._body.contents))
        while stack:
            node = stack.pop()
            if isinstance(node, int):
                self._end_line(even_if_empty=node == len(self._written))
                self._after_line = True
            elif not isinstance(node, Tag):
                self._read_text(node)
            elif node.name == "br":
                self._write("\n")
            elif _is_gap(node):
                self._end_line(even_if_empty=False)
                self._write(_GAP)
            elif not self._is_decoration(node):
                if _is_line(node):
                    self._end_line(even_if_empty=False)
                    self._after_line = False
                    stack.append(len(self._written))
                stack += reversed(node.contents)
        text = "".join(self._written).removesuffix("\n")
        # Editors indent with no-break spaces, and prop up an empty line with an invisible one.
        text = re.sub("(?m)^\u200b$", "", text)
        return re.sub("(?m)^[ \xa0]+", lambda indent: " " * len(indent[0]), text)

    def _read_text(self, node: PageElement) -> None:
        if not dom.is_text(node):
            return
        text = str(node).replace("\0", "")
        following = node.next_sibling
        between_lines = isinstance(following, Tag) and _is_line(following)
        if self._after_line or (between_lines and not self._written):
            padding = text.isspace() and (between_lines or following is None)
            text = "\n" * (text.count("\n") - 1) if padding else text.removeprefix("\n")
        elif not self._written and node.parent is self._body and self._body.name == "pre":
            text = text.removeprefix("\n")  # As an HTML parser would.
        self._write(text)

    def _is_decoration(self, element: Tag) -> bool:
        if id(element) in self._header or dom.is_chrome(element) or is_gutter(element):
            return True
        if "CodeMirror-measure" in dom.classes(element):
            return True
        # A gutter with no telling class: the first of a row's two cells, holding the row's number.
        row = element.parent
        return (
            row is not None
            and row is not self._body
            and len(row.contents) == 2
            and row.contents[0] is element
            and (element.name == "td" or (element.name == "span" and _is_line(element)))
            and dom.text(element).strip() == str(self._line_number)
        )

    def _end_line(self, *, even_if_empty: bool) -> None:
        if even_if_empty or (self._written and not self._written[-1].endswith("\n")):
            self._write("\n")

    def _write(self, text: str) -> None:
        self._after_line = False
        if text:
            self._written.append(text)
            self._line_number += text.count("\n")
