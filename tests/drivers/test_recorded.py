"""Each site's answer, in each wrapping that a recording tool may give it."""

import base64
import gzip
import json

import pytest

from cdpchat_drivers import recorded
from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.events import Finished
from cdpchat_drivers.wire import WireError
from tests.drivers import test_chatgpt as chatgpt
from tests.drivers.decoding import Seen, sse


def gemini(text):
    payload = [None, ["c_1", "r_1"], None, None, [["rc_1", [text], *[None] * 6, [2]]]]
    return f")]}}'\n\n9\n{json.dumps([['wrb.fr', None, json.dumps(payload)]])}\n".encode()


BODIES = {
    "chatgpt": lambda text: chatgpt.sse(*chatgpt.answer(text)),
    "claude": lambda text: sse(
        {"type": "message_start"},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}},
        {"type": "message_stop"},
    ),
    "deepseek": lambda text: sse(
        {"v": {"response": {"fragments": [{"type": "RESPONSE", "content": text}]}}},
        {"p": "response/status", "v": "FINISHED"},
    ),
    "gemini": gemini,
    "perplexity": lambda text: sse(
        {"status": "PENDING"},
        {
            "status": "COMPLETED",
            "final_sse_message": True,
            "blocks": [{"intended_usage": "ask_text", "markdown_block": {"answer": text}}],
        },
    ),
}


def har(*texts):
    entries = [{"response": {"content": {"text": text}}} for text in (*texts, '{"ok":true}')]
    return json.dumps({"log": {"entries": entries}}).encode()


WRAPPINGS = {
    "gzip": gzip.compress,
    "no blank lines": lambda body: body.replace(b"\r", b"").replace(b"\n\n", b"\n"),
    "a string": lambda body: json.dumps({"url": "/", "body": body.decode()}).encode(),
    "reads": lambda body: json.dumps({"chunks": [body[:30].decode(), body[30:].decode()]}).encode(),
    "har": lambda body: har(body.decode()),
    "har in base64": lambda body: har(base64.b64encode(body).decode()),
    "base64": base64.encodebytes,
}


def replay(site, data):
    return Seen(recorded.read_whole(new_decoder(site).open_recording(), data))


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("site", BODIES)
def test_a_wrapping_makes_no_difference(site, wrapping):
    seen = replay(site, WRAPPINGS[wrapping](BODIES[site]("Té.\n\ndata: {}")))
    assert (seen.text, seen.verdict) == ("Té.\n\ndata: {}", Finished())


@pytest.mark.parametrize("site", BODIES)
def test_the_last_body_counts(site):
    bodies = (BODIES[site](text).decode() for text in ("A longer one first", "Last"))
    assert replay(site, har(*bodies)).text == "Last"


@pytest.mark.parametrize("data", [har("words"), b"\x1f\x8bnot gzip", b"A" * 41], ids=range(3))
@pytest.mark.parametrize("site", BODIES)
def test_a_wrapping_with_no_answer_is_an_error(site, data):
    with pytest.raises(WireError):
        replay(site, data)


def test_what_gzip_unpacks_to_is_bounded(monkeypatch):
    monkeypatch.setattr(recorded, "MAX_RECORDING_BYTES", 1000)
    with pytest.raises(WireError, match="longer than 1000"):
        replay("claude", gzip.compress(b" " * 2000))
