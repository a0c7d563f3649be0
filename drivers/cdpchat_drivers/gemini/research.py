"""Deep Research in a chat's history: a turn with the plan, then one that gains the report."""

import re
from collections.abc import Iterator

from cdpchat_drivers.cards import Card
from cdpchat_drivers.events import Source
from cdpchat_drivers.gemini import markup, refusals, slots
from cdpchat_drivers.gemini.pieces import plain
from cdpchat_drivers.wire import Research

PLAN = "deep_research_confirmation_content"
CHIP = "immersive_entry_chip"

_PLANNED, _RUNNING = 2, 3
_DEEPEST = 12
_WEB = ("http://", "https://")
_NUMBER = re.compile(r"\d{1,6}")


def research_among(turns: list[object], message_id: str | None) -> Research | None:
    """`turns` are newest first. The id is that of the plan's turn, or of the one that starts it."""
    own = _bare(message_id or slots.text(turns, 0, 0, 1))
    ids = [_bare(slots.text(turn, 0, 1)) for turn in turns]
    if own not in ids:
        return None
    found: Research | None = None
    for turn in turns[ids.index(own) :: -1]:
        now = _stage_of(slots.slot(turn, 3, 0, 0), after=found)
        if now is None or (found and found.stage == "running" and now.stage == "planned"):
            break  # What follows is no part of this run.
        found = now
        if found.stage not in ("planned", "running"):
            break
    return found


def plan_of(candidate: object) -> str:
    plan = slots.items(candidate, 12, 55)
    steps = [
        ": ".join(filter(None, (slots.text(step, 1), slots.text(step, 2))))
        for step in slots.items(plan, 1)
    ]
    lines = "\n".join(f"- {' '.join(step.split())}" for step in steps if step)
    title = slots.text(plan, 0)
    return f"**{title}**\n\n{lines}" if title and lines else lines


def read_document(document: object, sources: dict[str, Source]) -> markup.Cleaned:
    """A report or a Canvas. The pages that it cites are numbered, and added to `sources`."""
    pages = dict(_cited_pages(document))

    def resolve(kind: str, id_: str) -> Card:
        if kind != "cite":
            return markup.unresolved(kind, id_)
        cited = [pages[n] for n in map(int, _NUMBER.findall(id_)) if n in pages]
        numbers = {
            sources.setdefault(url, Source(len(sources) + 1, title, url)).index
            for url, title in cited
        }
        return plain("".join(f"[{number}]" for number in sorted(numbers)))

    return markup.clean(slots.text(document, 4) or slots.text(document, 17, 0), (), resolve)


def _bare(message_id: str) -> str:
    """The page writes an id with another prefix, or with none."""
    return message_id.rpartition("r_")[2]


def _stage_of(candidate: object, *, after: Research | None) -> Research | None:
    state, text = slots.number(candidate, 12, 69), slots.text(candidate, 1, 0)
    if state == _PLANNED or PLAN in text or (state is None and plan_of(candidate)):
        return Research("planned", plan_of(candidate))
    document, sources = slots.slot(candidate, 30, 0), dict[str, Source]()
    progress = "\n\n".join(_thoughts(slots.slot(candidate, 12, 57), 0))
    # A Canvas is such a document too, but has no state and no task.
    is_research = state or slots.text(document, 3) or (after and (document or CHIP in text))
    if is_research:
        report = read_document(document, sources).text.strip()
        if report and state != _RUNNING:
            return Research("done", progress, report, tuple(sources.values()))
        return Research("failed" if refusals.is_apology(text) else "running", progress)
    if after and after.stage == "planned" and text and slots.number(candidate, 8, 0) != 1:
        return Research("failed", markup.clean(text).text)  # Words came in place of a run.
    return None


def _thoughts(value: object, depth: int) -> Iterator[str]:
    """Each heading with its text. Where they lie among the visited pages is not published."""
    if not isinstance(value, list | dict) or depth > _DEEPEST:
        return
    heading, text = slots.text(value, 0), slots.text(value, 1)
    if heading and " " in text and not heading.startswith(_WEB):
        yield f"**{heading}**\n\n{text}"
    else:
        for member in value.values() if isinstance(value, dict) else value:
            yield from _thoughts(member, depth + 1)


def _cited_pages(document: object) -> Iterator[tuple[int, tuple[str, str]]]:
    """A group has a marker, and an entry for each number in it."""
    for group in slots.items(document, 5, 43) or slots.items(document, 17, 1, 43):
        numbers = [int(number) for number in _NUMBER.findall(slots.text(group, 0, 0))]
        for place, entry in enumerate(slots.items(group, 1)):
            url, title = slots.text(entry, 3, 0, 1), slots.text(entry, 3, 0, 2)
            number = slots.number(numbers, place) or slots.number(entry, 3, 1)
            if number and url.startswith(_WEB):
                yield number, (url, title or url)
