"""What a stream that we cannot decode says of its own end."""

import pytest

from cdpchat.browser.last_words import last_words
from cdpchat.browser.responses import Response
from cdpchat_drivers.wire import Request

WORD = b'data: {"word": "silt", "finish_reason": null, "error": null}\n\n'


@pytest.mark.parametrize(
    ("tail", "said"),
    [
        (b"", "none"),
        (b"data: [DONE]\r\n\r\n: ping\n\n", "end"),
        (b"data: [DO", "none"),
        (b'data: {"status": "PENDING"}\n\n', "none"),
        (b"event: end_of_stream\ndata: {}\n\n", "maybe-end"),
        (b"event: done\n\n", "end"),
        (b'{"done": true}\n', "end"),
        (b'data: {"type": "message_stop"}\n\n', "end"),
        (b"data: [DONE]\n\n" + WORD, "none"),
        (b'data: {"status": {"done": true}}\n\n', "maybe-end"),
        (b'data: {"type": "search", "done": true}\n\n', "maybe-end"),
        (b'data: {"error": {"code": 502}}\n\ndata: [DONE]\n\n', "failure"),
        (b"event: error\ndata: overloaded\n\n", "failure"),
        (b'data: {"type": "error"}\n\n' + WORD * 3, "none"),
        (b'data: {"type": "tool", "error": "no such page"}\n\ndata: [DONE]\n\n', "end"),
        (b'data: {"word": "{\\"error\\": 1}"}\n\n', "none"),
    ],
)
def test_last_words(tail, said):
    assert last_words(WORD + tail) == said


def test_a_body_that_is_the_bare_answer_says_nothing_of_itself():
    response = Response("carrier", Request("/"))
    response.keep(b'{"error": "full", "finish_reason": "length"}')
    assert (response.last_words, response.at_limit) == ("none", False)
