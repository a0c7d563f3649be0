"""ChatGPT's decoder on made-up streams, and its page hooks on saved pages."""

import json
import sys
import time

import pytest
import soupsieve
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat_drivers import events as ev
from cdpchat_drivers.catalog import builtin_site_tables
from cdpchat_drivers.chatgpt import Decoder
from cdpchat_drivers.markdown import dom, read_saved_page
from cdpchat_drivers.site import PageHooks
from cdpchat_drivers.wire import Asked, Request, WireError
from tests.drivers.decoding import Seen, fractions, split

API = "https://chatgpt.com/backend-api"
PART = "/message/content/parts/0"
SITE = builtin_site_tables()["chatgpt"]
HOOKS = PageHooks(**{k: v if isinstance(v, str) else tuple(v) for k, v in SITE["page"].items()})
COMPLETE = {"type": "message_stream_complete", "conversation_id": "c-1"}
HANDOFF = {
    "type": "stream_handoff",
    "conversation_id": "c-1",
    "options": [{"type": "subscribe_ws_topic", "topic_id": "ours"}],
}
ENDED = {"status": "finished_successfully", "end_turn": True}
HIDDEN = {"is_visually_hidden_from_conversation": True}
TEA, POT = "https://tea.test/", "https://pot.test/a"


def message(text="", *, id="a", role="assistant", metadata=(), **more):
    return {
        "id": id,
        "author": {"role": role},
        "content": {"content_type": "text", "parts": [text]},
        "status": "in_progress",
        "recipient": "all",
        "metadata": dict(metadata),
        **more,
    }


def add(slot, *text, **more):
    document = {"message": message(*text, **more), "conversation_id": "c-1", "error": None}
    return {"c": slot, "p": "", "o": "add", "v": document}


def append(text, **more):
    return {"p": PART, "o": "append", "v": text, **more}


def finish(slot=0, **metadata):
    patches = [{"p": f"/message/{key}", "o": "replace", "v": v} for key, v in ENDED.items()]
    patches.append({"p": "/message/metadata", "o": "append", "v": metadata})
    return {"c": slot, "p": "", "o": "patch", "v": patches}


def answer(*pieces, **metadata):
    return [add(0, metadata=metadata), *map(append, pieces), finish(), COMPLETE, "[DONE]"]


def sse(*frames):
    lines = (frame if frame == "[DONE]" else json.dumps(frame) + "  " for frame in frames)
    return "".join(f"data: {line}\n\n" for line in lines).encode()


def send(**more):
    body = {"action": "next", "messages": [message("Tea?", id="u", role="user")], **more}
    return Request(f"{API}/f/conversation", json.dumps(body).encode())


def read(reader, *chunks):
    return [event for chunk in chunks for event in reader.feed(chunk)] + reader.close()


def decode(*frames, **body):
    return Seen(read(Decoder().open(send(**body)), sse(*frames)))


def replay(data):
    return Seen(read(Decoder().open_recording(), data))


def mark(name, *arguments):
    return "\ue200" + "\ue202".join((name, *arguments)) + "\ue201"


def found(*urls):
    entries = [
        {"url": url, "title": f"T{i}", "ref_id": f"turn0search{i}"} for i, url in enumerate(urls)
    ]
    return {"search_result_groups": [{"entries": entries}]}


def item(number, *frames, topic="ours"):
    inner = {
        "type": "stream-item",
        "stream_item_id": f"s{number}",
        "parent_stream_item_id": f"s{number - 1}" if number else None,
        "encoded_item": sse(*frames).decode(),
    }
    return {"type": "message", "topic_id": topic, "payload": {"payload": inner}}


class Followed:
    """A turn whose send has been answered with `frames`."""

    def __init__(self, *frames):
        self.decoder = Decoder()
        self.seen = Seen(read(self.decoder.open(send()), sse(*frames)))

    def socket(self, *envelopes):
        self.seen.events += self.decoder.socket_frame(json.dumps(envelopes).encode())

    def fetch(self, path, body, conversation=None):
        request = Request(API + path, json.dumps({"conversation_id": conversation}).encode())
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.seen.events += read(self.decoder.open(request), data)


