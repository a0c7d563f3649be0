import gzip
import json
import sys
import time

import pytest
import soupsieve
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat_drivers import events as ev
from cdpchat_drivers.catalog import builtin_site_tables, new_decoder
from cdpchat_drivers.claude import connect
from cdpchat_drivers.markdown.saved_page import read_saved_page
from cdpchat_drivers.site import PageHooks
from cdpchat_drivers.wire import Asked, Request, WireError
from tests.drivers.decoding import Seen, fractions, split

RPC = "https://claude.ai/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService/"
TIMELINE = Request(RPC + "StreamTimeline")
COMPLETION = "https://claude.ai/api/organizations/secret-org/chat_conversations/c/completion"
PAGE = PageHooks(
    **{
        key: tuple(value) if isinstance(value, list) else value
        for key, value in builtin_site_tables()["claude"]["page"].items()
    }
)
NOW = 1_800_000_000
quick = settings(max_examples=60, derandomize=True, deadline=None)


@pytest.fixture(autouse=True)
def still_clock(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOW)


def varint(n):
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)


def proto(fields):
    """From a dict by field number. A list repeats its field, and zero values are left out."""
    data = b""
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                data += varint(number << 3) + varint(value) if value else b""
            else:
                body = proto(value) if isinstance(value, dict) else value.encode()
                data += varint(number << 3 | 2) + varint(len(body)) + body
    return data


def framed(payload, flags=0):
    return bytes([flags]) + len(payload).to_bytes(4) + payload


def frames(*events):
    return b"".join(
        framed(gzip.compress(proto({1: e})), 1) if 1 in e else framed(proto({1: e})) for e in events
    )


def trailer(code=None):
    error = {"error": {"code": code, "message": "no"}} if code else {}
    return framed(json.dumps(error).encode(), 2)


def action(fields):
    return Request(RPC + "PerformAction", proto({1: {2: "c"}, **fields}))


def block(text, more=(), key="b", group="g"):
    return {1: {5: {1: key, 2: group, 9: text, 10: {1: 2}, **dict(more)}}}


def append(text, version=0, key="b"):
    return {2: {1: key, 2: text}, 10: version}


def ended(reason=1, details=()):
    return {1: {3: {1: "a", 3: 2, 4: 1, 6: 1, 7: reason, 11: "u", 16: dict(details)}}}


def whole_turn(tag, text, index=0, prompt="Hi"):
    return {
        3: [
            {1: f"u{tag}", 3: 1, 4: index, 6: 1},
            {1: f"a{tag}", 3: 2, 4: index + 1, 6: 1, 7: 1, 11: f"u{tag}"},
        ],
        4: [{1: f"ug{tag}", 2: f"u{tag}", 4: 1}, {1: f"g{tag}", 2: f"a{tag}", 4: 1}],
        5: [{1: f"ub{tag}", 2: f"ug{tag}", 9: prompt}, {1: f"b{tag}", 2: f"g{tag}", 9: text}],
    }


def cite(key, url, end=0):
    return {1: key, 2: f"Title {key}", 3: url, 4: end, 5: end}


SEND = action({2: {1: "u", 2: "a", 3: "Hi", 7: {2: "claude-big"}}})
ECHO = {
    1: {
        2: {1: "c", 3: 2, 6: {2: "claude-big"}},
        3: {1: "u", 3: 1, 6: 1},
        4: {1: "ug", 2: "u", 4: 1},
        5: {1: "ub", 2: "ug", 9: "Hi"},
    }
}
BEGIN = {1: {3: {1: "a", 3: 2, 4: 1, 11: "u"}, 4: {1: "g", 2: "a", 3: 1, 4: 1}}}
A, B = "https://a.example/", "https://b.example/"
CITED = [
    ECHO,
    BEGIN,
    block("Één 🌊"),
    {6: {}},
    {2: {1: "b", 4: cite("k", A)}},
    append(" wave.\n\n"),
    {2: {1: "b", 5: "k"}},
    append("Two."),
    {2: {1: "b", 4: {**cite("l", B), 6: [{3: A}, {3: "javascript:x"}]}}},
    {2: {1: "b", 5: "l"}},
    block("Één 🌊 wave.\n\nTwo.", {4: 1}),
    ended(),
]


