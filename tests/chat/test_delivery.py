"""What the responses that a send opened tell about its answer."""

from types import SimpleNamespace

import pytest

from cdpchat.browser.responses import Response
from cdpchat.chat.exchange.delivery import Delivery, judge
from cdpchat_drivers.wire import Request

ANSWER = "The tide turns twice a day."


def response(role="carrier", body="", *, closed_at=10, **facts):
    data = bytearray(body.encode())
    facts = {"status": 200, "size": len(data)} | facts
    return Response(role, Request("/"), body=data, closed_at=closed_at, **facts)


@pytest.mark.parametrize(
    ("responses", "began_at", "delivery"),
    [
        ([], 10, Delivery.NONE),
        ([response(closed_at=None)], 10, Delivery.OPEN),
        ([response(), response("follower", closed_at=None)], 10, Delivery.FOLLOWING),
        ([response(body=ANSWER)], 10, Delivery.CLOSED),
        ([response(body='{"receipt": "a long enough body, with other words"}')], 10, Delivery.NONE),
        ([response(streaming=True, size=99)], 30, Delivery.NONE),
        ([response(streaming=True, size=99, broken=True)], 10, Delivery.BROKEN),
        ([response(status=500)], 10, Delivery.REFUSED),
    ],
    ids=["none", "open", "follower", "whole", "receipt", "answer came later", "broken", "refused"],
)
def test_judge(responses, began_at, delivery):
    assert judge(responses, SimpleNamespace(text=ANSWER, versions=1, began_at=began_at)) is delivery


PAGE = SimpleNamespace(text=ANSWER, versions=1, began_at=10, changed_at=10)
STREAM = response(streaming=True, size=99)
RECEIPT = '{"ok": true, "and": "a long enough body"}'


@pytest.mark.parametrize(
    ("other", "delivery"),
    [
        (response(body=RECEIPT, closed_at=None), Delivery.CLOSED),
        (response(body="ok", closed_at=None), Delivery.CLOSED),
        (response(body="x" * 50, length=50, closed_at=None), Delivery.CLOSED),
        (response(status=None, closed_at=None), Delivery.CLOSED),
        (response(status=403, closed_at=None), Delivery.CLOSED),
        (response(body=ANSWER, closed_at=None), Delivery.OPEN),
        (response(body="x" * 50, closed_at=None), Delivery.OPEN),
        (response(body=RECEIPT + "\n", closed_at=None), Delivery.OPEN),
        (response(streaming=True, closed_at=None), Delivery.OPEN),
        (response("resume", status=None, closed_at=None), Delivery.OPEN),
    ],
    ids=[
        "json",
        "tiny",
        "sized",
        "stalled",
        "refused",
        "bears",
        "in a code",
        "lines",
        "stream",
        "resume",
    ],
)
def test_an_open_request_holds_the_turn_only_if_it_may_bear_the_answer(other, delivery):
    assert judge([STREAM, other], PAGE, settled=True) is delivery


@pytest.mark.parametrize("status", [None, 200])
def test_one_that_has_brought_nothing_yet_is_waited_for_unless_the_page_has_settled(status):
    pending = response(status=status, closed_at=None)
    assert judge([STREAM, pending], PAGE) is Delivery.FOLLOWING
    assert judge([pending], PAGE, settled=True) is Delivery.OPEN


@pytest.mark.parametrize(
    ("responses", "delivery"),
    [
        ([response(body="The tide", lost="document")], Delivery.LOST),
        ([response(streaming=True, lost="document"), STREAM], Delivery.CLOSED),
        ([response(streaming=True, size=99, lost="worker")], Delivery.NONE),
    ],
    ids=["not resumed", "resumed", "its worker was ended"],
)
def test_a_response_whose_end_was_never_seen_is_no_proof_of_an_end(responses, delivery):
    assert judge(responses, PAGE) is delivery


@pytest.mark.parametrize(
    ("last_words", "heard_at", "acts", "delivery"),
    [
        ("none", 9.9, [], Delivery.CLOSED),
        ("none", 9.9, [9.95], Delivery.BROKEN),
        ("none", 9.9, [9.5], Delivery.CLOSED),
        ("maybe-end", 9.9, [9.95], Delivery.CLOSED),
        ("end", 5, [9.95], Delivery.CLOSED),
        ("none", 5, [], Delivery.BROKEN),
    ],
    ids=["read out", "at a press", "after one", "at its end", "after its end", "in a silence"],
)
def test_a_stream_that_the_page_aborts(last_words, heard_at, acts, delivery):
    facts = {"last_words": last_words, "heard_at": heard_at}
    aborted = response(streaming=True, size=99, aborted=True, **facts)
    page = SimpleNamespace(text=ANSWER, versions=5, began_at=1, changed_at=heard_at)
    assert judge([aborted], page, acts=acts) is delivery