def test_slots_interleave_and_deltas_inherit():
    thought = {"content_type": "thoughts", "thoughts": [{"summary": "Plan", "content": "Hm"}]}
    seen = decode(
        "v1",
        add(0, "Tea?", id="u", role="user"),
        {"c": 1, "v": {"message": message(id="t", content=thought)}},
        {"c": 2, "v": {"message": message("It", metadata={"model_slug": "gpt-6"})}},
        append(" is"),
        {"c": 1, "p": "/message/content/thoughts/0/content", "v": "m"},
        {"v": "."},
        {"c": 2, "p": PART, "v": " a"},
        {"p": "", "o": "patch", "v": [append(" dr")]},
        {"v": [append("ink")]},
        finish(2),
        COMPLETE,
    )
    assert seen.deltas == ["It", " is", " a", " dr", "ink"]
    assert (seen.reasoning, seen.phases) == ("Plan\n\nHmm.", ["thinking", "answering"])
    assert seen.all(ev.Served | ev.Located) == [
        ev.Located("/c/c-1"),
        ev.Located("/c/c-1", "a"),
        ev.Served("gpt-6"),
    ]
    assert seen.verdict == ev.Finished()


def test_a_stream_that_just_stops_promises_nothing():
    seen = decode(add(0, "a"), append(" \ue200cite"))
    assert (seen.text, seen.all(ev.Continues | ev.Finished)) == ("a ", [])


def test_rewrites():
    truncate = {"p": PART, "o": "truncate", "v": 3}
    seen = decode(add(0, "😀 old"), truncate, append("new"), finish(), COMPLETE)
    assert seen.all(ev.TextReplace) == [ev.TextReplace("😀 new")]


@pytest.mark.parametrize("order", ["abm", "amb", "mab"])
@pytest.mark.parametrize("hiding", [HIDDEN, {}])
def test_text_that_streams_twice_comes_once(order, hiding):
    piece = {"is_message_fragment": True, "merged_message_id": "m", **hiding}
    frames = {
        "a": add(0, "One ", id="a", metadata=piece, **ENDED),
        "b": add(1, "two", id="b", metadata=piece, **ENDED),
        "m": add(2, "One two", id="m", metadata={"is_merged_message": True}),
    }
    assert decode(*(frames[key] for key in order), finish(2), COMPLETE).text == "One two"


def test_only_what_the_user_sees_is_the_answer():
    private = {"content_type": "user_editable_context", "user_profile": "I live in Oslo"}
    seen = decode(
        {"type": "resume_conversation_token", "token": "sesame", "conversation_id": "c-1"},
        add(0, "Earlier", id="e", **ENDED),
        add(1, id="x", role="user", content=private),
        add(2, "Tea?", id="u", role="user"),
        add(3, "sesame", id="h", metadata=HIDDEN, **ENDED),
        add(4, "Looking.", id="p", channel="commentary", **ENDED),
        add(5, "search(tea)", id="q", recipient="web.run"),
        add(6, "results", id="r", role="tool"),
        add(7, "One", id="a"),
        add(8, "Two", id="b", **ENDED),
        COMPLETE,
    )
    assert (seen.text, seen.reasoning, seen.verdict) == ("One\n\nTwo", "Looking.", ev.Finished())
    assert "sesame" not in repr(seen.events)
    assert "Oslo" not in repr(seen.events)


@pytest.mark.parametrize(
    "frames",
    [
        [HANDOFF],
        [add(0, "x", metadata=HIDDEN, **ENDED), COMPLETE],
        [add(0, "Working"), COMPLETE],
        [add(0, "First", status="finished_successfully", end_turn=False), COMPLETE],
        [{"type": "conversation_async_status", "async_status": 3}, add(0, "x", **ENDED), COMPLETE],
    ],
)
def test_done_is_not_the_end(frames):
    seen = decode(*frames, "[DONE]")
    assert (seen.verdict, seen.events[-1]) == (None, ev.Continues())