def follow(*responses, before=b"", send=SEND):
    """The first response is open since before the send. Each is bytes, or a list of chunks."""
    decoder = new_decoder("claude")
    reader = decoder.open(TIMELINE)
    events = reader.feed(before)
    assert events == []
    decoder.open(send)
    for response in responses:
        for chunk in response if isinstance(response, list) else [response]:
            events += reader.feed(chunk)
        events += reader.close()
        reader = decoder.open(TIMELINE)
    return Seen(events)


def turn(*events):
    return follow(frames(ECHO, BEGIN, *events))


def read(reader, *chunks):
    return Seen([event for chunk in chunks for event in reader.feed(chunk)] + reader.close())


def replay(*chunks):
    return read(new_decoder("claude").open_recording(), *chunks)


def test_only_a_send_is_a_send():
    asked = new_decoder("claude").asked
    assert asked(action({3: {}})) is None
    assert asked(action({15: {1: "Hi"}})) is None
    assert asked(SEND) == Asked("Hi", temporary=False)
    assert asked(Request(SEND.url, gzip.compress(SEND.body))).prompt == "Hi"
    assert asked(action({2: {3: "é\n\tx", 10: 1}})) == Asked("é\n\tx", temporary=True)
    assert asked(action({2: {3: "Again"}})).temporary is None
    assert asked(Request(SEND.url)) == asked(Request(SEND.url, b"\xff")) == Asked()


def test_a_warm_up_is_not_followed_and_the_receipt_ends_nothing():
    decoder = new_decoder("claude")
    assert read(decoder.open(action({15: {}})), b'{"code":"internal"}').events == []
    assert read(decoder.open(SEND)).events == [ev.Continues()]
    assert read(decoder.open(TIMELINE), frames(*CITED)).verdict == ev.Finished()


def test_a_send_refused_by_connect():
    body = b'{"code":"resource_exhausted","message":"Wait","details":[{"value":"token"}]}'
    seen = read(new_decoder("claude").open(SEND), body)
    assert seen.verdict == ev.Refused("RATE_LIMITED", "Wait")


def test_citations_get_markers_and_live_text_only_grows():
    seen = follow(frames(*CITED))
    assert seen.text == "Één 🌊 wave.[1]\n\nTwo.[2][1]"
    assert seen.sources == [ev.Source(1, "Title k", A), ev.Source(2, "Title l", B)]
    assert not seen.all(ev.TextReplace)
    assert seen.all(ev.Served) == [ev.Served("claude-big", "claude-big")]
    assert seen.all(ev.Located) == [ev.Located("/chat/c", "a")]


