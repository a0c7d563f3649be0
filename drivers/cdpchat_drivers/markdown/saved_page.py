"""The last answer in a saved page."""

import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urljoin

import soupsieve
from attrs import Factory, frozen
from bs4 import Tag

from cdpchat_drivers.conventions import quote
from cdpchat_drivers.events import Source
from cdpchat_drivers.findings import Findings, together
from cdpchat_drivers.markdown import dom
from cdpchat_drivers.markdown.citations import Citations
from cdpchat_drivers.markdown.convert import render
from cdpchat_drivers.markdown.surroundings import message_around, surroundings
from cdpchat_drivers.site import PageHooks, Selectors

# Newer versions of Soup Sieve refuse `:has(a b)` unless asked.
_AS_IN_BROWSERS: int = getattr(soupsieve, "NOSTRICT", 0)
_ERROR_PAGE_WORDS = 100
_NO_ANSWER = ("reasoning", "ignore", "file", "elsewhere")
_APART = dom.BLOCKS | {"br", "button"}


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
    unfinished: str = ""
    """The page's words on an answer that was stopped, or can be continued."""
    approval: str | None = None
    """The words of a card on which the site waits for its user's leave."""
    error: str = ""
    images: tuple[str, ...] = ()
    has_report: bool = False
    findings: Findings = Factory(Findings)


def read_saved_page(html: str, page: PageHooks, base_url: str) -> SavedAnswer | None:
    """Read the page as the live watcher would. None if its last turn shows nothing."""
    document = dom.parse(html)
    _resolve_addresses(document, base_url)
    for element in filter(dom.role, dom.elements(document)):
        del element[dom.ROLE]
    for role, selectors in page.roles().items():
        for element in _all(document, selectors):
            element.attrs.setdefault(dom.ROLE, role)
    _drop_earlier_pages(document, page)
    question = _first(document, page.question)[-1:]

    def of_turn(selectors: Selectors) -> list[Tag]:
        found = ([*filter(_shows, _after(question, _all(document, (s,))))] for s in selectors)
        return next(filter(None, found), [])

    reports = _outermost(document, _first(document, page.report))[-1:]
    busy = any(map(_shows, _all(document, page.stop + page.busy)))
    error = next(filter(None, map(_words, of_turn(page.error))), "")
    approval = next((_words(card, dom.is_chrome) for card in of_turn(page.approval)), None)
    unfinished = next((_words(mark) or "…" for mark in of_turn(page.unfinished)), "")
    notice = "".join(map(_words, of_turn(page.notice)[-1:]))
    images = tuple(dict.fromkeys(dom.attribute(image, "src") for image in of_turn(page.image)))
    cards = of_turn(page.elsewhere) + of_turn(page.file)
    # A last question with none of these after it was never answered, and the turn before counts.
    has_begun = bool(busy or error or images or cards or approval is not None)
    parts = _last_turn(document, page, reports, has_begun=has_begun)
    model = _model(document, page.model, parts)
    citations = Citations()
    listed = _first(document, page.report_source)
    if not reports:
        citations.add_list(_after(parts[:1], listed))
    parts = _with_surroundings(document, page, parts, cards, reports)
    turn = render(parts, citations, with_report=bool(reports))
    if reports:
        citations.add_list(listed)
    report = render(reports, citations, with_report=True)
    text = "\n\n".join(filter(None, (turn.text, report.text)))
    if not (text or turn.reasoning or images or error or approval is not None):
        return None
    return SavedAnswer(
        text,
        turn.reasoning,
        citations.sources,
        generating=busy or bool(error),
        model=model,
        notice=notice,
        unfinished=unfinished,
        approval=approval,
        error=error,
        images=images,
        has_report=bool(reports),
        findings=together((turn.findings, report.findings)),
    )


def read_error_page(html: str, page: PageHooks) -> str:
    """The words of a page that has a headline and little else, in place of a chat."""
    document = dom.parse(html)
    fields = ("textarea", 'input:not([type="hidden"])', "[contenteditable]", "iframe")
    if any(map(_shows, _all(document, page.composer + page.question + page.answer + fields))):
        return ""
    main = document.find("main") or document
    stands = _all(main, ("h1", "h2")) and _all(document, ("button", "title"))
    is_short = len(dom.text(main, dom.is_unseen).split()) <= _ERROR_PAGE_WORDS
    return (
        _words(main, dom.is_unseen)
        if is_short and (stands or _all(main, ("[role=alert]",)))
        else ""
    )


def _words(element: Tag, skip: Callable[[Tag], bool] = dom.is_hidden) -> str:
    pieces = (
        str(node) if dom.is_text(node) else " " * (isinstance(node, Tag) and node.name in _APART)
        for node in dom.walk(element, skip)
    )
    return quote(" ".join("".join(pieces).split()))


def _with_surroundings(
    document: Tag, page: PageHooks, parts: list[Tag], cards: list[Tag], reports: list[Tag]
) -> list[Tag]:
    """The parts, and what else the turn shows, in order. The rest is wrapped in its role."""
    at = {id(element): index for index, element in enumerate(dom.elements(document))}
    extras = [(card, "beside") for card in cards]
    if prose := [part for part in parts if dom.role(part) != "reasoning"]:
        questions = _first(document, page.question)
        own = {id(part) for part in parts}
        others = [a for a in _answers(document, page.answer, questions) if id(a) not in own]
        foreign = questions + others + reports + _first(document, page.composer)[-1:]
        question = next((q for q in questions[::-1] if at[id(q)] < at[id(prose[0])]), None)
        if question and any(at[id(question)] < at[id(a)] < at[id(prose[0])] for a in others):
            question = None
        message = message_around(prose[0], _all(document, page.answer + page.message), foreign)
        extras += surroundings(prose, question, message, foreign, at)
    roles = {id(element): role for element, role in extras}
    kept = _outermost(document, [element for element, _ in extras] + prose)
    thoughts = [part for part in parts if dom.role(part) == "reasoning"]
    own = {id(part) for part in prose}
    return thoughts + [
        each if id(each) in own else each.wrap(Tag(name="div", attrs={dom.ROLE: roles[id(each)]}))
        for each in kept
    ]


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


def _last_turn(document: Tag, page: PageHooks, reports: list[Tag], *, has_begun: bool) -> list[Tag]:
    """The parts of the last answer. There are none if a newer one has begun, and has no text."""
    position = {id(element): index for index, element in enumerate(dom.elements(document))}
    questions = _first(document, page.question)
    answers = _answers(document, page.answer, questions + reports)
    if not answers:
        return []
    last = position[id(answers[-1])]
    asked = [position[id(question)] for question in questions]
    end = _end(answers[-1], position)
    if has_begun and any(at > end for at in asked):
        return []

    # Without a question to mark the start of the turn, it starts after the previous answer.
    message = message_around(answers[-1], _all(document, page.answer), questions)
    earlier = [answer for answer in answers if position[id(answer)] < position[id(message)]]
    start = max(
        (at for at in asked if at < last), default=_end(earlier[-1], position) if earlier else -1
    )
    thoughts = [element for element in dom.elements(document) if dom.role(element) == "reasoning"]
    parts = [part for part in answers + thoughts if start < position[id(part)] <= last]
    return _outermost(document, parts)


def _answers(document: Tag, selectors: Selectors, others: list[Tag]) -> list[Tag]:
    """The outermost matches of the first selector that has any outside `others` and thoughts."""
    taken = {id(other) for other in others}

    def elsewhere(element: Tag) -> bool:
        return id(element) in taken or dom.role(element) in _NO_ANSWER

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
