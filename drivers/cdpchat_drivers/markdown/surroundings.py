"""What lies around an answer's parts in a saved page, as `leftovers.js` finds it in a live one."""

from collections.abc import Iterator

from bs4 import Tag

from cdpchat_drivers.markdown import dom


def message_around(part: Tag, answers: list[Tag], foreign: list[Tag]) -> Tag:
    """The largest of the `answers` that holds the part, and none of the `foreign` elements."""
    wanted = {id(answer) for answer in answers} - _with_ancestors(foreign)
    return next((each for each in reversed([*part.parents]) if id(each) in wanted), part)


def surroundings(
    parts: list[Tag], question: Tag | None, message: Tag, foreign: list[Tag], at: dict[int, int]
) -> Iterator[tuple[Tag, str]]:
    """Each element that may hold more of the answer, and its role: `among` or `beside` the parts.

    `foreign` are the message box and every other message. `at` gives each element's position.
    """
    first, last, start = parts[0], parts[-1], question or message
    around_last, taken = _with_ancestors([last]), _with_ancestors(foreign)
    top = next(each for each in (start, *start.parents) if id(each) in around_last)
    others = _with_ancestors([each for each in foreign if each is not question])
    is_thread = top.name in ("[document]", "body", "main") or id(top) in others
    for element in _branches_off(top, parts):
        position = at[id(element)]
        if id(element) in taken or (question and position < at[id(question)]):
            continue
        if id(message) in _with_ancestors([element]) or at[id(first)] < position < at[id(last)]:
            yield element, "among"
        elif not (is_thread and element.parent is top and position > at[id(last)]):
            yield element, "beside"


def _branches_off(top: Tag, parts: list[Tag]) -> list[Tag]:
    trunk = _with_ancestors(parts)
    forks = trunk - {id(part) for part in parts}
    inside = dom.elements(top, skip=lambda element: id(element.parent) not in forks)
    return [element for element in inside if id(element) not in trunk]


def _with_ancestors(elements: list[Tag]) -> set[int]:
    return {id(each) for element in elements for each in (element, *element.parents)}
