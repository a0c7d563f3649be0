"""Gemini's WebChannel, on made-up sessions."""

import base64
import json
from contextlib import suppress
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat_drivers.claude.protobuf import from_tree
from cdpchat_drivers.events import Continues, Finished, Located, Served, Source
from cdpchat_drivers.gemini import Decoder, framing
from cdpchat_drivers.scrubbing import scrubbed_recording
from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.wire import Asked, Request, WireError
from tests.drivers.decoding import Seen, fractions, split
from tests.drivers.test_gemini import HOLDER, TOWN, A, junk, read, replay

URL = "https://geminiweb-pa.clients6.google.com/v1/processSession?VER=8"


def at(*path):
    *numbers, value = path
    for number in reversed(numbers):
        value = [[number, value]]
    return value


def packed(tree):
    return base64.b64encode(from_tree(tree)).decode()


def post(*messages, query="SID=s&RID=2"):
    form = {f"req{index}___data__": each for index, each in enumerate(messages)}
    return Request(f"{URL}&{query}", urlencode({"count": len(form), **form}).encode())


def listening(session="s"):
    return Request(f"{URL}&SID={session}&RID=rpc&TYPE=xmlhttp")


def update(text, *, last=0, more=(), response="r_2"):
    candidate = [[2, at(1, text)], [9, at(1, 1 + last)], *more]
    turn = [[2, [[1, "c_0a"], [2, response]]], [5, candidate], [6, at(1, TOWN)], [43, "3.5 Flash"]]
    return [packed(at(2, 7, 1, [[1, last], *at(4, 4, turn)]))]


def batches(*payloads, start=1):
    lines = (json.dumps([[n, each]], ensure_ascii=False) for n, each in enumerate(payloads, start))
    return "".join(f"{len(line)}\n{line}" for line in lines).encode()


def asking(*requests):
    decoder = Decoder()
    for request in (*requests, post(PROMPT)):
        decoder.open(request)
    return decoder


PROMPT = packed(at(2, [[1, 1], *at(9, 1, "Thé?")]))
TEMPORARY = packed(at(1, 8, 5, 1, [*at(1, 4, 2, "a.txt"), [46, 1]]))
TURN = batches(["noop"], ["CgA="], update("Tea"), update("Tea is hot.", last=1), update(""))


def test_only_a_request_with_a_prompt_is_a_send():
    asked = Decoder().asked
    others = [
        post(query="RID=1"),
        post(TEMPORARY),
        post(packed(at(4, 1, 1))),
        listening(),
        Request(f"{URL}&SID=s&RID=4&TYPE=terminate"),
    ]
    assert [asked(request) for request in others] == [None] * 5
    assert asked(post(PROMPT)) == asked(post(json.dumps([None, [1, {"9": ["Thé?"]}]])))
    assert asked(post(TEMPORARY, PROMPT)) == Asked("Thé?", True, 1)
    assert asked(Request(f"{URL}&SID=s&RID=2")) == Asked()  # Its body was not reported.


def test_settings_that_went_ahead_count_in_their_own_session():
    decoder = Decoder()
    decoder.open(post(TEMPORARY))
    assert decoder.asked(post(PROMPT)) == Asked("Thé?", True, 1)
    assert decoder.asked(post(PROMPT, query="SID=t&RID=2")) == Asked("Thé?")


@settings(max_examples=30)
@given(fractions)
def test_a_turn_ends_at_its_last_update_wherever_the_bytes_are_split(cuts):
    reader = asking().open(listening())
    seen = Seen([event for chunk in split(TURN, cuts) for event in reader.feed(chunk)])
    assert (seen.deltas, seen.verdict) == (["Tea", " is hot."], Finished())
    assert seen.all(Located | Served) == [Located("app/0a", "r_2"), Served("3.5 Flash")]
    assert seen == replay(TURN) and TOWN not in repr(seen)


def test_only_the_session_of_our_prompt_is_read():
    assert read(Decoder().open(listening()), TURN).events == []
    assert read(asking().open(listening("other")), TURN).events == []


def test_a_prompt_may_go_with_the_request_that_opens_the_session():
    decoder = Decoder()
    read(decoder.open(post(PROMPT, query="RID=1")), batches(["c", "s", "", 8], start=0))
    assert read(decoder.open(listening()), TURN).text == "Tea is hot."


