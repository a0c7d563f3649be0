"""What an answer shows that is neither text nor furniture: frames, drawings, cards and files.

The markup decides, so that a saved page is judged as a live one is. The watcher adds one fact: it
leaves out what is drawn as small as an icon, or gives it the role `small`.
"""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from urllib.parse import unquote

from attrs import frozen
from bs4 import Tag

from cdpchat_drivers.findings import DRAWING
from cdpchat_drivers.markdown import dom
from cdpchat_drivers.markdown.formulas import formula_in

_MEDIA = {
    **dict.fromkeys(("iframe", "embed", "object"), "an embedded page"),
    **dict.fromkeys(("canvas", "svg"), DRAWING),
    "video": "a video",
    "audio": "a recording",
}
_ICON_PX = 48
_ICON_GRID = 64
_LARGE_PX = 100
_LENGTH = re.compile(r"\s*(\d{1,6}(?:\.\d+)?)(px|r?em)?\s*")
_SHAPES = dom.names("circle ellipse image line path polygon polyline rect")
_ORNAMENT = re.compile(
    r"(?<![a-z])(avatar|emoji|(fav)?icons?|loader|logo|lottie|lucide|shimmer|skeleton|spin(ner)?)"
    r"(?![a-z])",
    re.IGNORECASE,
)
# Words in the names of custom elements.
_FURNITURE = dom.names(
    "action actions anchor avatar badge banner btn button buttons caret chip chips citation control"
    " controls cursor dialog disclaimer divider feedback footer footnote header icon indicator"
    " label loader loading logo menu overlay progress ripple separator skeleton source sources"
    " spacer spinner status suggestion suggestions toolbar tooltip"
)
_WRAPPERS = dom.names("container content element outlet renderer slot wrapper")
_FIGURES = dom.names("application figure graphics-document img")
_UNDRAWN = dom.names("script style template")
_PROSE = dom.HEADINGS | dom.names("blockquote li p table")
_WRAPPER_DEPTH = 8
_DIAGRAMS = {
    "dot": re.compile(r"\s*(strict\s+)?(di)?graph\s*[\w\"]*\s*\{"),
    "plantuml": re.compile(r"\s*@start[a-z]+\s"),
    "svg": re.compile(r"\s*(<\?xml[^>]*>\s*)?<svg\s"),
    "mermaid": re.compile(
        r"\s*(---\n.{0,500}?\n---\s*)?(%%[^\n]*\n\s*){0,9}"
        r"(graph|flowchart|\w+Diagram(-v2)?|\w+Chart|\w+-beta|C4\w+|gantt|gitGraph|journey|kanban"
        r"|mindmap|pie|timeline)\b[^\n;]*[\n;]\s*\S",
        re.DOTALL,
    ),
}
_FILE_NAME = re.compile(r"[^/\\\n]{1,200}\.[A-Za-z][A-Za-z0-9]{0,7}")
_PROMOTION = re.compile(
    r"(?<![a-z0-9])(ads?|advert\w*|disclaimers?|feedback|follow-?ups?|promo|related|sponsored"
    r"|suggest(ed|ions?)|upsell)(?![a-z0-9])",
    re.IGNORECASE,
)
_SPONSORED = re.compile(r"\s*(Ad|Advertisement|Sponsored)\s*")


@frozen
class DiagramSource:
    language: str
    text: str
    is_shown: bool  # As a code block, beside the drawing.


def name_of(element: Tag) -> str:
    """What the element shows, as in "a video", if that is content which holds no text."""
    if element.name not in _MEDIA or dom.role(element) == "ignore" or _is_small(element):
        return ""
    if element.name == "iframe" or (element.name == "svg" and _is_labelled(element)):
        return _MEDIA[element.name]
    if is_ornament(element) or (element.name == "svg" and not _is_drawing(element)):
        return ""
    return _MEDIA[element.name]