@pytest.mark.parametrize(("codec", "width"), [("utf-32-le", 4), ("utf-16-le", 2), ("utf-8", 1)])
def test_offsets_in_any_unit(codec, width):
    first, second = "🌊🌊 Blå sjø.", " Mer 🌊 her."
    ends = [len(text.encode(codec)) // width for text in (first, first + second)]
    cited = {4: 1, 11: [cite("k", A, ends[0]), cite("l", B, ends[1])]}
    seen = turn(block(f"{first}{second} The rest is long.", cited), ended())
    assert seen.text == f"{first}[1]{second}[2] The rest is long."


def test_no_marker_goes_into_code():
    text = "```py\nx = 1\n```\nDone."
    cited = {11: [cite("k", A, 11), cite("l", A, 16), cite("m", B, len(text))]}
    seen = turn(block(text, cited), ended())
    assert (seen.text, len(seen.sources)) == (text + "[2]", 2)


def test_a_blocks_text_replaces_what_was_held():
    seen = turn(block("On"), append("e"), block("One"), append(" 2"), block("Uno"), ended())
    assert (seen.deltas, seen.text) == (["On", "e", " 2"], "Uno")


def test_history_and_other_turns_are_not_the_answer():
    history = frames({1: {1: 1, **whole_turn("0", "Old")}})
    other = frames({1: whole_turn("9", "Other")})
    seen = follow(history + other + frames(ECHO, BEGIN, block("New"), ended()), before=history)
    assert seen.deltas == ["New"]


def test_without_ids_the_new_echo_marks_the_turn():
    late_history = {1: whole_turn("0", "Old")}
    data = frames(late_history, ECHO, BEGIN, block("New"), ended())
    assert follow(data, send=action({2: {3: "Hi"}})).deltas == ["New"]


def test_another_chats_stream_changes_nothing():
    foreign = frames({1: {1: 1, 2: {1: "other", 3: 5}}}, {3: {1: "rate_limit_error"}})
    seen = follow(frames(ECHO, BEGIN, block("A")), foreign, frames(block("AB"), ended()))
    assert (seen.text, seen.verdict) == ("AB", ev.Finished())


def test_what_is_no_end():
    limit = {4: {1: 3, 2: {1: NOW + 60}}}
    data = frames(ECHO, BEGIN, block("A", {4: 1}), limit, {3: {1: "stream", 4: 1}})
    seen = follow(data + trailer(), trailer("unavailable"))
    assert seen.verdict is None
    assert [notice.code for notice in seen.all(ev.Notice)] == ["QUOTA_LOW"]


def test_replayed_appends_are_told_by_version():
    first = frames(ECHO, BEGIN, {**block("a"), 10: 1}, append("b", 2), append("c", 3))
    seen = follow(first, frames(append("b", 2), append("c", 3), append("d", 4), ended()))
    assert (seen.deltas, seen.verdict) == (list("abcd"), ev.Finished())


def test_a_replay_from_a_snapshot_repeats_nothing():
    snapshot = {1: {1: 1, **BEGIN[1], **block("a")[1]}}
    again = frames(snapshot, append("b"), append("c"), ended())
    seen = follow(frames(ECHO, BEGIN, block("a"), append("b")), again)
    assert (seen.deltas, seen.all(ev.TextReplace)) == (list("abc"), [])


def test_appends_that_may_be_repeats_are_doubted_until_the_whole_text_comes():
    first = frames(ECHO, BEGIN, block("a"), append("b"))
    assert follow(first, frames(append("b"), ended())).verdict == ev.Finished(doubtful=True)
    seen = follow(first, frames(append("b"), block("ab"), ended()))
    assert (seen.text, seen.verdict) == ("ab", ev.Finished())


def test_steps_and_narration_are_kept_apart():
    groups = [{1: "late", 2: "a", 3: 3, 4: 1}, {1: "t", 2: "a", 3: 2, 4: 2}]
    seen = turn(
        {1: {4: groups}},
        block("Let me look.", {24: 1}),
        block("Placeholder", key="p", group="t"),
        {1: {12: "p"}},
        block("", {12: {1: "Weighing"}}, key="s", group="t"),
        {2: {1: "s", 6: {1: "Deciding"}}},
        block("raw results", {3: 1, 15: "web_search"}, key="w", group="t"),
        block("Let me look.", {24: 2}),
        block("Second", {3: 1}, key="y", group="late"),
        block("First", key="x", group="late"),
        ended(),
    )
    assert seen.text == "First\n\nSecond"
    assert seen.reasoning == "Let me look.\n\nWeighing\n\nDeciding"
    assert seen.phases[-3:] == ["thinking", "searching", "answering"]


def test_a_message_that_ends_in_tool_use_goes_on():
    rest = {3: {1: "z", 3: 2, 6: 1, 7: 1, 11: "a"}, 4: {1: "zg", 2: "z", 4: 1}}
    seen = turn(block("One"), ended(3), {1: {**rest, **block("Two", key="zb", group="zg")[1]}})
    assert (seen.text, seen.verdict) == ("One\n\nTwo", ev.Finished())


def test_of_two_answers_the_primary_counts():
    rival = {3: {1: "r", 3: 2, 6: 1, 7: 1, 11: "u"}, 32: {3: "u", 4: "a", 5: "r"}}
    seen = follow(frames(ECHO, {1: rival}, BEGIN, block("Ours"), ended()))
    assert (seen.text, seen.all(ev.Notice)[0].code) == ("Ours", "SITE_NOTICE")


def test_a_fallback_and_an_artifact_are_reported():
    fallback = {8: {1: "claude-big", 2: "claude-small"}}
    seen = turn(fallback, block("See it."), block("", {15: "create_file"}, key="f"), ended())
    assert seen.all(ev.Served)[-1] == ev.Served("claude-small", "claude-big")
    assert [notice.code for notice in seen.all(ev.Notice)] == ["REPORT_NOT_CAPTURED"]


@pytest.mark.parametrize("reason", [2, 4, 9, 10, 12])
def test_cut_short(reason):
    assert turn(block("Half"), ended(reason)).verdict == ev.Finished(truncated=True)


def test_prose_in_an_unknown_kind_of_group_is_doubted():
    seen = turn({1: {4: {1: "n", 2: "a", 4: 9}}}, block("A"), block("B", (), "x", "n"), ended())
    assert seen.verdict == ev.Finished(doubtful=True)


@pytest.mark.parametrize(
    ("events", "code", "wait"),
    [
        ([{3: {3: "Slow down", 5: {1: 90}}}], "RATE_LIMITED", 90),
        ([{4: {1: 3, 2: NOW + 60}}, {3: {7: {2: {}}}}], "RATE_LIMITED", 60),
        ([{4: {1: 3, 2: {1: NOW + 60}}}, {1: {31: {1: "u", 2: 3}}}], "RATE_LIMITED", 60),
        ([{1: {2: {3: 5, 35: 1, 61: {1: NOW + 5}}}}], "RATE_LIMITED", 5),
        ([{5: {3: {1: {5: {1: 7}}, 2: "u"}}}], "RATE_LIMITED", 7),
        ([{3: {8: {}}}], "AUTH_REQUIRED", None),
        ([{3: {4: 1, 6: {}}}], "SITE_ERROR", None),
        ([{3: {7: {3: {}}}}], "INVALID_REQUEST", None),
        ([ended(4, {7: {1: 8}, 9: "Too long"})], "INVALID_REQUEST", None),
        ([ended(11, {7: {1: 9}})], "MODEL_UNAVAILABLE", None),
        ([ended(4)], "SITE_ERROR", None),
        ([{1: {2: {3: 3}}}], "INPUT_REQUIRED", None),
        ([{1: {3: {1: "u", 3: 1, 17: 2}}}], "SITE_ERROR", None),
    ],
)
def test_timeline_refusals(events, code, wait):
    verdict = turn(*events).verdict
    assert (verdict.code, verdict.retry_after_s) == (code, wait)


def test_an_earlier_failure_is_not_ours():
    failed = frames({1: {2: {1: "c", 3: 5}}}, {3: {8: {}}, 10: 4})
    echo = {1: {**ECHO[1], 2: {1: "c", 3: 5}}}
    other_ack = {5: {3: {1: {5: {}}, 2: "someone"}}}
    data = failed + frames(echo, other_ack, ECHO, BEGIN, block("Fine"), ended())
    assert follow(data, before=failed).verdict == ev.Finished()


def test_a_signed_out_trailer():
    assert follow(trailer("unauthenticated")).verdict.code == "AUTH_REQUIRED"


@pytest.mark.parametrize(
    "data",
    [
        framed(gzip.compress(bytes(2000)), 1),
        b"\0" + (2000).to_bytes(4),
        framed(b"not gzip", 1),
        framed(b"\x0a\x7f"),
        b"<html>",
    ],
    ids=["bomb", "long", "not-gzip", "cut-field", "html"],
)
def test_bad_frames(data, monkeypatch):
    monkeypatch.setattr(connect, "MAX_FRAME_BYTES", 1000)
    with pytest.raises(WireError):
        follow(data)


def sse(*events, newline="\n"):
    lines = (f"event: {e['type']}\ndata: {json.dumps(e)[:-1]}   }}\n\n" for e in events)
    return "".join(lines).replace("\n", newline).encode()


def start(index, kind, **more):
    return {"type": "content_block_start", "index": index, "content_block": {"type": kind, **more}}


def delta(index, kind, **more):
    return {"type": "content_block_delta", "index": index, "delta": {"type": kind, **more}}


def stop(reason="end_turn"):
    return {"type": "message_delta", "delta": {"stop_reason": reason}}, {"type": "message_stop"}


START = {"type": "message_start", "message": {"uuid": "a", "model": "claude-small"}}
SEARCHED = [
    *[{"type": "ping"}] * 20,
    START,
    start(0, "thinking"),
    delta(0, "thinking_summary_delta", summary={"summary": "Planning"}),
    start(1, "text", text="Looking"),
    delta(1, "text_delta", text=" 🌊."),
    start(2, "tool_use", name="web_search"),
    delta(2, "input_json_delta", partial_json='{"query":'),
    start(3, "tool_result", name="web_search"),
    delta(3, "input_json_delta", partial_json=json.dumps([{"title": "Uncited", "url": B}])),
    start(4, "text"),
    delta(4, "citation_start_delta", citation={"uuid": "k", "title": "T", "url": A}),
    delta(4, "text_delta", text="Found. "),
    delta(4, "citation_end_delta", citation_uuid="k"),
    delta(4, "text_delta", text="End."),
    *stop(),
]


def legacy(*chunks):
    body = json.dumps({"prompt": "Hi", "model": "claude-big"}).encode()
    return read(new_decoder("claude").open(Request(COMPLETION, body)), *chunks)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_legacy_answer(newline):
    seen = legacy(sse(*SEARCHED, newline=newline))
    assert (seen.text, seen.reasoning) == ("Looking 🌊.\n\nFound.[1] End.", "Planning")
    assert (seen.sources, seen.verdict) == ([ev.Source(1, "T", A)], ev.Finished())
    assert seen.phases == ["thinking", "answering", "searching", "answering"]
    assert seen.all(ev.Served) == [ev.Served("claude-small", "claude-big")]
    assert not seen.all(ev.TextReplace)
    assert "secret-org" not in repr(seen.events)


def test_legacy_request():
    body = {"prompt": "Hi", "attachments": [{}], "files": ["f"], "is_temporary": True}
    request = Request(COMPLETION + "2", json.dumps(body).encode())
    assert new_decoder("claude").asked(request) == Asked("Hi", True, 2)


def test_legacy_endings():
    half = (START, delta(0, "text_delta", text="Half"))
    broken = legacy(sse(*half) + b'data: {"type":"cont')
    assert (broken.text, broken.verdict) == ("Half", None)
    assert legacy(sse(*half, *stop("max_tokens"))).verdict == ev.Finished(truncated=True)
    assert legacy(sse(START, *stop("refusal"))).verdict.code == "SITE_ERROR"
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}
    assert legacy(sse(*half, error)).verdict == ev.Refused("SITE_ERROR", "Busy")
    last = {"type": "message_limit", "message_limit": {"type": "exceeded_limit"}}
    assert legacy(sse(*half, last, *stop())).verdict == ev.Finished()
    with pytest.raises(WireError):
        legacy(sse({"type": "novel"}))


