"""The last answer in a saved page."""

from contextlib import suppress
from urllib.parse import urljoin

import soupsieve
from attrs import frozen
from bs4 import Tag

from cdpchat_drivers.events import Source
from cdpchat_drivers.markdown import dom
from cdpchat_drivers.markdown.citations import Citations
from cdpchat_drivers.markdown.convert import render
from cdpchat_drivers.site import PageHooks, Selectors

# Newer versions of Soup Sieve refuse `:has(a b)` unless asked.
_AS_IN_BROWSERS: int = getattr(soupsieve, "NOSTRICT", 0)


@frozen
class SavedAnswer:
    text: str
    reasoning: str
    sources: list[Source]
    generating: bool
    """A stop or busy control shows, so the text is only the beginning."""


def read_saved_page(html: str, page: PageHooks, base_url: str) -> SavedAnswer | None:
    """Read the page as the live watcher would. None if it holds no answer."""
    document = dom.parse(html)
    position = {id(element): index for index, element in enumerate(dom.elements(document))}
    _resolve_addresses(document, base_url)
    for role, selectors in page.roles().items():
        for element in _all(document, selectors):
            element.attrs.setdefault(dom.ROLE, role)

    questions = next(filter(None, (_all(document, (s,)) for s in page.question)), [])
    answers = _answers(document, page.answer, questions)
    if not answers:
        return None
    last = position[id(answers[-1])]
    asked = [position[id(question)] for question in questions]
    generating = any(_shows(control) for control in _all(document, page.stop + page.busy))
    if generating and any(at > _end(answers[-1], position) for at in asked):
        return None  # The answer under way has no text yet, and the one before is not it.

    # Without a question to mark the start of the turn, it starts after the previous answer.
    start = max(
        (at for at in asked if at < last),
        default=_end(answers[-2], position) if len(answers) > 1 else -1,
    )
    thoughts = [element for element in dom.elements(document) if dom.role(element) == "reasoning"]
    parts = [part for part in answers + thoughts if start < position[id(part)] <= last]
    citations = Citations()
    rendered = render(_outermost(document, parts), citations)
    if not (rendered.text or rendered.reasoning):
        return None
    return SavedAnswer(rendered.text, rendered.reasoning, citations.sources, generating)


def _answers(document: Tag, selectors: Selectors, questions: list[Tag]) -> list[Tag]:
    """The outermost matches of the first selector that has any outside questions and thoughts."""
    asked = {id(question) for question in questions}

    def elsewhere(element: Tag) -> bool:
        return id(element) in asked or dom.role(element) in ("reasoning", "ignore")

    eligible = {id(element) for element in dom.elements(document, skip=elsewhere)}
    for selector in selectors:
        if found := [element for element in _all(document, (selector,)) if id(element) in eligible]:
            return _outermost(document, found)
    return []


def _all(document: Tag, selectors: Selectors) -> list[Tag]:
    found: list[Tag] = []
    for selector in selectors:
        # Chrome knows selectors that Soup Sieve does not. The next one may serve.
        with suppress(soupsieve.SelectorSyntaxError, NotImplementedError):
            found += soupsieve.select(selector, document, flags=_AS_IN_BROWSERS)
    return found


def _outermost(document: Tag, elements: list[Tag]) -> list[Tag]:
    """Those of `elements` that are inside none of the others, in document order."""
    wanted = {id(element) for element in elements}
    inside = dom.elements(document, skip=lambda element: id(element.parent) in wanted)
    return [element for element in inside if id(element) in wanted]


def _end(element: Tag, position: dict[int, int]) -> int:
    return max(position[id(inner)] for inner in dom.elements(element))


def _shows(element: Tag) -> bool:
    return not any(map(dom.is_hidden, (element, *element.parents)))


def _resolve_addresses(document: Tag, base_url: str) -> None:
    for element in dom.elements(document):
        if element.name == "use":
            # html.parser knows no namespaces, so `[*|href]` would miss `xlink:href`.
            element.attrs.setdefault("href", dom.attribute(element, "xlink:href"))
        elif name := {"a": "href", "img": "src"}.get(element.name):
            address = dom.attribute(element, name).strip()
            if address not in ("", "#"):
                with suppress(ValueError):
                    element[name] = urljoin(base_url, address)
