"""Finding the fields of a stream: those that add up to the answer, its end, its id, its prompt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, permutations, product
from typing import get_args

from attrs import field, frozen

from cdpchat.chat.repair.stream.leaves import Manner, leaves
from cdpchat.chat.repair.stream.probe import Channel, Probe
from cdpchat.chat.repair.stream.words import is_plain_name, parts_of, squeezed, tokens
from cdpchat_drivers.described.paths import text_at
from cdpchat_drivers.described.records import Record, read_record

MAX_PATHS = 24
MAX_CONDITIONS = 30
MAX_SOURCES = 8
MAX_READINGS = 6
NEAR_RECORDS = 5
_ENDS_ALL = {"done", "end", "complete", "completed", "final", "finished", "close", "closed"}
_ENDS_A_STEP = {"finish", "stop"}
_NAMES_A_KIND = re.compile(r"(?:@|(?:type|kind|event|phase|channel)\W*)\Z", re.IGNORECASE)
_NAMES_TEXT = re.compile("text|answer|content|token|delta|chunk|append", re.IGNORECASE)
_NAMES_AN_ID = re.compile(r'(?:(?<![a-z])id|Id|ID)"?\Z')

Values = tuple[tuple[str, ...], ...]
"""What an expression gives for each record of each probe."""
Conditions = list[list[dict[str, str]]]
"""What holds of each record of each probe, with the word that the record has there."""


@frozen
class Text:
    """The expressions for pieces and for the whole, and in each probe the records that count."""

    adding: str
    replacing: str
    changes: Sequence[Sequence[int]] = field(repr=False)
    size: int


def find_texts(channels: Sequence[Channel], shown: Sequence[str]) -> list[Text]:
    """The ways in which the records add up to what was shown. The richest and liveliest lead."""
    wanted = [squeezed(each) for each in shown]
    wholes: dict[Values, str] = {}
    pieces: dict[Values, str] = {}
    for expression, values in _sources(channels, wanted[0]):
        pairs = list(zip(values, wanted, strict=True))
        if all(text.startswith(squeezed(v)) for some, text in pairs for v in some if v):
            wholes.setdefault(values, expression)
        if all(squeezed("".join(some)) in text for some, text in pairs):
            pieces.setdefault(values, expression)
    nothing = ("", tuple(("",) * len(channel.records) for channel in channels))
    adding = [(expression, values) for values, expression in pieces.items()][:MAX_SOURCES]
    adding += [(f"({a}) || ({b})", _either(x, y)) for (a, x), (b, y) in permutations(adding, 2)]
    replacing = [(expression, values) for values, expression in wholes.items()][:MAX_SOURCES]
    found = [
        Text(a, r, [changes for _, changes in played], sum(len(text) for text, _ in played))
        for (r, whole), (a, added) in product([nothing, *replacing], [nothing, *adding])
        if (played := list(filter(None, map(_play, added, whole, shown))))
        and len(played) == len(shown)
    ]
    found.sort(key=lambda text: (-text.size, -len(text.changes[0]), not text.replacing))
    return found[:MAX_READINGS]


def find_end(channels: Sequence[Channel], text: Text, *, is_shared: bool) -> str:
    """A condition that first holds when the text is whole, or none.

    On a channel of its own, the answer's true end is last. On a shared one, other news follows it.
    """
    conditions, ranked = _conditions(channels), []
    early = {
        condition
        for held, changes in zip(conditions, text.changes, strict=True)
        for condition in chain.from_iterable(held[changes[0] : changes[-1]])
    }
    late = [held[changes[-1] :] for held, changes in zip(conditions, text.changes, strict=True)]
    common = set.intersection(*({c for held in some for c in held} for some in late)) - early
    for place, held in enumerate(late[0]):
        for condition in common.intersection(held):
            said = parts_of(
                f"{condition.partition(' == ')[0].rpartition('.')[2]} {held[condition]}"
            )
            is_sure = bool(said & _ENDS_ALL) and not (is_shared and place > NEAR_RECORDS)
            is_named = bool(said & (_ENDS_ALL | _ENDS_A_STEP))
            order = place if is_shared else -place
            ranked.append((not is_sure, not is_named, order, len(condition), condition))
        common -= held.keys()
    return min(ranked)[-1] if ranked else ""


def find_id(channels: Sequence[Channel], text: Text) -> str:
    """The field that has one value all through an answer, and another in the next."""
    ids = []
    for channel, changes in zip(channels, text.changes, strict=True):
        first, last = (channel.records[changes[at]].value for at in (len(changes) // 2, -1))
        ids.append(dict(set(leaves(first, "place")) & set(leaves(last, "place"))))
    varying = [path for path in ids[0] if len({some.get(path) for some in ids} - {None}) > 1]
    return min(filter(_NAMES_AN_ID.search, varying), key=len, default="")


def find_prompt(bodies: Sequence[bytes], probes: Sequence[Probe]) -> str:
    """Where each send has its prompt. A follow-up may list the earlier ones before it."""
    records = [read_record(body.decode(errors="replace")) for body in bodies]
    pairs = list(zip(records, probes, strict=False))
    paths = (path for manner in ("last", "place") for path, _ in leaves(records[-1].value, manner))
    fitting = (p for p in paths if all(text_at(p, r).strip() == each.prompt for r, each in pairs))
    return next(fitting, "")


def _sources(channels: Sequence[Channel], wanted: str) -> Iterator[tuple[str, Values]]:
    """Each field that has some of the answer: as it is, and then only in some kind of record."""
    weights = Counter[str]()
    for manner, record in product(get_args(Manner), channels[0].records):
        texts = {(path, v) for path, v in leaves(record.value, manner) if isinstance(v, str)}
        for path, text in sorted(texts):
            weights[path] += len(piece) if (piece := squeezed(text)) in wanted else 0
    heaviest = {path for path, weight in weights.most_common(MAX_PATHS) if weight}
    plain = {
        path: tuple(tuple(text_at(path, r) for r in channel.records) for channel in channels)
        for path in weights
        if path in heaviest
    }
    conditions = _conditions(channels) if plain else []
    narrowed: list[tuple[str, Values]] = []
    for path, values in plain.items():
        bearing = [held for value, held in zip(values[0], conditions[0], strict=True) if value]
        counts = Counter(chain.from_iterable(bearing))
        always = [condition for condition, count in counts.items() if count == len(bearing)]
        # Reasoning or a tool's input may come in the same field, under another name.
        names = [each for each in always if "==" in each and _NAMES_TEXT.search(bearing[0][each])]
        for name in sorted(names, key=lambda each: -len(bearing[0][each]))[:1]:
            yield f"{name} && {path}", _only(name, values, conditions)
        yield path, values
        telling = [condition for condition, _ in counts.most_common() if condition not in always]
        for condition in sorted(telling[:MAX_CONDITIONS], key=lambda each: "==" not in each):
            narrowed.append((f"{condition} && {path}", _only(condition, values, conditions)))
    yield from narrowed


def _only(condition: str, values: Values, conditions: Conditions) -> Values:
    return tuple(
        tuple(value if condition in held else "" for value, held in zip(*pair, strict=True))
        for pair in zip(values, conditions, strict=True)
    )


def _conditions(channels: Sequence[Channel]) -> Conditions:
    """A value is named only if it is a plain word that tells one kind of record from another."""
    facts = [[_facts(record) for record in channel.records] for channel in channels]
    words: dict[str, set[str]] = defaultdict(set)
    for path, word in chain.from_iterable(each.items() for each in facts[0]):
        words[path].add(word)
    kinds = {
        path
        for path, some in words.items()
        if _NAMES_A_KIND.search(path) or (len(some) > 1 and all(some))
    }
    return [
        [
            {f"{path} == '{word}'": word for path, word in each.items() if word and path in kinds}
            | {path: word for path, word in each.items() if path not in ("@", "event()")}
            for each in some
        ]
        for some in facts
    ]


def _facts(record: Record) -> dict[str, str]:
    """Each field that is set, with its value if that is a plain word."""
    found = chain(leaves(record.value, "place"), leaves(record.value, "last"))
    return {
        path: value if isinstance(value, str) and is_plain_name(value) else ""
        for path, value in (("event()", record.event), *found)
        if value is not None and value is not False and value != "" and "*" not in path
    }


def _either(first: Values, second: Values) -> Values:
    return tuple(
        tuple(a or b for a, b in zip(*pair, strict=True))
        for pair in zip(first, second, strict=True)
    )


def _play(added: Sequence[str], whole: Sequence[str], shown: str) -> tuple[str, list[int]] | None:
    """The text and the records that change it, if it comes to what was shown without a stall."""
    text, before, changes = "", "", []
    for place, (piece, everything) in enumerate(zip(added, whole, strict=True)):
        if (now := everything or text + piece) != text:
            if everything and not squeezed(now).startswith(squeezed(text)[:-20]):
                return None
            before, text = text, now
            changes.append(place)
    stalls = len(changes) == 2 and 2 * len(before) < len(text) and bool(whole[changes[1]])
    return (text, changes) if changes and not stalls and tokens(text) == tokens(shown) else None
