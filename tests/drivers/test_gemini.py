"""Gemini's decoder and page hooks, on made-up streams and on recordings."""

import json
from contextlib import suppress
from urllib.parse import urlencode

import pytest
import soupsieve
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat_drivers.catalog import builtin_site_tables
from cdpchat_drivers.events import (
    Continues,
    Finished,
    Located,
    Notice,
    Refused,
    Served,
    Source,
    TextReplace,
)
from cdpchat_drivers.gemini import Decoder, framing
from cdpchat_drivers.markdown import read_saved_page
from cdpchat_drivers.site import PageHooks
from cdpchat_drivers.wire import Asked, Request, WireError
from tests.drivers.decoding import Seen, fractions, split

SITE = builtin_site_tables()["gemini"]
HOOKS = PageHooks(**{key: tuple(value) for key, value in SITE["page"].items()})
PATH = "/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate?rt=c"
TOKEN, TOWN = "tok-5ecre7", "Littlewhinging"
END = ["e", 9, None, None, 999]
HOLDER = "http://googleusercontent.com"
A, B = "https://a.example/", "https://b.example/"


def array(slots, spill=99):
    """Slots from `spill` on go into the object at the end."""
    low = [slots.get(i) for i in range(min(spill, max(slots) + 1))]
    high = {str(i + 1): value for i, value in slots.items() if i >= spill}
    return [*low, high] if high else low


def data(slots, spill=99):
    payload = array({1: ["c_ab12", "r_cd34"], 5: [TOWN], 25: TOKEN} | slots, spill)
    return ["wrb.fr", None, json.dumps(payload)]


def snap(text, phase=1, more=None, about=None, spill=99):
    candidate = array({0: "rc_1", 1: [text], 8: [phase]} | (more or {}), spill)
    return data({4: [candidate]} | (about or {}), spill)


def error(code):
    return ["wrb.fr", None, None, None, None, [13, None, [["BardErrorInfo", [code]]]]]


def cites(*groups):
    return {
        2: [
            None,
            [[[c, None, None, [[0, end]]], None, [[u, "T"] for u in us]] for c, end, us in groups],
        ]
    }


def body(*records):
    lines = (json.dumps([record], ensure_ascii=False) for record in records)
    framed = (f"{len(line.encode('utf-16-le')) // 2 + 2}\n{line}\n" for line in lines)
    return (")]}'\n\n" + "".join(framed)).encode()


def send(prompt="Hi", prefix="", slots=None, files=None, spill=99):
    fields = array({0: [prompt, 0, None, files]} | (slots or {}), spill)
    form = urlencode({"f.req": json.dumps([None, json.dumps(fields)]), "at": TOKEN})
    return Request(f"https://gemini.google.com{prefix}{PATH}", form.encode())


def read(reader, *chunks):
    return Seen([event for chunk in chunks for event in reader.feed(chunk)] + reader.close())


def decode(*records, request=None):
    return read(Decoder().open(request or send()), body(*records))


def replay(content):
    return read(Decoder().open_recording(), content)


def growing(text):
    """A snapshot for each character. As with a model's tokens, a space comes with what follows."""
    return [*(snap(text[:end].rstrip(" ")) for end in range(len(text))), snap(text, 2), END]


@pytest.mark.parametrize("spill", [2, 9, 99])
def test_a_whole_turn_wherever_its_slots_overflow(spill):
    thought = {37: [["Hmm."]]}
    seen = decode(
        data({1: [None, "r_cd34"]}, spill),
        data({6: [None, ["google_search"]]}, spill),
        snap("", 1, thought, spill=spill),
        snap("Tea", 1, thought, spill=spill),
        snap("Tea", 1, thought, spill=spill),
        snap("Tea 🍵\u2028hot", 2, thought, {42: "3.7 Flash"}, spill),
        data({39: "56fd"}, spill),
        ["di", 5],
        END,
    )
    assert (seen.deltas, seen.reasoning) == (["Tea", " 🍵\u2028hot"], "Hmm.")
    assert seen.phases == ["searching", "thinking", "answering"]
    assert seen.all(Located) == [Located("app/ab12", "r_cd34")]
    assert seen.all(Served)[-1] == Served("3.7 Flash", id="56fd")
    assert seen.verdict == Finished()
    assert TOKEN not in repr(seen) and TOWN not in repr(seen)