@pytest.mark.parametrize("reason", ["max_tokens", "interrupted"])
def test_an_answer_cut_by_the_site(reason):
    seen = decode(add(0, "x"), finish(finish_details={"type": reason}), COMPLETE)
    assert seen.verdict == ev.Finished(truncated=True)


MARKUP = {
    f"A{mark('cite', 'turn0search1', 'turn0search0')} b{mark('cite', 'turn0search2')}": (
        "A[1][2] b[2]"
    ),
    'A<Cite refs={["turn0search0","turn0search1"]}/> <Cite ref="turn0search0"/>': "A[1][2] [1]",
    "In " + mark("entity", '["city","Lima","Peru"]') + "\ue203.\ue204\ue206": "In Lima.",
    mark("url", "Tea", "turn0search0"): f"[Tea]({TEA})",
    mark("navlist", "News", "turn0search0,turn0search1"): f"- [T0]({TEA})\n- [T1]({POT})",
    f'<Entity value="A &amp; B"/> <Link url="{POT}" title="a > b"/>': f"A & B [a > b]({POT})",
    "\\( a_1 \\) and\n\\[\nb \\\\[2pt] c\n\\]\n": "$a_1$ and\n$$\nb \\\\[2pt] c\n$$\n",
    'Top\n<box gap={{x:1}}>\n  <row><icon name="a"/>\n    **B**\n    - c\n      - d\n  </row>\n'
    "  <text>E</text><divider/>\n</box>\nEnd": "Top\n\n**B**\n- c\n  - d\n\nE\n\n---\n\nEnd",
    '<list marker="number">\n <list-item><text>a</text></list-item>\n'
    " <list-item>b</list-item>\n</list>": "1. a\n2. b",
    "<box><table><table-row><table-cell>a</table-cell><table-cell>b</table-cell></table-row>\n"
    "<table-row><table-cell>1</table-cell><table-cell>2</table-cell></table-row></table></box>": (
        "| a | b |\n| --- | --- |\n| 1 | 2 |"
    ),
    '<box>\n  <CodeBlock language="c">\nif (a<b)\n    <box>\n  </CodeBlock>\n</box>\n\nZ': (
        "```c\nif (a<b)\n    <box>\n```\n\nZ"
    ),
    f'See <Link url="{POT}">the pot</Link> in <Entity value="Peru">Lima</Entity>.': (
        f"See [the pot]({POT}) in Lima."
    ),
    'A <Cite refs={["turn0search0"]}>claim</Cite>, <Entity value="B"></Entity>': "A claim[1], B",
    "Top <box><row>a</row></box> end": "Top \n\na\n\nend",
    "Cut " + mark("entity", '["a", "b c')[:-1]: "Cut ",
    'Cut <Cite refs={["tur': "Cut ",
}
UNCHANGED = [
    '`<Cite ref="x"/>` ``a ` \\(b\\)``\n```jsx\n<box>\\[x\\]\n```js\n{#if a}\n```\n',
    "List<T>, a <b and c> d, the <title> tag, a <box> or <Link>, {a} 【b】 C:\\dir \\\\(x\\\\)",
    "\\(never closed\n\n  indented \t\n~~a~~ <",
]
MARKUP |= {text: text for text in UNCHANGED}


@pytest.mark.parametrize("raw", MARKUP)
@pytest.mark.parametrize("size", [1, 5, 1000])
def test_markup_becomes_markdown_and_is_never_shown(raw, size):
    pieces = [raw[at : at + size] for at in range(0, len(raw), size)]
    seen = decode(*answer(*pieces, **found(TEA, POT, TEA + "?utm_source=chatgpt.com")))
    assert ("".join(seen.deltas), seen.all(ev.TextReplace)) == (MARKUP[raw], [])


