"""Questions about elements, answered without style sheets and without recursion."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString

ROLE = "data-cdpchat"


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


HEADINGS = names("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | names(
    "[document] address article aside blockquote body caption center dd details div dl dt fieldset"
    " figcaption figure footer form header hr html legend li main menu nav ol p pre section"
    " summary table tbody td tfoot th thead tr ul"
)
_NEVER_PROSE = names(
    "audio canvas embed head iframe input mat-icon noscript object script select style svg template"
    " textarea title video"
)
_UNSEEN_CLASSES = re.compile(
    r"sr-only|(cdk-)?visually-?hidden|screen-?reader-(only|text)|material-(icons|symbols).*"
)
_HIDING_STYLE = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)")
_BLOCK_STYLE = re.compile(r"display\s*:\s*(block|flex|grid|table-row)")
_KEEPING_STYLE = re.compile(r"white-space\s*:\s*(pre|break-spaces)")
_LARGEST_CONTROL = 50  # elements
_KEEPING_CLASSES = ("whitespace-pre", "whitespace-break-spaces")


def parse(html: str) -> BeautifulSoup:
    # html.parser rejects some `<![`. The comment keeps Beautiful Soup from warning that a short
    # answer looks like a file name, and the root's name keeps it from collapsing indentation.
    markup = "<!---->" + html.replace("<![", "<!-[").replace("\r\n", "\n")
    return BeautifulSoup(markup, "html.parser", preserve_whitespace_tags={"[document]"})


def attribute(element: Tag, name: str) -> str:
    value = element.attrs.get(name) or ""
    return value if isinstance(value, str) else " ".join(value)


def classes(element: Tag) -> list[str]:
    return attribute(element, "class").split()


def role(element: Tag) -> str:
    return attribute(element, ROLE)


def is_text(node: PageElement | None) -> bool:
    return isinstance(node, NavigableString) and not isinstance(node, PreformattedString)


def is_control(element: Tag) -> bool:
    if element.name == "button":
        return True
    # A whole card or table can be clickable without being a label.
    return attribute(element, "role") in ("button", "toolbar", "tooltip", "menu") and not any(
        inner.name in ("p", "pre", "table") for inner in islice(elements(element), _LARGEST_CONTROL)
    )


def is_option(element: Tag) -> bool:
    return attribute(element, "role") in ("option", "radio") or (
        element.name == "label" and element.find("input", type="radio") is not None
    )


def is_hidden(element: Tag) -> bool:
    return element.has_attr("hidden") or bool(_HIDING_STYLE.search(attribute(element, "style")))


def is_unseen(element: Tag) -> bool:
    """Whether a reader would take none of this element for the answer's text."""
    return element.name in _NEVER_PROSE or (
        bool(element.attrs)
        and (
            role(element) in ("ignore", "code-language", "file", "elsewhere")
            or attribute(element, "aria-hidden") == "true"
            or is_hidden(element)
            or _is_permalink(element)
            or any(map(_UNSEEN_CLASSES.fullmatch, classes(element)))
        )
    )


def _is_permalink(element: Tag) -> bool:
    """The sign by which some renderers link a heading to itself."""
    is_sign = element.name == "a" and element.string in ("¶", "#", "§", "🔗")
    return is_sign and "#" in attribute(element, "href")


def is_chrome(element: Tag) -> bool:
    return is_unseen(element) or is_control(element)


def is_styled_as_block(element: Tag) -> bool:
    return bool(_BLOCK_STYLE.search(attribute(element, "style"))) or "block" in classes(element)


def keeps_newlines(element: Tag) -> bool:
    return bool(_KEEPING_STYLE.search(attribute(element, "style"))) or any(
        name.startswith(_KEEPING_CLASSES) for name in classes(element)
    )


def children(element: Tag) -> list[Tag]:
    return [child for child in element.contents if isinstance(child, Tag)]


def walk(root: Tag, skip: Callable[[Tag], bool] | None = None) -> Iterator[PageElement]:
    """`root` and what is in it, in document order, less the subtrees to `skip`."""
    yield root
    stack = [iter(root.contents)]
    while stack:
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
        elif not isinstance(node, Tag):
            yield node
        elif skip is None or not skip(node):
            yield node
            stack.append(iter(node.contents))


def elements(root: Tag, skip: Callable[[Tag], bool] | None = None) -> Iterator[Tag]:
    return (node for node in walk(root, skip) if isinstance(node, Tag))


def text(root: Tag, skip: Callable[[Tag], bool] | None = None) -> str:
    return "".join(str(node) for node in walk(root, skip) if is_text(node))


def pixels(element: Tag, name: str) -> float:
    """A length that the element's own style states, or 0."""
    stated = re.search(
        rf"(?<![\w-]){name}\s*:\s*(\d{{1,9}}(\.\d+)?)px", attribute(element, "style")
    )
    return float(stated[1]) if stated else 0


def number(element: Tag, name: str, default: int) -> int:
    value = attribute(element, name).strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default
