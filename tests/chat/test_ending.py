"""Properties of the table that ends a turn, over every combination of signs."""

import itertools
import math

from cdpchat.chat.exchange.ending import Outcome, Response, Signs, ending

EVERY = [
    Signs(response=response, sent=sent, answer=answer, busy=busy, was_busy=was_busy, done=done)
    for response, sent, answer, busy, was_busy, done in itertools.product(
        Response, *[(False, True)] * 4, (False, True, None)
    )
]


def test_nothing_ends_while_the_site_is_busy():
    assert {ending(signs)[0] for signs in EVERY if signs.busy} == {math.inf}


def test_silence_on_an_open_response_never_ends_a_turn():
    silent = [signs for signs in EVERY if signs.response is Response.OPEN and not signs.done]
    assert {ending(signs)[0] for signs in silent} == {math.inf}


def test_an_end_without_a_warning_needs_an_answer_and_positive_evidence():
    complete = [signs for signs in EVERY if ending(signs)[1] is Outcome.COMPLETE]
    assert complete
    for signs in complete:
        assert signs.answer
        assert signs.response is Response.CLOSED or (signs.done and signs.response is Response.NONE)