TOKENS = ["<box>", "</box>", "```", ":::", "{a=b}", "[", "](", "sandbox:/"]


@settings(max_examples=150, derandomize=True)
@given(st.lists(st.sampled_from([*"\ue200\ue201\ue202`\n <>{}\\()a", *TOKENS])))
def test_any_markup_reads_the_same_in_pieces(pieces):
    live = decode(*answer(*"".join(pieces)))
    assert live.text == decode(*answer("".join(pieces))).text
    assert not set("".join(live.deltas)) & set("\ue200\ue201\ue202")


def test_a_loop_is_read_from_the_fallback_or_left_to_the_page():
    raw = 'Hi!\n<box>\n{#each ["a"] as x}\n<text>{x}</text>\n{/each}\n</box>'
    seen = decode(*answer(raw, model_dil_v2={"fallbackMarkdown": "Hi\\!\n\na \\(b\\)"}))
    assert (seen.text, seen.verdict) == ("Hi!\n\na (b)", ev.Finished())
    assert decode(*answer(raw)).verdict == ev.Finished(doubtful=True)


@pytest.mark.parametrize(
    ("raw", "fallback", "text"),
    [
        ('Good! <Rating value="3"/>', "Good\\! 3 stars", "Good! 3 stars"),
        ("", "Hi\\!", "Hi!"),
        ("A List<T> *is*", "A List\\<T\\> _is_", "A List<T> *is*"),
        ("A List<T> *is*", "A List&lt;T&gt; _is_", "A List<T> *is*"),
    ],
)
def test_the_fallback_tells_a_new_component_from_prose(raw, fallback, text):
    assert decode(*answer(raw, model_dil_v2={"fallbackMarkdown": fallback})).text == text


def test_sources_that_come_after_the_text_and_after_its_end():
    cite = mark("cite", "turn0search7")
    references = [
        {
            "matched_text": cite,
            "items": [{"url": TEA, "title": "Tea", "supporting_websites": [{"url": POT}]}],
        },
        {"type": "sources_footnote", "matched_text": " ", "sources": [{"url": "https://c.test"}]},
    ]
    late = {"type": "content_references_patch", "message_id": "a", "content_references": references}
    seen = decode(add(0, f"A{cite} b"), finish(), COMPLETE, late, "[DONE]")
    assert (seen.deltas, seen.text) == (["A b"], "A[1][2] b")
    assert [(s.index, s.title) for s in seen.sources] == [
        (1, "Tea"),
        (2, "pot.test"),
        (3, "c.test"),
    ]


def test_sources_of_components():
    state = {"items": [{"ref_id": "turn5search2", "url": TEA, "source_label": "Tea"}]}
    dil = {"appData": {"opGenui": {"componentResults": {"k": {"state": state}}}}}
    seen = decode(add(0, 'A<Cite refs={["turn5search2"]}/>'), finish(model_dil_v2=dil), COMPLETE)
    assert (seen.deltas, seen.sources) == (["A", "[1]"], [ev.Source(1, "Tea", TEA)])


@pytest.mark.parametrize(("asked", "requested"), [("gpt-6", "gpt-6"), ("auto", None)])
def test_the_served_model(asked, requested):
    seen = decode(*answer("x", model_slug="gpt-6", resolved_model_slug="mini"), model=asked)
    assert seen.all(ev.Served) == [ev.Served("mini", requested)]


def test_the_socket_is_shared_and_its_items_repeat_and_overtake():
    turn = Followed(HANDOFF, "[DONE]")
    turn.socket(item(0, *answer("Another chat"), topic="theirs"))
    turn.socket(item(2, {"v": "c"}))
    turn.socket({"reply": {"catchups": [item(0, add(0, "a")), item(1, append("b"))]}})
    turn.socket(item(2, {"v": "c"}), {"type": "heartbeat"}, item(3, finish(), COMPLETE))
    assert (turn.seen.deltas, turn.seen.verdict) == (["a", "b", "c"], ev.Finished())