def within(root: Tag, *, widgets: bool = False, around: bool = False) -> Iterator[Tag]:
    """The cards and media in an element whose words are not part of the answer.

    `around` says that it lies outside the prose, where a site also advertises.
    """
    stack = [root]
    while stack:
        element = stack.pop()
        role = dom.role(element)
        if dom.is_hidden(element) or role in ("reasoning", "citation") or formula_in(element):
            continue
        if role in ("file", "elsewhere") or name_of(element):
            yield element
        elif around and is_promotion(element):
            yield from (card for card in within(element) if dom.role(card) in ("file", "elsewhere"))
        elif widgets and dom.is_chrome(element):
            yield from within(element, around=around)
        elif widgets and is_widget(element):
            yield element
        elif element.name not in _MEDIA and element.name != "template":
            stack += reversed(dom.children(element))


def is_widget(element: Tag) -> bool:
    """Whether this is a custom element or a figure, and nothing in it says what it shows."""
    words = element.name.split("-")
    is_custom = len(words) > 1 and _FURNITURE.isdisjoint(words)
    is_custom = is_custom and (words[-1] not in _WRAPPERS or is_large(element))
    is_figure = element.name in dom.BLOCKS and dom.attribute(element, "role") in _FIGURES
    if not (is_custom or is_figure) or _is_small(element) or is_ornament(element):
        return False
    for node in dom.walk(element, lambda inner: dom.is_control(inner) or inner.name in _UNDRAWN):
        if not isinstance(node, Tag):
            if dom.is_text(node) and str(node).strip():
                return False
        elif dom.role(node) or name_of(node) or node.name == "hr" or is_picture(node):
            return False
    return not any(within(element))


def is_picture(element: Tag) -> bool:
    if element.name != "img" or _is_small(element) or is_ornament(element):
        return False
    address = dom.attribute(element, "src")
    return is_large(element) or not (address.startswith("http") and _ORNAMENT.search(address))


def is_ornament(element: Tag) -> bool:
    near = (element, *islice(element.parents, 2))
    names = [name for each in near for name in _names(each)]
    # A chart is often kept from screen readers too, since they cannot read it.
    is_chart = element.name in ("canvas", "svg") and is_large(element)
    return (not is_chart and any(dom.attribute(e, "aria-hidden") == "true" for e in near)) or any(
        map(_ORNAMENT.search, (*names, dom.attribute(element, "alt")))
    )


def pictures_in(control: Tag) -> Iterator[Tag]:
    """The pictures that a control opens, if it has no label."""
    if not dom.text(control, dom.is_unseen).strip():
        inside = dom.elements(control, dom.is_unseen)
        yield from (each for each in inside if is_picture(each) and dom.role(each) != "image")


def is_clickable_card(control: Tag) -> bool:
    """Whether a control has a title and a paragraph, or a large picture: more than a label."""
    inside = list(dom.elements(control, dom.is_unseen))
    names = {element.name for element in inside}
    return ("p" in names and not names.isdisjoint(dom.HEADINGS)) or any(
        is_picture(each) and is_large(each) and dom.role(each) != "image" for each in inside
    )


def is_field(element: Tag) -> bool:
    """Whether this is a box of text, as a draft's subject or body may be."""
    return (
        element.name in ("textarea", "input")
        and dom.attribute(element, "type") in ("", "text", "email")
        and not (dom.is_hidden(element) or dom.role(element))
        and dom.attribute(element, "aria-hidden") != "true"
    )


def is_promotion(element: Tag) -> bool:
    """Whether something around an answer calls itself an advertisement, a suggestion or such."""
    labels = (child for child in dom.children(element)[:2] if len(child.contents) == 1)
    names = (dom.attribute(element, name) for name in ("id", "data-testid", "data-test-id"))
    return any(map(_PROMOTION.search, (*_names(element), *names))) or any(
        _SPONSORED.fullmatch(dom.text(label)) for label in labels
    )


def _names(element: Tag) -> list[str]:
    # A class with brackets or a colon is a rule about other elements, or about other times.
    return [n for n in (element.name, *dom.classes(element)) if not re.search(r"[\[:]", n)]