def test_legacy_limit_is_json_inside_json():
    limit = json.dumps({"type": "exceeded_limit", "resetsAt": NOW + 3600, "org": "secret-org"})
    body = json.dumps({"type": "error", "error": {"type": "x", "message": limit}}).encode()
    for seen in (legacy(body), replay(body)):
        assert seen.verdict == ev.Refused("RATE_LIMITED", "the usage limit is reached", 3600)


def test_an_answer_on_both_transports_is_told_once():
    decoder = new_decoder("claude")
    ids = {"turn_message_uuids": {"human_message_uuid": "u", "assistant_message_uuid": "a"}}
    response = decoder.open(Request(COMPLETION, json.dumps(ids).encode()))
    timeline = decoder.open(TIMELINE)
    events = timeline.feed(frames(ECHO, BEGIN, block("Once")))
    events += read(response, sse(START, delta(0, "text_delta", text="Once"), *stop())).events
    seen = Seen(events + timeline.feed(frames(ended())))
    assert (seen.deltas, seen.verdict) == (["Once"], ev.Finished())
    assert seen.all(ev.Continues)


@quick
@given(fractions)
def test_split_anywhere(cuts):
    data = frames(*CITED) + trailer()
    assert follow(split(data, cuts)) == follow(data)
    assert replay(*split(data, cuts)).text == follow(data).text
    data = sse(*SEARCHED, newline="\r\n")
    assert legacy(*split(data, cuts)) == legacy(data) != Seen([])


