"""Properties of the table that ends a turn, over every combination of signs."""

import itertools
import math

from attrs import evolve

from cdpchat.chat.exchange.delivery import Delivery
from cdpchat.chat.exchange.ending import Outcome, Signs, ending

FLAGS = ("sent", "answer", "sure", "covered", "busy", "was_busy")
EVERY = [
    Signs(delivery=delivery, done=done, **dict(zip(FLAGS, flags, strict=True)))
    for delivery, done, *flags in itertools.product(
        Delivery, (False, True, None), *[(False, True)] * len(FLAGS)
    )
]


def test_nothing_ends_while_the_site_is_busy():
    assert {ending(signs)[0] for signs in EVERY if signs.busy} == {math.inf}


def test_silence_on_an_open_response_never_ends_a_turn():
    silent = [signs for signs in EVERY if signs.delivery is Delivery.OPEN and not signs.done]
    assert {ending(signs)[0] for signs in silent} == {math.inf}


def test_an_end_without_a_warning_needs_an_answer_and_positive_evidence():
    complete = [signs for signs in EVERY if ending(signs)[1] is Outcome.COMPLETE]
    assert complete
    for signs in complete:
        assert signs.answer
        assert signs.delivery is Delivery.CLOSED or (signs.done and signs.delivery is Delivery.NONE)


def test_a_limit_on_the_page_soon_fails_all_but_a_whole_answer_and_one_that_is_still_coming():
    for signs in EVERY:
        patience, outcome = ending(evolve(signs, limited=True))
        is_coming = signs.busy and signs.delivery is Delivery.OPEN
        if is_coming or ending(signs)[1] is Outcome.COMPLETE:
            assert (patience, outcome) == ending(signs)
        else:
            assert (patience <= 5, outcome) == (True, Outcome.LIMITED)
