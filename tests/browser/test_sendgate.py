"""The gate that lets one send out, with the shipped decoders and no browser."""

import gzip
import json

import pytest

from cdpchat._trace import Trace
from cdpchat.browser.sendgate import Intent, SendGate
from cdpchat.settings.sites import builtin_site
from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.wire import Request
from tests.standins.claude import proto

PROMPT = "Describe the lighthouse at Alexandria, " * 5
CHATGPT = "https://chatgpt.com/backend-api/f/conversation"


def claude(prompt=PROMPT, pack=bytes):
    path = builtin_site("claude").wire.send[0].replace("*", "x")
    action = proto.encode({1: {2: "chat"}, 2: {1: "p", 2: "a", 3: prompt}})
    return Request(f"https://claude.ai/{path.lstrip('/')}", pack(action))


def chatgpt(prompt=PROMPT, pack=bytes, **fields):
    message = {"author": {"role": "user"}, "content": {"content_type": "text", "parts": [prompt]}}
    body = {"action": "next", "messages": [message] if prompt else [], **fields}
    return Request(CHATGPT, pack(json.dumps(body).encode()))


def pressed(name, **intent):
    gate = SendGate(builtin_site(name), Trace())
    gate.open(Intent(PROMPT, **intent))
    return gate


def offer(gate, *requests):
    """Whether each leaves the browser, as the tap would find out."""
    verdicts = []
    for number, request in enumerate(requests):
        if (role := gate.role(request)) == "send":
            gate.claim(str(number), request)
        verdicts.append(gate.lets_out(str(number), role))
        gate.withheld |= not verdicts[-1]
    return verdicts


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzipped"])
@pytest.mark.parametrize("send", [claude, chatgpt])
def test_a_page_that_sends_again_is_held_back_however_its_body_is_packed(send, pack):
    gate = pressed(send.__name__)
    assert offer(gate, send(pack=pack), send(pack=pack)) == [True, False]
    assert (gate.released, gate.kept_back) == (True, False)


def test_a_retry_that_is_packed_differently_or_reworded_is_held_back():
    requests = claude(), claude(pack=gzip.compress), claude("Quite other words")
    assert offer(pressed("claude"), *requests) == [True, False, False]


@pytest.mark.parametrize(
    "body", [None, b"", b"{}", gzip.compress(b"?")], ids=["unreported", "empty", "bare", "gzipped"]
)
def test_a_later_request_that_cannot_be_read_is_held_back(body):
    assert offer(pressed("chatgpt"), chatgpt(), Request(CHATGPT, body)) == [True, False]


def test_a_request_that_is_known_only_to_continue_the_answer_passes():
    gate, more = pressed("chatgpt"), chatgpt(None, action="continue")
    assert offer(gate, chatgpt(), more) == [True, True]
    assert gate.role(more) == "resume"


def test_the_users_own_sends_pass_until_we_type():
    gate = SendGate(builtin_site("chatgpt"), Trace())
    assert offer(gate, chatgpt("Mine")) == [True]
    gate.shut()
    assert offer(gate, chatgpt("Mine")) == [False]


def test_an_earlier_send_that_was_held_back_does_not_disprove_ours():
    gate = SendGate(builtin_site("chatgpt"), Trace())
    gate.shut()
    offer(gate, chatgpt("Mine"))
    gate.open(Intent(PROMPT))
    assert not gate.kept_back


def test_a_send_that_is_not_as_meant_stays_in_and_so_does_the_next():
    gate = pressed("chatgpt", temporary=True, temporary_unseen=True)
    assert offer(gate, chatgpt(), chatgpt(history_and_training_disabled=True)) == [False, False]
    assert (gate.objection, gate.kept_back) == ("not-temporary", True)


def test_with_a_decoder_that_crashes_one_send_still_goes_and_only_one(monkeypatch):
    monkeypatch.setattr(type(new_decoder("claude")), "asked", lambda *_: {}["no such key"])
    sends = [claude(pack=gzip.compress)] * 2
    assert offer(pressed("claude"), *sends) == [True, False]
