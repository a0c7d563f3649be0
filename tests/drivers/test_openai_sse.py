import json

import pytest
from hypothesis import given

from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.events import Finished, Refused, Served, Source
from cdpchat_drivers.wire import Request, WireError
from tests.drivers.decoding import decode, fractions, split, sse

DONE = b"data: [DONE]\n\n"


def chunk(finish_reason=None, **delta):
    return {
        "model": "m1",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}],
    }


def read(*chunks):
    return decode(*chunks, format="openai-sse")


@given(fractions)
def test_a_whole_completion_however_split(cuts):
    note = {"type": "url_citation", "url_citation": {"url": "https://a.test/", "title": "A"}}
    stream = sse(
        chunk(role="assistant", content=None, reasoning_content="Hm"),
        chunk(content="Tea \ud83c"),
        {"choices": [{"index": 1, "delta": {"content": "another choice"}}]},
        chunk("stop", content="\udf75[1]"),
        chunk(annotations=[note, note]),
        {"usage": {}},
    )
    seen = read(*split(stream + DONE, cuts))
    assert (seen.deltas, seen.reasoning) == (["Tea ", "🍵[1]"], "Hm")
    assert seen.sources == [Source(1, "A", "https://a.test/")]
    assert (seen.all(Served), seen.verdict) == ([Served("m1")], Finished())


@pytest.mark.parametrize(
    ("reason", "tail", "verdict"),
    [
        ("length", DONE, Finished(truncated=True)),
        ("stop", b"", Finished()),
        (None, DONE, Finished()),
        (None, b"", None),
    ],
)
def test_endings(reason, tail, verdict):
    assert read(sse(chunk(reason, content="a")), tail).verdict == verdict


@pytest.mark.parametrize(
    ("error", "code"),
    [
        ({"message": "No", "code": "rate_limit_exceeded"}, "RATE_LIMITED"),
        ({"message": "No", "code": 401}, "AUTH_REQUIRED"),
        ({"message": "No", "code": "model_not_found"}, "MODEL_UNAVAILABLE"),
        ("No", "SITE_ERROR"),
    ],
)
def test_errors(error, code):
    assert read(sse(chunk(content="a"), {"error": error}), DONE).verdict == Refused(code, "No")
    assert read(json.dumps({"error": error}).encode()).verdict == Refused(code, "No")


def test_another_format_is_an_error():
    with pytest.raises(WireError):
        read(sse({"token": "a"}))


@pytest.mark.parametrize("content", ["Hi", [{"type": "image_url"}, {"type": "text", "text": "Hi"}]])
def test_the_prompt_is_the_last_user_message(content):
    said = [("user", "Old"), ("user", content), ("assistant", "")]
    body = json.dumps({"messages": [{"role": role, "content": c} for role, c in said]}).encode()
    assert new_decoder("openai-sse").asked(Request("/", body)).prompt == "Hi"
