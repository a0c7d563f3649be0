"""Grok's decoder, on a recording and on made-up frames."""

import json

import pytest

from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.events import Finished, Located, Served, Source
from cdpchat_drivers.wire import Request
from tests.drivers.decoding import Seen


def frame(kind, session="s", **fields):
    return json.dumps({"session_id": session, "event": {"type": kind, **fields}}).encode()


def chunk(response="r", **parts):
    return frame("response.chunk", response_id=response, chunk=parts)


def say(text, response="r"):
    return chunk(response, text={"text": text, "channel": "CHANNEL_ASSISTANT_RESPONSE"})


def done(status="completed"):
    return frame("response.done", response={"id": "r", "status": status})


ITEM = {"x_grok": {"input_chunks": [{"text": {"text": "Why?"}}]}}
SEND = frame("response.create", event_id="ours", item=ITEM)
CREATED = frame("response.created", client_event_id="ours", response={"id": "r"})
START = chunk(phase_marker={"kind": "KIND_RESPONSE_START"})


def decode(*frames):
    decoder = new_decoder("grok")
    decoder.socket_send(SEND, ours=True)
    return Seen([event for each in frames for event in decoder.socket_frame(each)])


def test_the_recording(captures):
    reader = new_decoder("grok").open_recording()
    body = (captures / "grok/socket-short-answer-2026-10-08.jsonl").read_bytes()
    seen = Seen(reader.feed(body) + reader.close())
    assert (seen.text, seen.reasoning, seen.sources, seen.verdict) == ("**白**", "", [], Finished())
    assert seen.all(Served)[-1].model == "fast"
    assert seen.all(Located)[-1].path == "/c/a995b242-ba22-4e89-b62b-9b8c9b4c64ff"


def test_only_a_frame_with_a_prompt_is_a_send():
    decoder = new_decoder("grok")
    assert decoder.asked(Request("", SEND)).prompt == "Why?"
    assert decoder.asked(Request("", frame("ping", note="Why?"))) is None


def test_other_responses_on_the_socket_are_not_ours():
    other = frame("response.created", client_event_id="theirs", response={"id": "x"})
    seen = decode(say("Late", "old"), other, say("No", "x"), CREATED, say("Yes"), done())
    assert (seen.text, seen.verdict) == ("Yes", Finished())


def test_a_remark_between_searches_is_reasoning_and_citations_are_numbered():
    found = {"web_search": {"webpages": [{"url": "https://a.test/", "title": "A"}]}}
    cite = chunk(render_citation={"url": "https://a.test/"})
    steps = [START, say("Let me look."), chunk(tool_result=found), START, say("So"), cite]
    seen = decode(CREATED, *steps, done())
    assert (seen.text, seen.reasoning) == ("So[1]", "Let me look.")
    assert seen.sources == [Source(1, "A", "https://a.test/")]


def test_an_image_leaves_a_note():
    image = frame("response.grok.output", response_id="r", output={"card_attachment": {"id": 1}})
    assert "[Not captured: an image" in decode(CREATED, say("Here"), image, done()).text


@pytest.mark.parametrize("status", ["cancelled", "incomplete", "failed"])
def test_any_other_status_than_completed_is_cut_short(status):
    assert decode(CREATED, say("Some"), done(status)).verdict == Finished(truncated=True)


def test_the_usage_limit():
    error = {"stream_error": {"kind": "usage_limit_reached", "message": "18 hours"}}
    verdict = decode(CREATED, frame("response.grok.output", response_id="r", output=error)).verdict
    assert (verdict.code, verdict.reason.endswith("18 hours")) == ("RATE_LIMITED", True)