def test_a_lost_item_makes_the_answer_doubtful():
    turn = Followed(HANDOFF)
    turn.socket(item(0, add(0, "a")), item(2, append("c"), finish()))
    turn.socket({"topic_id": "ours", "payload": {"payload": {"type": "done"}}})
    assert turn.seen.verdict == ev.Finished(doubtful=True)


def test_items_seen_before_the_handoff():
    decoder = Decoder()
    reader = decoder.open(send())
    assert decoder.socket_frame(json.dumps([item(0, *answer("a"))]).encode()) == []
    assert Seen(reader.feed(sse(HANDOFF))).text == "a"


def test_an_image_finishes_in_the_background():
    picture = {"content_type": "image_asset_pointer", "metadata": {"dalle": {}}}
    drawn = message(picture, id="i", role="tool", status="finished_successfully")
    turn = Followed(add(0, id="i", role="tool"), COMPLETE, "[DONE]")
    for conversation, verdict in [("c-2", None), ("c-1", ev.Finished(images=1))]:
        update = {"update_type": "add-messages", "update_content": {"messages": [drawn]}}
        payload = {"conversation_id": conversation, **update}
        turn.socket({"type": "conversation-update", "payload": payload})
        assert turn.seen.verdict == verdict


@pytest.mark.parametrize("again", [[], ["v1", add(0, "a"), append("b")]])
def test_resuming_where_it_broke_or_from_the_start(again):
    turn = Followed(add(0, "a"), append("b"))
    turn.fetch("/f/conversation/resume", sse(*answer("Another chat")), "c-2")
    turn.fetch("/f/conversation/resume", sse(*again, {"v": "c"}, finish(), COMPLETE), "c-1")
    assert (turn.seen.deltas, turn.seen.verdict) == (["a", "b", "c"], ev.Finished())


def stored(shape, *messages):
    if shape == "messages":
        return {"messages": messages}
    parents = [None, *(m["id"] for m in messages)]
    nodes = {m["id"]: {"message": m, "parent": p} for m, p in zip(messages, parents, strict=False)}
    return {"mapping": nodes, "current_node": parents[-1]}


EARLIER = [message("Old?", id="u0", role="user"), message("Old", id="a0", **ENDED)]
LATEST = [message("Tea?", id="u", role="user"), message("abc", **ENDED)]


@pytest.mark.parametrize("shape", ["messages", "mapping"])
def test_reading_the_conversation_again(shape):
    turn = Followed(add(0, "a"))
    turn.fetch("/f/conversation/resume", {"detail": "Not found"}, "c-1")
    turn.fetch("/conversation/c-1/stream_status", {"status": "COMPLETE"})
    turn.fetch("/conversation/c-1", stored(shape, *EARLIER))
    assert turn.seen.verdict is None
    turn.fetch("/conversations/c-1", stored(shape, *EARLIER, *LATEST))
    assert (turn.seen.deltas, turn.seen.verdict) == (["a", "bc"], ev.Finished())


def test_a_failure_found_by_polling():
    turn = Followed(add(0, "a"))
    turn.fetch("/conversation/c-2/stream_status", {"status": "FAILURE"})
    assert turn.seen.verdict is None
    turn.fetch("/conversation/c-1/stream_status", {"status": "FAILURE"})
    assert turn.seen.verdict.code == "SITE_ERROR"


@pytest.mark.parametrize(
    ("detail", "code", "wait"),
    [
        ({"code": "model_cap_exceeded", "clears_in": 90}, "RATE_LIMITED", 90),
        ({"code": "message_length_exceeds_limit"}, "INVALID_REQUEST", None),
        ("Unusual activity has been detected", "AUTH_REQUIRED", None),
    ],
)
def test_refused_sends(detail, code, wait):
    [refusal] = read(Decoder().open(send()), json.dumps({"detail": detail}).encode())
    assert (refusal.code, refusal.retry_after_s) == (code, wait)