def test_the_address_keeps_the_account_and_a_temporary_chat_has_none():
    assert decode(snap("a"), request=send(prefix="/u/2")).all(Located)[0].path == "/u/2/app/ab12"
    assert decode(snap("a"), request=send(slots={45: 1})).all(Located) == []


def test_what_a_request_asks():
    asked = Decoder().asked
    assert asked(send("a+b &\n🍵")) == Asked("a+b &\n🍵", False, 0)
    assert asked(send(slots={45: 1}, files=[[["id"], "a.txt"]], spill=9)) == Asked("Hi", True, 1)
    assert asked(Request(PATH, b"f.req=%5B")) == asked(Request(PATH)) == Asked()


@pytest.mark.parametrize(
    "snapshots",
    [
        ["Run:\n```py\nx\n```", "Run:\n```py\nx = 1\n```\n", "Run:\n```py\nx = 1\ny\n```\nDone"],
        ["- a\n  ```\n  x\n  ```", "- a\n  ```\n  xy\n  ```"],
        ["It is \\*\\*ve", "It is \\*\\*very ho", "It is **very hot**"],
        ["Use \\`a\\_b", "Use `a_b` and \\~\\~no", "Use `a_b` and ~~not~~"],
        ["It is **ve**", "It is **very** hot"],
        ["Tea \ud83c", "Tea 🍵"],
    ],
)
def test_a_patched_tail_is_held_back(snapshots):
    seen = decode(*map(snap, snapshots[:-1]), snap(snapshots[-1], 2), END)
    assert seen.all(TextReplace) == []
    assert len(seen.deltas) > 1
    assert seen.text == snapshots[-1]


@pytest.mark.parametrize("final", ["Coffee it is", "Tea"])
def test_a_true_rewrite_is_a_replacement(final):
    assert decode(snap("Tea it is"), snap(final, 2), END).all(TextReplace) == [TextReplace(final)]


MARKUP = {
    f"Look:\n\n{HOLDER}/image_generation_content/10\n\nNice.": "Look:\n\nNice.",
    'Soak it.\n\n<FollowUp label="More?" query="List <more>."/>': "Soak it.",
    'Soak it. <NextAsk label="More?" query="More"/>': "Soak it.",
    "[span_0](start_span)Tea[span_0](end_span) is hot": "Tea is hot",
    f"Go to [the tower]({HOLDER}/map_location_reference/0) now": "Go to the tower now",
    "[cite_start]Tea is hot [cite: 1, 22]. Yes[cite: 3]": "Tea is hot. Yes",
    "Sum:\n\n```python?code_reference&code_event_index=0\nprint(2)\n```\n"
    "```text?code_stdout&code_event_index=0\n2\n```\n\nIt is 2.": "Sum:\n\nIt is 2.",
    'Done.\n\n{/* why */}\n<ElicitationsGroup message="More?">\n{/* a */}\n'
    '<Elicitation label="a > b" query="q"/>\n</ElicitationsGroup>': "Done.",
    'Done.\n<Elicitation label="a > b" query="q"/>\nBye': "Done.\nBye",
}


@pytest.mark.parametrize("raw", MARKUP)
def test_markup_never_shows_even_by_halves(raw):
    seen = decode(*growing(raw))
    assert seen.text == MARKUP[raw]
    assert "".join(seen.deltas).rstrip() == MARKUP[raw]
    assert not any(sign in "".join(seen.deltas) for sign in ("http", "[cite", "<E", "?code", "{"))


