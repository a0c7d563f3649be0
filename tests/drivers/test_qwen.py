"""Qwen's decoder, on a recording and on made-up streams."""

import json

import pytest
from hypothesis import HealthCheck, given, settings

from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.events import Finished, Located, Notice, Source
from cdpchat_drivers.wire import Request, WireError
from tests.drivers.decoding import Seen, decode, fractions, split, sse

URL = "https://chat.qwen.ai/api/v2/chat/completions?chat_id=c"


def created(response="r", index=0):
    return {"response.created": {"chat_id": "c", "response_id": response, "response_index": index}}


def delta(content="", phase="answer", response="r", **more):
    return {
        "choices": [{"delta": {"content": content, "phase": phase, **more}}],
        "response_id": response,
    }


END = delta(status="finished")


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cuts=fractions)
def test_the_recording_however_it_is_split(captures, cuts):
    body = (captures / "qwen/completion-thinking-2026-10-08.sse").read_bytes()
    seen = decode(*split(body, cuts), format="qwen")
    assert (seen.text, seen.sources, seen.verdict) == ("蓝", [], Finished())
    assert seen.reasoning.startswith("我审视题目")
    assert (seen.reasoning.count("我审视题目"), seen.reasoning.count("字作为答案")) == (1, 1)
    assert seen.all(Located)[-1].path == "/c/29fafdce-70c1-4d24-bac4-7dceeb6efc70"


def test_a_citation_that_is_split_and_a_step_that_finishes():
    docs = {"tool_result": {"docs": [{"url": "https://a.test/", "title": "A"}], "used_id": 2}}
    search = delta(phase="web_search", status="finished", extra=docs)
    seen = decode(sse(created(), search, delta("So[[1"), delta("]] x[[7]]"), END), format="qwen")
    assert (seen.text, seen.verdict) == ("So[1] x[[7]]", Finished())
    assert seen.sources == [Source(1, "A", "https://a.test/")]


def test_of_two_interleaved_answers_the_first_is_kept():
    rival = [created("x", "1"), created(), delta("No", response="x"), delta("Yes")]
    seen = decode(
        sse(*rival, delta(response="x", status="finished"), delta("!"), END), format="qwen"
    )
    assert (seen.text, [each.code for each in seen.all(Notice)]) == ("Yes!", ["OTHER_ANSWER"])


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b'{"success": false, "data": {"code": "RateLimited", "details": "Wait"}}', "RATE_LIMITED"),
        (b'{"success": false, "data": {"code": "Unauthorized"}}', "AUTH_REQUIRED"),
        (b'{"ret": ["FAIL_SYS_USER_VALIDATE"], "data": {"url": "/?s=secret"}}', "AUTH_REQUIRED"),
        (b"<!doctype html><script>location = '/?s=secret'</script>", "AUTH_REQUIRED"),
        (sse(created(), {"error": {"code": "Internal", "details": "Oh"}}), "SITE_ERROR"),
    ],
)
def test_refusals_that_come_with_http_200(body, code):
    verdict = decode(body, format="qwen").verdict
    assert (verdict.code, "secret" in verdict.reason) == (code, False)


def test_a_resumed_stream_counts_only_if_it_repeats_what_has_come():
    def resumed(*records):
        decoder = new_decoder("qwen")
        events = decoder.open(Request(URL, b"{}")).feed(sse(created(), delta("One ")))
        reader = decoder.open(Request(URL, is_get=True))
        return Seen(events + reader.feed(sse(*records, END)) + reader.close())

    assert resumed(delta("One "), delta("two")).text == "One two"
    with pytest.raises(WireError):
        resumed(delta("two"))


def test_a_guests_send_is_known():
    body = json.dumps({"chat_mode": "guest", "messages": [{"content": "Hi"}]}).encode()
    asked = new_decoder("qwen").asked(Request(URL, body))
    assert (asked.prompt, asked.as_guest) == ("Hi", True)
