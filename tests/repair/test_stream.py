"""Describing a stream from two probes' traffic, in shapes that we made up."""

import json
from itertools import accumulate

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat.browser.traffic import Moment
from cdpchat.chat.repair.stream import Probe, describe_stream, rehearse
from cdpchat_drivers.site import PageHooks, Site
from cdpchat_drivers.wire import Request
from tests.standins import pieces

SITE = Site(name="mine", url="https://chat.test/", page=PageHooks(composer=("a",), answer=("b",)))
PROMPTS = ["Write about clouds", "Write about rivers", "Write something longer"]
ANSWERS = [
    "Clouds **drift** by.\n\n* one grey\n* one white\n\n```py\nx = 1\n```\n\nThen it rains.",
    "Rivers run to [the sea](https://sea.test/a).\n\n1. wide\n2. deep\n\nAnd there they end!",
    "## A third\n\nIt was never _seen_ while learning, 白 and all.\n\nSo ends {the} `text`.",
]
IDS = ["f3a9c1d27be04c55", "91d0e6aa03b7482f", "5c7e19fb64d3a208"]
SECRETS = [*IDS, "alice", "tok_Zq"]


def sse(record, name=""):
    return f"event: {name}\n" * bool(name) + f"data: {json.dumps(record)}\n\n"


def line(record):
    return json.dumps(record) + "\n"


def named_events(parts, id):
    thoughts = [sse({"t": word}, "thinking") for word in ("Let me ", "think.")]
    return [*thoughts, *(sse({"t": p}, "words") for p in parts), sse({"user": "alice"}, "over")]


def bare_pieces(parts, id):
    return [sse({"text": part, "user": "alice"}) for part in parts]


def snapshots(parts, id):
    texts = list(accumulate(parts))
    records = [{"message": {"parts": [text]}, "done": text == texts[-1]} for text in texts]
    return list(map(line, records))


def prefixed_lines(parts, id):
    return [*(f"0:{json.dumps(part)}\n" for part in parts), 'd:{"finishReason": "stop"}\n']


def first_piece_elsewhere(parts, id):
    rest = [sse({"v": part}) for part in parts[1:]]
    return [sse({"v": {"id": id, "fragments": [{"content": parts[0]}]}}), *rest, "data: [DONE]\n\n"]


def batches(parts, id):
    groups = [parts[start : start + 2] for start in range(0, len(parts), 2)]
    return [*(line({"events": [{"d": p} for p in group]}) for group in groups), line({"end": 1})]


def json_in_json(parts, id):
    return [line([["wrb", None, json.dumps([id, [[text]]])]]) for text in accumulate(parts)]


def ids_as_keys(parts, id):
    return [line({"nodes": {id: {"add": part}}}) for part in parts]


def with_plain_text_too(parts, id):
    return [line({"plain": part.replace("*", ""), "rich": part}) for part in parts]


def socket_io(parts, id):
    frames = [f"42{json.dumps(['token', {'id': id, 'text': part}])}" for part in parts]
    ending = [
        f"42{json.dumps([name, {'id': id, 'by': 'alice'}])}" for name in ("task_end", "title")
    ]
    return ['42["task_start", {}]', frames[0], "2", *frames[1:], *ending]


OVER_HTTP = [
    named_events,
    bare_pieces,
    snapshots,
    prefixed_lines,
    first_piece_elsewhere,
    batches,
    json_in_json,
    ids_as_keys,
    with_plain_text_too,
]


def probe(number, shape, route="response", size=7):
    prompt, answer, id = PROMPTS[number], ANSWERS[number], IDS[number]
    data = [each.encode() for each in shape(pieces(answer, size), id)]
    body = json.dumps({"token": "tok_Zq81", "history": [*PROMPTS[:number], prompt]}).encode()
    requests = {"send": Request(f"https://chat.test/api/v1/chats/{id}/ask?key=tok_Zq81", body)}
    sent = [
        Moment("request", "send"),
        Moment("data", "send", b'{"ok": true}'),
        Moment("closed", "send"),
    ]
    if route == "response":
        moments = [sent[0], *(Moment("data", "send", each) for each in data), sent[-1]]
    elif route in ("socket", "post-then-socket"):
        opening = sent if route != "socket" else [Moment("frame-sent", data=body)]
        moments = [*opening, *(Moment("frame", data=each) for each in data)]
    else:
        requests["feed"] = Request(f"https://chat.test/feed/{id}?key=tok_Zq81", is_get=True)
        opening = [Moment("request", "feed")] * (route == "second-request")
        moments = [*sent, *opening, *(Moment("data", "feed", each) for each in data)]
    return Probe(prompt, answer, moments, requests)


def describe(shape, route="response", size=7):
    return describe_stream(SITE, [probe(number, shape, route, size) for number in (0, 1)])


@pytest.mark.parametrize(
    ("shape", "route"),
    [
        *((shape, "response") for shape in OVER_HTTP),
        (named_events, "second-request"),
        (named_events, "standing"),
        (socket_io, "socket"),
        (socket_io, "post-then-socket"),
    ],
)
@settings(max_examples=4, deadline=None)
@given(size=st.integers(2, 20))
def test_what_is_learned_reads_a_third_answer_and_holds_no_value(shape, route, size):
    wire = describe(shape, route, size)
    assert wire is not None
    assert rehearse(evolve(SITE, wire=wire), probe(2, shape, route)), wire
    assert [secret for secret in SECRETS if secret in repr(wire)] == []


def test_the_markdown_is_preferred_and_the_send_is_gated():
    wire = describe(with_plain_text_too)
    assert (wire.text, wire.send, wire.prompt) == ("rich", ("/api/v1/chats/*/ask",), "history[-1]")


def test_a_send_that_the_page_repeats_by_design_is_not_gated():
    def twice(number):
        once = probe(number, named_events, "second-request")
        requests = once.requests | {"again": once.requests["send"]}
        return evolve(once, requests=requests, moments=[*once.moments, Moment("request", "again")])

    wire = describe_stream(SITE, [twice(0), twice(1)])
    assert (wire.send, wire.resume) == ((), ("/feed/*",))


@pytest.mark.parametrize(
    ("shape", "route"),
    [
        (lambda parts, id: [line({"html": f"<p>{part}</p>"}) for part in parts], "response"),
        (lambda parts, id: bare_pieces(parts[:-1], id), "response"),
        (lambda parts, id: bare_pieces([part.strip() for part in parts], id), "response"),
        (lambda parts, id: bare_pieces(parts if id == IDS[0] else ["Other words"], id), "response"),
        (lambda parts, id: [json.dumps({"text": part}) for part in parts], "socket"),
    ],
    ids=["html", "a piece short", "spaces lost", "not confirmed", "no end"],
)
def test_nothing_is_learned_in_doubt(shape, route):
    assert describe(shape, route) is None