leaves = st.integers(0, 16) | st.sampled_from(["a", "u", "b", "g", "k", A, "é", "http://["])
trees = st.recursive(leaves, lambda v: st.dictionaries(st.integers(1, 16), v, max_size=6))
words = st.sampled_from(["type", "index", "delta", "text", "error", "message", "citation", "url"])
kinds = st.sampled_from(["content_block_delta", "error", "text_delta", "citation_start_delta"])
documents = st.recursive(
    st.none() | st.floats() | leaves | kinds,
    lambda v: st.lists(v, max_size=3) | st.dictionaries(words, v, max_size=4),
)


@quick
@given(st.binary(), st.lists(st.dictionaries(st.integers(1, 10), trees), max_size=4), documents)
@pytest.mark.lengthy
def test_junk_gives_events_or_a_wire_error(noise, events, document):
    text = json.dumps(document).encode()
    for data in (noise, framed(noise), frames(*CITED[:4], *events), text, b"data: %s\n\n" % text):
        new_decoder("claude").asked(Request(SEND.url, data))
        for decode in (follow, legacy, replay):
            try:
                assert all(isinstance(event, ev.WireEvent) for event in decode(data).events)
            except WireError as error:
                assert error.__cause__ is None


@pytest.mark.parametrize("transport", ["timeline", "legacy"])
def test_a_megabyte_is_written_once(transport, monkeypatch):
    writer = sys.modules["cdpchat_drivers.claude.writer"].Writer
    written, write = [], writer.write
    monkeypatch.setattr(writer, "write", lambda w, text: (written.append(text), write(w, text)))
    pieces = ["word " * 49 + "end.\n"] * 4000
    if transport == "timeline":
        seen = turn(block(""), *map(append, pieces), ended())
    else:
        seen = legacy(sse(START, *(delta(0, "text_delta", text=p) for p in pieces), *stop()))
    assert seen.text == "".join(pieces).rstrip()
    assert sum(map(len, written)) < 4 * len(seen.text)