def test_errors_in_the_stream(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    assert decode(add(0, "a"), {"message": None, "error": "Oops"}).verdict.code == "SITE_ERROR"
    spent = [{"remaining": 0, "reset_after": "2027-01-15T08:01:00Z"}]
    details = {"type": "conversation_detail_metadata", "limits_progress": spent}
    verdict = decode(details, {"error": "No", "error_code": "model_cap_exceeded"}).verdict
    assert (verdict.code, verdict.retry_after_s) == ("RATE_LIMITED", 60)


@pytest.mark.parametrize(
    "frames", [["v2"], [{"x": 1}], [append("a")], [add(0), {"p": PART, "o": "splice", "v": "a"}]]
)
def test_an_unknown_form_is_an_error(frames):
    with pytest.raises(WireError):
        decode(*frames)


def test_what_a_send_asks():
    prompt = message("Tea?", role="user", metadata={"attachments": [{}, {}]})
    request = send(messages=[prompt], history_and_training_disabled=True)
    assert Decoder().asked(request) == Asked("Tea?", temporary=True, files=2)
    assert Decoder().asked(send()) == Asked("Tea?", temporary=False)
    assert Decoder().asked(Request(API, b"?")) == Asked()


BODY = sse("v1", *answer("a", "bc")).decode()
ITEMS = [item(0, add(0, "a")), item(0, add(0, "x"), topic="x"), item(1, *answer("a", "bc")[2:])]
RECORDINGS = {
    "two turns": sse(*answer("Old")).decode() + BODY,
    "snapshots": sse({"message": message("a")}, {"message": LATEST[1]}, "[DONE]").decode(),
    "handoff": sse(HANDOFF, "[DONE]").decode() + "\n".join(json.dumps([i]) for i in ITEMS),
    "socket": json.dumps([[ITEMS[0]], [ITEMS[2]]]),
    "frames": json.dumps({"source": "a note", "frames": answer("a", "bc")}),
    "reads": json.dumps({"request": send().body.decode(), "chunks": [BODY[:50], BODY[50:]]}),
    "archive": json.dumps({"log": {"entries": [{"response": {"content": {"text": BODY}}}]}}),
    "conversation": json.dumps(stored("mapping", *EARLIER, *LATEST)),
}


@pytest.mark.parametrize("name", RECORDINGS)
def test_recordings(name):
    seen = replay(RECORDINGS[name].encode())
    assert (seen.text, seen.verdict) == ("abc", ev.Finished())


def test_recordings_with_no_whole_answer():
    cut = replay(BODY[: BODY.index('"bc"')].encode())
    assert (cut.text, cut.verdict) == ("a", None)
    assert replay(b'{"type":"content","markdown":"Hi"}\n').verdict.code == "AUTH_REQUIRED"


@settings(max_examples=30, derandomize=True)
@given(fractions)
def test_splits_make_no_difference(cuts):
    frames = answer("é\ud83d", "\ude00 \ue200ci", "te\ue202turn0search0\ue201", **found(TEA))
    body = sse(*frames).replace(b"\\u00e9", "é".encode())
    seen = Seen(read(Decoder().open(send()), *split(body, cuts)))
    assert (seen, seen.text) == (decode(*frames), "é😀 [1]")


NAMES = "c p o v add append patch remove truncate message type error metadata mapping payload"
WORDS = st.sampled_from([*NAMES.split(), "", PART, "/message", "/message/metadata/a/0"])
JUNK = st.recursive(
    st.none() | st.integers(-1, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=100, derandomize=True)
@given(st.lists(JUNK | st.fixed_dictionaries({"p": WORDS, "o": WORDS, "v": JUNK}), max_size=4))
def test_junk_gives_events_or_a_wire_error(frames):
    Followed(HANDOFF).socket(*frames, item(0, add(0, "a"), *frames))
    for reader in (Decoder().open(send()), Decoder().open_recording()):
        try:
            read(reader, sse(add(0, "a"), *frames, finish(), COMPLETE))
        except WireError as error:
            assert "/message" not in str(error)


def test_a_long_answer_is_never_joined_until_its_end():
    def characters_joined(pieces):
        joined = 0

        def count(frame, event, result):
            nonlocal joined
            if event == "return" and frame.f_code.co_name == "join":
                joined += len(result)

        sys.setprofile(count)
        try:
            decode(*answer(*["`a` \\(b\\) " + "word " * 798 + "\n"] * pieces))
        finally:
            sys.setprofile(None)
        return joined

    assert 1_000_000 < characters_joined(250) < 10_000_000


def shell_turn(answer="", after=""):
    text = f'<div data-markdown-text-style="assistant-message">{answer}</div>' if answer else ""
    return f'<div data-turn-key="k"><div data-user-message-bubble>Q</div>{text}{after}</div>'


ALERT = '<div role="alert">A network error occurred</div>'
INACTIVE = f'<div data-app-shell-active-page="false">{shell_turn("Stale", ALERT)}</div>'


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (shell_turn('A.<span data-d-component="popover-trigger">GitHub +1</span>'), ("A.", False)),
        (shell_turn("New") + INACTIVE, ("New", False)),
        (shell_turn("Old") + shell_turn(after=ALERT), ("", True)),
        (shell_turn("Half", ALERT), ("Half", True)),
        (shell_turn("Old", ALERT) + shell_turn("New", '<p role="alert"></p>'), ("New", False)),
    ],
    ids=["pill", "earlier page", "failed", "broke off", "earlier failure"],
)
def test_made_up_pages(html, expected):
    saved = read_saved_page(html, HOOKS, SITE["url"])
    assert (saved and (saved.text, saved.generating)) == expected


