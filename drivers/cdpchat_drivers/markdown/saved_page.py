"""The last answer in a saved page."""

import re
from contextlib import suppress
from urllib.parse import urljoin

import soupsieve
from attrs import frozen
from bs4 import Tag

from cdpchat_drivers.conventions import quote
from cdpchat_drivers.events import Source
from cdpchat_drivers.markdown import dom
from cdpchat_drivers.markdown.citations import Citations
from cdpchat_drivers.markdown.convert import render
from cdpchat_drivers.site import PageHooks, Selectors

# Newer versions of Soup Sieve refuse `:has(a b)` unless asked.
_AS_IN_BROWSERS: int = getattr(soupsieve, "NOSTRICT", 0)


@frozen
class SavedAnswer:
    """The last answer in a saved page, as Markdown, with what the page says about it."""

    text: str
    reasoning: str
    sources: list[Source]
    generating: bool
    """A stop control, a busy mark or an error shows, so the text is only the beginning."""
    model: str = ""
    notice: str = ""
    unfinished: bool = False
    """The page marks the answer as stopped, or as one that can be continued."""


def read_saved_page(html: str, page: PageHooks, base_url: str) -> SavedAnswer | None:
    """Read the page as the live watcher would. None if it holds no answer."""
    document = dom.parse(html)
    _resolve_addresses(document, base_url)
    for role, selectors in page.roles().items():
        for element in _all(document, selectors):
            element.attrs.setdefault(dom.ROLE, role)
    _drop_earlier_pages(document, page)

    reports = _outermost(document, _first(document, page.report))[-1:]
    generating = any(map(_shows, _all(document, page.stop + page.busy)))
    errors = _after(_first(document, page.question)[-1:], _all(document, page.error))
    generating |= any(_shows(error) and dom.text(error, dom.is_hidden).strip() for error in errors)
    parts = _last_turn(document, page, reports, generating=generating)
    if parts is None:
        return None
    citations = Citations()
    listed = _first(document, page.report_source)
    if not reports:
        citations.add_list(_after(parts[:1], listed))
    turn = render(parts, citations)
    if reports:
        citations.add_list(listed)
    text = "\n\n".join(filter(None, (turn.text, render(reports, citations).text)))
    if not (text or turn.reasoning):
        return None
    notices = _after(_first(document, page.question)[-1:], _all(document, page.notice))
    notice = "".join(dom.text(each, dom.is_hidden) for each in [*filter(_shows, notices)][-1:])
    model = _model(document, page.model, parts)
    marks = _after(
        _first(document, page.question)[-1:], _all(document, page.unfinished + page.approval)
    )
    unfinished = any(map(_shows, marks))
    return SavedAnswer(
        text, turn.reasoning, citations.sources, generating, model, quote(notice), unfinished
    )


def _model(document: Tag, selectors: Selectors, parts: list[Tag]) -> str:
    near = {id(each) for part in parts[-1:] for each in (*part.parents, *dom.elements(part))}
    for selector in selectors:
        attribute = re.search(r"\[([\w-]+)[^[]*\]$", selector)
        for holder in _all(document, (selector,)):
            if attribute and id(holder) in near:
                return dom.attribute(holder, attribute[1])
    return ""


def _drop_earlier_pages(document: Tag, page: PageHooks) -> None:
    """An app may keep the pages that it showed before, conversation and controls included."""
    messages = _all(document, page.answer + page.question + page.report)
    shown = [message for message in messages if _shows(message)]
    # A dialog makes the present page inert too, so that tells only if another page is not.
    awake = [m for m in shown if not any(map(_is_dormant, m.parents))]
    kept = {id(element) for message in awake or shown for element in (message, *message.parents)}
    for message in messages:
        for element in (message, *message.parents):
            gone = dom.is_hidden(element) or (element is not message and _is_dormant(element))
            if gone and id(element) not in kept and dom.role(element) != "reasoning":
                element.extract()


def _is_dormant(element: Tag) -> bool:
    return element.has_attr("inert") or dom.attribute(element, "aria-hidden") == "true"


def _last_turn(
    document: Tag, page: PageHooks, reports: list[Tag], *, generating: bool
) -> list[Tag] | None:
    """The parts of the last answer. None if a newer one is under way and has no text yet."""
    position = {id(element): index for index, element in enumerate(dom.elements(document))}
    questions = _first(document, page.question)
    answers = _answers(document, page.answer, questions + reports)
    if not answers:
        return []
    last = position[id(answers[-1])]
    asked = [position[id(question)] for question in questions]
    end = _end(answers[-1], position)
    if generating and any(at > end for at in asked):
        return None

    # Without a question to mark the start of the turn, it starts after the previous answer.
    start = max(
        (at for at in asked if at < last),
        default=_end(answers[-2], position) if len(answers) > 1 else -1,
    )
    thoughts = [element for element in dom.elements(document) if dom.role(element) == "reasoning"]
    parts = [part for part in answers + thoughts if start < position[id(part)] <= last]
    return _outermost(document, parts)


def _answers(document: Tag, selectors: Selectors, others: list[Tag]) -> list[Tag]:
    """The outermost matches of the first selector that has any outside `others` and thoughts."""
    taken = {id(other) for other in others}

    def elsewhere(element: Tag) -> bool:
        return id(element) in taken or dom.role(element) in ("reasoning", "ignore")

    eligible = {id(element) for element in dom.elements(document, skip=elsewhere)}
    for selector in selectors:
        if found := [element for element in _all(document, (selector,)) if id(element) in eligible]:
            return _outermost(document, found)
    return []


def _first(document: Tag, selectors: Selectors) -> list[Tag]:
    return next(filter(None, (_all(document, (selector,)) for selector in selectors)), [])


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


def _after(marks: list[Tag], elements: list[Tag]) -> list[Tag]:
    """Those of `elements` that begin later than a mark does."""
    later = {id(node) for mark in marks for node in mark.next_elements} if elements else set()
    return [element for element in elements if id(element) in later]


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