def test_the_address_keeps_the_account_and_a_temporary_chat_has_none():
    opening = post(query=urlencode({"RID": 1, "$httpHeaders": "A:b\r\nX-Goog-AuthUser:2\r\n"}))
    assert read(asking(opening).open(listening()), TURN).all(Located)[0].path == "/u/2/app/0a"
    assert read(asking(post(TEMPORARY)).open(listening()), TURN).all(Located) == []


def test_the_reply_goes_on_in_the_next_response_and_nothing_is_read_twice():
    decoder = asking()
    first = read(decoder.open(listening()), batches(update("No"), update("Tea"), update("T"))[:-9])
    rest = read(decoder.open(listening()), batches(update("No"), [], update("Tea, hot", last=1)))
    assert (first.text, first.verdict, len(first.all(Continues))) == ("Tea", None, 1)
    assert rest.events[0].text == ", hot" and rest.verdict == Finished()


def test_a_stopped_turn_has_no_verdict():
    stopped = batches(update("Tea *", more=at(9, 1, 2)), [packed([[4, ""]])])
    for seen in (read(asking().open(listening()), stopped), replay(stopped)):
        assert (seen.text, seen.verdict) == ("Tea *", None)


@pytest.mark.parametrize("card", ["Sunny", at(1, "Sunny")])
def test_citations_cards_and_reasoning(card):
    cited = at(3, 2, [*at(1, 1, "Tea."), [3, [[1, A], [2, "T"]]]])
    more = [*cited, [23, card], *at(38, 1, 1, "Hmm.")]
    seen = replay(batches(update(f"Tea.\n{HOLDER}/card_content/0", last=1, more=more)))
    assert (seen.text, seen.reasoning) == ("Tea.[1]\n\nSunny", "Hmm.")
    assert seen.sources == [Source(1, "T", A)]


@pytest.mark.parametrize(
    ("status", "code"),
    [
        ([16, "No credential"], "AUTH_REQUIRED"),
        ([13, None, [["BardErrorInfo", [1037]]]], "RATE_LIMITED"),
        ({"error": {"code": 400, "message": TOWN}}, "SITE_ERROR"),
    ],
)
def test_a_failure(status, code):
    seen = replay(batches({"__sm__": {"status": [[status]]}}))
    assert seen.verdict.code == code and TOWN not in repr(seen)


def test_recordings_in_other_wrappings():
    event = [1, None, None, [None, None, None, [None] * 4 + [[["rc", ["Tea is hot."]]]]]]
    for content in (
        b"HTTP/2 200\r\n\r\n" + TURN,
        batches(update("Old", last=1, response="r_1")) + b"\n" + TURN,
        json.dumps([{"text": TURN.decode()}, {"text": batches(["noop"]).decode()}]).encode(),
        batches([[None, ["3", *[None] * 5, [event]]]]),
    ):
        seen = replay(content)
        assert (seen.text, seen.verdict) == ("Tea is hot.", Finished())


@pytest.mark.parametrize("turn", [TURN, TURN.lstrip(b"0123456789\n")], ids=["whole", "no length"])
def test_a_saved_recording_has_the_answer_and_not_the_location(turn):
    text = Decoder().as_text([batches(["c", "s"]), b"8\n[1,2,7]\n", turn])
    kept = scrubbed_recording(text, WireHooks(format="gemini"), ["Tea is hot."])
    assert "Tea is hot." in text and TOWN not in text
    assert (replay(kept.encode()).text, replay(kept.encode()).verdict) == (
        "Tea is hot.",
        Finished(),
    )


@pytest.mark.parametrize("content", [b"<html>", batches(["no base64!"]), batches(["////"])])
def test_another_format_is_an_error(content):
    with pytest.raises(WireError):
        read(asking().open(listening()), content)


def test_a_batch_is_bounded(monkeypatch):
    monkeypatch.setattr(framing, "MAX_LINE_BYTES", 10)
    with pytest.raises(WireError, match="longer"):
        asking().open(listening()).feed(b"[" * 11)


@settings(max_examples=60)
@given(junk, st.binary(max_size=12))
def test_junk_gives_only_events_or_a_wire_error(value, noise):
    turn = [packed(at(2, 7, 1, 4, 4, 5, noise.decode("latin-1")))]
    content = batches(turn, {"__sm__": {"status": None}}, [value], value, {"__sm__": value})
    for reader in (asking().open(listening()), Decoder().open_recording()):
        with suppress(WireError):
            read(reader, content, noise)