PAGES = {
    "classic-formatting-2026-07": ("## Fictional Widget Factory", r"$$\sum_{i=1}^{3} i = 6$$", 0),
    "classic-citations-2026-06": ("For a bedroom air purifier,", "for your specific room.", 4),
    "classic-split-answer-2026-06": ("Start with a simple", "a small bag for cleanup.", 0),
    "shell-streaming-2026-11": ("There are 46", "below 200.", 0),
    "shell-reasoning-2026-11": ("Download standalone", "[File: interactive_bar_chart.html]", 0),
    "shell-citation-pill-2026-11": ("Node.js 26.x is currently in **Active", "30, 2029.", 0),
    "shell-blocks-2026-11": ("# 1. 最優先", "成功** |\n\n---", 1),
}


@pytest.mark.parametrize("name", PAGES)
def test_saved_pages(captures, name):
    start, end, sources = PAGES[name]
    html = (captures / "chatgpt" / f"{name}.html").read_text(encoding="utf-8")
    saved = read_saved_page(html, HOOKS, SITE["url"])
    assert (saved.text[: len(start)], saved.text[-len(end) :]) == (start, end)
    assert (len(saved.sources), saved.generating) == (sources, "streaming" in name)
    assert bool(saved.reasoning) == ("reasoning" in name)


@pytest.mark.parametrize(
    ("name", "selectors", "count"),
    [
        ("shell-stop-button-2026-10", SITE["page"]["stop"][:1], 1),
        ("shell-stop-button-2026-10", SITE["page"]["send"], 0),
        ("shell-model-picker-2026-11", SITE["models"]["item"], 3),
        ("classic-formatting-2026-07", SITE["page"]["composer"], 1),
        ("classic-formatting-2026-07", SITE["page"]["done"], 1),
        ("classic-formatting-2026-07", SITE["page"]["stop"] + SITE["walls"]["sign_in"], 0),
        ("classic-formatting-2026-07", SITE["upload"]["input"], 1),
    ],
)
def test_captured_controls(captures, name, selectors, count):
    page = dom.parse((captures / "chatgpt" / f"{name}.html").read_text(encoding="utf-8"))
    flags = getattr(soupsieve, "NOSTRICT", 0)
    assert len(soupsieve.select(", ".join(selectors), page, flags=flags)) == count