def test_a_recording_gives_its_last_turn_and_not_the_compaction():
    compaction = {1: {3: {1: "x", 3: 2, 4: 4, 6: 1, 7: 1, 11: "a1"}}}
    turns = [{1: whole_turn("0", "Old")}, {3: {8: {}}}, {1: whole_turn("1", "New", 2)}]
    seen = replay(frames(*turns, compaction))
    assert (seen.text, seen.verdict) == ("New", ev.Finished())
    cut = replay(frames(ECHO, BEGIN, block("Half"), append(" more"))[:-2])
    assert (cut.text, cut.verdict) == ("Half", None)
    assert replay(frames(ECHO, {3: {5: {1: 9}}})).verdict.retry_after_s == 9


def test_legacy_recordings():
    body = sse(START, delta(0, "text_delta", text="Old"), *stop(), *SEARCHED)
    chunks = [body.decode()[:99], body.decode()[99:]]
    for wrapper in ({"response": {"body": body.decode()}}, {"chunks": chunks}, SEARCHED):
        assert replay(json.dumps(wrapper).encode()).text == replay(body).text
    assert replay(body).text == "Looking 🌊.\n\nFound.[1] End."
    text = {"type": "text", "text": "One. Two.", "citations": [{"url": A, "end_index": 4}]}
    stored = {"chat_messages": [{"sender": "assistant", "content": [text]}]}
    assert replay(json.dumps(stored).encode()).text == "One.[1] Two."