def wrapper_of(element: Tag, root: Tag) -> Tag:
    """The largest element around this one that holds no prose."""
    wrapper = element
    inside_root = takewhile(lambda _: wrapper is not root, element.parents)
    for parent in islice(inside_root, _WRAPPER_DEPTH):
        if any(e.name in _PROSE for e in dom.elements(parent, dom.is_unseen)):
            break
        wrapper = parent
    return wrapper


def diagram_source(wrapper: Tag) -> DiagramSource | None:
    shown = {id(element) for element in dom.elements(wrapper, dom.is_chrome)}
    for element in dom.elements(wrapper):
        stated = [dom.attribute(element, n) for n in element.attrs if n.startswith("data-")]
        is_code = element.name in ("pre", "code") or "cm-content" in dom.classes(element)
        holds = is_code or element.name in ("textarea", "script") or dom.is_hidden(element)
        written = _lines(element) if holds and not element.find(("svg", "pre", "code")) else ""
        for text in filter(None, (written, *stated)):
            source = text if "\n" in text or " " in text else unquote(text)
            for language, opening in _DIAGRAMS.items():
                if opening.match(source):
                    visible = is_code and text is written and id(element) in shown
                    return DiagramSource(language, source.strip(), visible)
    return None


def file_name(card: Tag) -> str:
    inside = list(dom.elements(card))
    for element in inside:
        if dom.role(element) == "file-name":
            return (dom.attribute(element, "title") or dom.text(element)).strip()
    stated = [dom.attribute(e, name).strip() for name in ("download", "title") for e in inside]
    nodes = dom.walk(card, dom.is_hidden)
    shown = [str(node).strip() for node in nodes if dom.is_text(node) and str(node).strip()]
    return next(filter(_FILE_NAME.fullmatch, stated + shown), shown[0] if shown else "")


def linked_file(element: Tag) -> str | None:
    """The name of the file, if this is a link to one that only the site can follow."""
    address = dom.attribute(element, "href").strip() if element.name == "a" else ""
    if address.lower().startswith("sandbox:"):
        return unquote(re.split("[:/]", address)[-1])
    if address.startswith(("blob:", "data:")) and element.has_attr("download"):
        return file_name(element)
    return None


def _lines(element: Tag) -> str:
    lines = element.find_all(class_="cm-line")
    return "\n".join(map(dom.text, lines)) if lines else dom.text(element)


def _is_labelled(svg: Tag) -> bool:
    labels = sum(e.name in ("text", "foreignobject") for e in dom.elements(svg))
    return labels > 1 or svg.has_attr("aria-roledescription")


def _is_drawing(svg: Tag) -> bool:
    """An icon has a small grid, or else a square one with a shape or two."""
    shapes = sum(element.name in _SHAPES or element.name == "text" for element in dom.elements(svg))
    if any(length > _ICON_PX for length in _size(svg)):
        return shapes > 0
    grid = [float(n) for n in re.findall(r"\d+(?:\.\d+)?", dom.attribute(svg, "viewbox"))[2:4]]
    if len(grid) < 2:
        return shapes > (1 if svg.find("text") else 4)
    return max(grid) > _ICON_GRID and (shapes > 2 or max(grid) > 1.3 * min(grid))


def _is_small(element: Tag) -> bool:
    size = _size(element)
    return dom.role(element) == "small" or (
        bool(size) and max(size) <= _ICON_PX and (len(size) == 2 or element.name in ("svg", "img"))
    )


def is_large(element: Tag) -> bool:
    return min(_size(element), default=0) >= _LARGE_PX


def _size(element: Tag) -> list[float]:
    """Those of its width and height that the markup states, in pixels."""
    size, classes = [], dom.attribute(element, "class")
    for side in ("width", "height"):
        styled = re.search(rf"(?<![\w-]){side}\s*:([^;]*)", dom.attribute(element, "style"))
        if length := _LENGTH.fullmatch(styled[1] if styled else dom.attribute(element, side)):
            size.append(float(length[1]) * (16 if length[2] in ("em", "rem") else 1))
        elif classed := re.search(rf"(?<!\S)(?:{side[0]}|size)-(\d+(?:\.5)?)(?!\S)", classes):
            size.append(4 * float(classed[1]))
    return size