@pytest.mark.parametrize(
    "text",
    [
        f'```jsx\n{{/* c */}}\n<Elicitation a="b"/> [cite: 1] {HOLDER}/card_content/0\n```\n',
        "Write `[cite: 1]` or ``<ElicitationsGroup>``, 2 \\* 3, a[0], {x} and h",
        "````md\n```python?code_reference\nx\n```\n````",
        'The record ["wrb.fr",null] has BardErrorInfo [1037]',
        "Something went wrong. Your loop never ends.",
        "\n  indented\n\n\n\nend  \n",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    seen = decode(*growing(text))
    assert (seen.text, seen.verdict) == (text, Finished())


def test_words_that_give_way_to_an_image_are_taken_back():
    seen = decode(snap("Drawing it"), snap(f"{HOLDER}/image_generation_content/0", 2), END)
    assert (seen.deltas, seen.text) == (["Drawing it"], "")


def test_a_cards_text_is_elsewhere():
    assert decode(snap(f"{HOLDER}/card_content/0", 2, {22: ["Sunny"]}), END).text == "Sunny"


@pytest.mark.parametrize(("codec", "width"), [("utf-16-le", 2), ("utf-32-le", 4), ("utf-8", 1)])
@pytest.mark.parametrize("quoted", [True, False])
def test_spans_become_numbers_whatever_they_count(codec, width, quoted):
    text = "🍵🍵 Thé is hot. Thé is hot. Milk is cold."
    second, third = (len(text[:end].encode(codec)) // width for end in (26, len(text)))
    groups = cites(
        ("Thé is hot." * quoted, second, [f"{A}#:~:text=x"]),
        ("Milk is cold." * quoted, third, [B, A, "javascript:x"]),
    )
    seen = decode(snap(text, 2, groups), END)
    assert seen.text == "🍵🍵 Thé is hot. Thé is hot.[1] Milk is cold.[1][2]"
    assert seen.sources == [Source(1, "T", A), Source(2, "T", B)]


@pytest.mark.parametrize(
    ("text", "claim", "end", "expected"),
    [
        ("One. Two.", "One.", 900, "One.[1] Two."),
        ("One. Two.", "Three.", 900, "One. Two."),
        ("One.\n\nTwo.", "", 6, "One.[1]\n\nTwo."),
        ("Use `a b` now", "a", 6, "Use `a b`[1] now"),
        ("See [a b](http://c) now", "a", 6, "See [a b](http://c)[1] now"),
        ("```\nx y\n```", "x", 5, "```\nx y\n```"),
        ("[cite_start]One. Two.", "One.", 16, "One.[1] Two."),
    ],
)
def test_a_number_never_breaks_the_text(text, claim, end, expected):
    seen = decode(snap(text, 2, cites((claim, end, [A]))), END)
    assert (seen.text, len(seen.sources)) == (expected, 1)


def test_late_citations_cost_one_rewrite_and_prompt_ones_none():
    one, two = ("One.", 4, [A]), ("Two.", 9, [B])
    last = snap("One. Two. Three. Four.", 2, cites(one, two))
    prompt = decode(snap("One.", 1, cites(one)), snap("One. Two. T", 1, cites(one, two)), last)
    late = decode(
        snap("One. T"),
        snap("One. Two. T", 1, cites(one)),
        snap("One. Two. Th", 1, cites(one, two)),
        last,
    )
    assert prompt.text == late.text == "One.[1] Two.[2] Three. Four."
    assert (len(prompt.all(TextReplace)), len(late.all(TextReplace))) == (0, 1)


@pytest.mark.parametrize(
    ("record", "code"),
    [
        (error(1037), "RATE_LIMITED"),
        (error(1060), "RATE_LIMITED"),
        (error(1052), "MODEL_UNAVAILABLE"),
        (error(1152), "INVALID_REQUEST"),
        (error(1096), "SITE_ERROR"),
        (error(4242), "SITE_ERROR"),
        (["wrb.fr", None, None, None, None, [13]], "SITE_ERROR"),
        (["er", None, None, None, None, 401], "AUTH_REQUIRED"),
    ],
)
def test_error_codes(record, code):
    assert decode(record, END).verdict.code == code


def test_an_error_after_text():
    good = decode(snap("Tea", 2), error(1096), END)
    assert (good.verdict, good.all(Notice)) == (Finished(), [])
    assert decode(snap("Tea"), error(1096), END).events[-1] == Continues()
    assert decode(snap("Tea", 2), error(1013), END).all(Notice)[0].code == "SITE_NOTICE"
    broken = decode(snap("Tea *"), error(1013), END)
    assert (broken.text, broken.verdict.code) == ("Tea *", "SITE_ERROR")


def test_an_apology_is_no_answer_unless_it_was_asked_for():
    apology = "I encountered an error doing what you asked. Could you try again?"
    seen = decode(*growing(apology))
    assert (seen.text, seen.verdict.code) == ("", "SITE_ERROR")
    assert decode(*growing(apology), request=send(f"Say: {apology}")).text == apology


def test_a_request_that_ends_early_has_no_verdict():
    ended = decode(snap("Tea [cite: 1"), END)
    assert (ended.text, ended.events[-1]) == ("Tea", Continues())
    cut = read(Decoder().open(send()), body(snap("Tea"), snap("Tea is", 2))[:-9])
    assert (cut.text, cut.all(Continues | Finished | Refused)) == ("Tea", [])


@pytest.mark.parametrize(
    "text",
    [
        f"My plan.\n{HOLDER}/deep_research_confirmation_content/0",
        f"Done.\n{HOLDER}/immersive_entry_chip/0",
        "Generating your response. It takes a while, so check back later.",
    ],
)
def test_a_pointer_to_content_elsewhere_is_flagged(text):
    seen = decode(snap(text, 2), END)
    assert [notice.code for notice in seen.all(Notice)] == ["REPORT_NOT_CAPTURED"]
    assert seen.verdict == Finished(doubtful="plan" in text)


@pytest.mark.parametrize("spill", [1, 99])
def test_generated_images_are_counted(spill):
    image = [[None, None, None, [None, 1, "a.png", "https://lh3.example/a"]]]
    media = {12: array({1: [["from the web"]], 7: [[image, image]]}, spill)}
    seen = decode(snap(f"{HOLDER}/image_generation_content/0", 2, media), END)
    assert (seen.text, seen.verdict) == ("", Finished(images=2))


def test_recordings_in_other_wrappings():
    last = body(snap("Ne"), snap("New", 2), END)
    stop = body(["wrb.fr", "NkpXw", "[]"], END)
    turns = [[["c_ab12", "r_1"], None, [["Q"]], [[["rc_1", [text]]]]] for text in ("New", "Old")]
    for content in (
        b"HTTP/2 200\r\n\r\n" + last.replace(b"\n", b"\r\n"),
        body(snap("Old", 2), error(1013), END) + last + stop,
        json.dumps([snap("New", 2)], indent=2).encode(),
        body(["wrb.fr", "hNvQHb", json.dumps([turns])], END),
    ):
        seen = replay(content)
        assert (seen.text, seen.verdict, seen.all(Notice)) == ("New", Finished(), [])


@pytest.mark.parametrize("content", [b"data: {}\n\n", b'{"a": 1}', b"<html>", b")]}'\n[1]\n"])
def test_another_format_is_an_error(content):
    for reader in (Decoder().open(send()), Decoder().open_recording()):
        with pytest.raises(WireError):
            read(reader, content)


def test_a_line_is_bounded(monkeypatch):
    monkeypatch.setattr(framing, "MAX_LINE_BYTES", 10)
    with pytest.raises(WireError, match="longer"):
        Decoder().open(send()).feed(b"[" * 11)


PIECES = [*"`*\\\n []{}🍵", "```", "Tea.", "[cite: 1]", f"{HOLDER}/a_content/1", "<Elicitation"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
junk = st.recursive(
    st.none() | st.integers(-2, 40) | texts,
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from("1249"), inner),
    max_leaves=12,
)


@settings(max_examples=60)
@given(st.lists(texts, min_size=1, max_size=5), st.integers(0, 30), fractions)
def test_neither_splits_nor_earlier_snapshots_change_the_answer(snapshots, end, cuts):
    last = snap("A" + snapshots[-1], 2, cites(("", end, [A])))
    content = body(*map(snap, snapshots), last, END)
    seen = read(Decoder().open(send()), *split(content, cuts))
    assert seen == read(Decoder().open(send()), content)
    assert seen.text == decode(last, END).text


@settings(max_examples=60)
@given(junk, st.sampled_from([0, 1, 2, 6, 8, 12, 37, 42]), st.binary(max_size=8))
def test_junk_gives_only_events_or_a_wire_error(value, index, noise):
    records = [data({index: value}), snap("a", 1, {index: value}), snap("a", 1, {2: [0, value]})]
    for reader in (Decoder().open(send()), Decoder().open_recording()):
        with suppress(WireError):
            assert TOWN not in repr(read(reader, body(*records, [value]), noise))


@pytest.mark.parametrize("unit", ["[", "`a``", "{/*", "<Elicitation ", "\\*", "[a](", "~~~ x"])
def test_a_long_awkward_answer_is_read_in_one_pass(unit):
    text = "A " + unit * (200_000 // len(unit))
    assert decode(snap(text), snap(text, 2), END).verdict == Finished()


def test_a_megabyte_with_citations():
    claim = "Thé " * 124 + "end."
    groups = cites(*((claim, 501 * n - 1, [f"{A}{n}"]) for n in range(1, 2001)))
    seen = decode(snap(f"{claim} " * 2000, 2, groups), END)
    assert seen.text == "".join(f"{claim}[{n}] " for n in range(1, 2001))


@pytest.fixture
def recorded(captures):
    return lambda name: (captures / "gemini" / name).read_bytes()


def test_the_recorded_answer(recorded):
    content = recorded("stream-short-answer-2026-08.txt")
    seen = read(Decoder().open(send()), *(bytes([byte]) for byte in content))
    assert seen == replay(content)
    assert seen.text == "Hello Alice! I've made a note of your name. How can I help you today?"
    assert seen.all(Served) == [Served("3.5 Flash-Lite")]
    assert seen.all(Located)[0].path == "app/70b70714a8f2aff0"
    assert (seen.sources, seen.all(TextReplace), seen.verdict) == ([], [], Finished())


@pytest.mark.parametrize(("name", "code"), [("error-1100", 1100), ("http400", 400)])
def test_the_recorded_failures(recorded, name, code):
    (refusal,) = replay(recorded(f"stream-{name}-2026-08.txt")).events
    assert refusal.code == "SITE_ERROR" and f"error {code}" in refusal.reason


def test_the_saved_conversation(recorded):
    saved = read_saved_page(recorded("conversation-2026-07.html").decode(), HOOKS, SITE["url"])
    assert saved.text.startswith("I will generate a complete, single-file HTML")
    assert saved.text.endswith("Center of Pressure (CoP).")
    assert saved.text.count("$KE = ") == 1
    assert (saved.reasoning, saved.sources, saved.generating) == ("", [], False)


def test_the_saved_report(recorded):
    saved = read_saved_page(recorded("deep-research-2026-07.html").decode(), HOOKS, SITE["url"])
    assert "# Feasibility Report: Rules-Based Equity Sleeves" in saved.text
    assert saved.text.endswith("under fifty thousand euros.")
    assert len(saved.sources) == 3


@pytest.mark.parametrize(
    ("name", "selectors", "count"),
    [
        ("conversation", HOOKS.question, 3),
        ("conversation", HOOKS.answer, 3),
        ("conversation", HOOKS.done, 3),
        ("conversation", SITE["models"]["open"], 1),
        ("conversation", HOOKS.stop + HOOKS.busy + HOOKS.error, 0),
        ("deep-research", HOOKS.question, 2),
        ("deep-research", HOOKS.answer[1:], 2),
        ("deep-research", HOOKS.report, 1),
        ("deep-research", HOOKS.elsewhere, 1),
    ],
)
def test_the_saved_controls_are_found(recorded, name, selectors, count):
    page = BeautifulSoup(recorded(f"{name}-2026-07.html"), "html.parser")
    flags = getattr(soupsieve, "NOSTRICT", 0)
    matches = (soupsieve.select(selector, page, flags=flags) for selector in selectors)
    assert len(next(filter(None, matches), [])) == count


def test_a_footnote_refers_to_its_own_turns_list_of_sources():
    html = "".join(
        f"""<div class="conversation-container"><user-query>Q</user-query><model-response>
        <div class="markdown">{name}<source-footnote><sup>1</sup></source-footnote></div>
        <sources-list><a href="https://{name}.test/">T</a></sources-list></model-response></div>"""
        for name in ("old", "new")
    )
    saved = read_saved_page(html, HOOKS, "")
    assert (saved.text, [s.url for s in saved.sources]) == ("new[1]", ["https://new.test/"])