def test_the_captured_timeline(captures):
    data = (captures / "claude/timeline-two-turns-2026-10.json").read_bytes()
    capture = json.loads(data)
    seen = replay(data)
    assert (seen.text, seen.sources) == (capture["expectTurns"][-1]["outputText"], [])
    assert (seen.all(ev.Served), seen.verdict) == ([ev.Served("claude-opus-5-5")], ev.Finished())

    def fields(tree):
        grouped = {}
        for number, value in tree:
            grouped.setdefault(number, []).append(fields(value) if type(value) is list else value)
        return grouped

    raw = b"".join(framed(proto(fields(tree))) for tree in capture["frames"])
    assert replay(raw) == seen
    for expected in capture["expectTurns"]:
        send = Request(SEND.url, proto({2: {2: expected["messageId"]}}))
        assert "".join(follow(raw, send=send).deltas) == expected["outputText"]


def saved(html):
    return read_saved_page(html, PAGE, "https://claude.ai/")


def test_the_captured_pages(captures):
    formatting = saved((captures / "claude/dom-formatting-2026-11.html").read_text("utf-8"))
    assert formatting.text.count("Formatting Check") == 1
    assert formatting.text.endswith("everything on the list.")
    assert "\n\n```python\ndef square" in formatting.text
    assert "\n\n```typescript\n" in formatting.text
    assert (formatting.sources, formatting.generating) == ([], False)
    artifacts = saved((captures / "claude/dom-artifact-panel-2026-07.html").read_text("utf-8"))
    assert artifacts.text.startswith("Both pieces are below.")
    assert artifacts.text.endswith(
        "is the written version.\n\n[File: Tide table helper]\n\n[File: Reading a tide table]"
    )


def test_the_captured_controls(captures):
    def count(name, selectors):
        page = BeautifulSoup((captures / "claude" / name).read_text("utf-8"), "html.parser")
        flags = getattr(soupsieve, "NOSTRICT", 0)
        return len(soupsieve.select(", ".join(selectors), page, flags=flags))

    new, old = "dom-formatting-2026-11.html", "dom-artifact-panel-2026-07.html"
    for name in (new, old):
        assert count(name, PAGE.question) == count(name, PAGE.answer[:1]) == 1
        assert count(name, PAGE.done)
        assert not count(name, PAGE.busy + PAGE.stop + PAGE.error + PAGE.reasoning)
    assert count(old, PAGE.elsewhere) == 2
    assert count(old, builtin_site_tables()["claude"]["models"]["open"]) == 1


@pytest.mark.parametrize(
    "html",
    [
        '<div data-testid="assistant-message"><h3 class="sr-only">One</h3>{one}'
        '<div data-cds="TurnStatus">{thought}</div>{two}<a href="https://help.example">?</a></div>',
        '<div class="font-claude-response"><div class="row-start-1">{thought}</div>'
        '<div class="row-start-2">{one}{two}</div></div>',
        '<div class="font-claude-message"><div data-cds="TurnStatus">Hm</div>'
        "<p>One</p>{last}</div>",
    ],
)
def test_layouts(html):
    last = f'<p>Two <a class="x group/tag" href="{A}">Site +3</a></p>'
    texts = {"one": "<p>One</p>", "two": last, "thought": "<p>Hm</p>"}
    parts = {key: f'<div class="standard-markdown">{text}</div>' for key, text in texts.items()}
    answer = saved('<div data-testid="user-message">Q</div>' + html.format(last=last, **parts))
    assert answer.text.replace(" ", "") == "One\n\nTwo[1]"
    assert (answer.reasoning, [source.url for source in answer.sources]) == ("Hm", [A])
