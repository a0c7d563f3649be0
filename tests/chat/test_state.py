"""The turn's state machine, over every state that it can reach and every event."""

import copy
import itertools

import pytest
from attrs import fields

from cdpchat._trace import Trace
from cdpchat.chat.state import (
    TRANSITIONS,
    End,
    Hold,
    IllegalTransition,
    Life,
    Send,
    SendEvidence,
    Sending,
    Stop,
    TurnState,
    judge_sending,
)
from cdpchat.store.records import TurnRecord

PARTS = (Send, Stop, End, Hold, Life)


def parts(state):
    return frozenset(each for part in PARTS for each in part if each in state)


def fire(state, event):
    """Through the method of that name, as the product does."""
    name, _, argument = event.partition(" ")
    kind = {"finished": End, "ended": Life}.get(name)
    getattr(state, name)(*([kind[argument]] if kind else []))
    return state


def after(*events):
    state = TurnState(Trace())
    for event in events:
        fire(state, event)
    return state


def explore():
    """Every (state, event, next state) from a new turn on. The next is None if it is illegal."""
    steps, seen, todo = [], set(), [after()]
    while todo:
        state = todo.pop()
        if parts(state) in seen:
            continue
        seen.add(parts(state))
        for event in TRANSITIONS:
            trial = copy.deepcopy(state)
            try:
                todo.append(fire(trial, event))
                steps.append((state, event, trial))
            except IllegalTransition:
                assert parts(trial) == parts(state), "an illegal event changed something"
                steps.append((state, event, None))
    return steps


STEPS = explore()
LEGAL = [step for step in STEPS if step[2] is not None]
STATES = [state for state, _, _ in STEPS]


def test_every_event_and_every_state_is_used():
    assert {event for _, event, _ in LEGAL} == set(TRANSITIONS)
    assert set().union(*map(parts, STATES)) == {each for part in PARTS for each in part}


def test_we_press_only_while_it_is_certain_that_nothing_went_and_no_stop_is_wanted():
    presses = [before for before, event, _ in LEGAL if event == "about_to_send"]
    assert {(state.sent, state.stopping, state.is_finished) for state in presses} == {
        ("no", False, False)
    }


def test_sent_moves_only_through_unknown_and_yes_is_for_good():
    moves = {(a.sent, event.split()[0], b.sent) for a, event, b in LEGAL if a.sent != b.sent}
    assert moves == {
        ("no", "about_to_send", "unknown"),
        ("unknown", "not_sent", "no"),
        ("unknown", "confirmed", "yes"),
        ("unknown", "finished", "yes"),
    }


def test_complete_needs_a_sent_prompt_an_end_and_no_stop():
    complete = [state for state in STATES if state.outcome() == "complete"]
    assert complete
    for state in complete:
        assert parts(state) >= {Send.YES, Stop.NONE, Life.RETURNED}
        assert End.WHOLE in state or End.INFERRED in state


@pytest.mark.parametrize("lasting", [End.CUT, Stop.CONFIRMED])
def test_what_is_never_undone(lasting):
    assert all(lasting in later for before, _, later in LEGAL if lasting in before)


def test_a_requested_stop_is_never_forgotten():
    assert all(later.stopping for before, _, later in LEGAL if before.stopping)


def test_nothing_happens_to_a_turn_that_has_ended():
    assert all(Life.LIVE in before for before, _, _ in LEGAL)


def test_a_live_turn_can_always_end_badly():
    endings = {"ended CANCELLED", "ended TIMED_OUT", "ended FAILED"}
    assert all(later for state, event, later in STEPS if event in endings and Life.LIVE in state)


SENT = ("about_to_send", "confirmed")


@pytest.mark.parametrize(
    ("events", "outcome"),
    [
        (SENT, "running"),
        ((*SENT, "finished WHOLE", "ended RETURNED"), "complete"),
        ((*SENT, "finished INFERRED", "ended RETURNED"), "complete"),
        ((*SENT, "finished CUT", "finished WHOLE", "ended RETURNED"), "truncated"),
        ((*SENT, "stop_requested", "finished WHOLE", "ended RETURNED"), "stopped"),
        ((*SENT, "stop_requested", "stop_unconfirmed", "ended CANCELLED"), "stopped"),
        (("about_to_send", "ended CANCELLED"), "cancelled"),
        (("ended CANCELLED",), "cancelled"),
        ((*SENT, "ended TIMED_OUT"), "timed-out"),
        ((*SENT, "finished WHOLE", "ended FAILED"), "failed"),
        ((*SENT, "ended LEFT"), "running"),
    ],
)
def test_outcomes(events, outcome):
    assert after(*events).outcome() == outcome


@pytest.mark.parametrize(
    "events",
    [
        ("about_to_send", "about_to_send"),
        (*SENT, "not_sent"),
        ("confirmed",),
        ("stop_requested",),
        ("finished WHOLE",),
        (*SENT, "finished OPEN"),
        (*SENT, "ended RETURNED"),
        (*SENT, "stop_confirmed"),
    ],
    ids=", ".join,
)
def test_an_illegal_event_raises(events):
    state = after(*events[:-1])
    with pytest.raises(IllegalTransition, match=events[-1]):
        fire(state, events[-1])


@pytest.mark.parametrize(
    ("stored", "stopping", "once_read"),
    [
        ("complete", False, "complete"),
        ("complete", True, "complete"),
        ("truncated", False, "truncated"),
        ("stopped", True, "stopped"),
        ("interrupted", False, "complete"),
        ("interrupted", True, "stopped"),
        ("failed", True, "stopped"),
    ],
)
def test_a_stored_turn_whose_page_shows_a_finished_answer(stored, stopping, once_read):
    record = TurnRecord(
        id="t", provider="p", session="s", started_at=0, state=stored, sent="yes", stopping=stopping
    )
    state = TurnState.from_record(record, Trace())
    state.finished(End.WHOLE)
    state.ended(Life.RETURNED)
    assert state.outcome() == once_read


NAMES = [field.name for field in fields(SendEvidence)]
EVIDENCE = [
    SendEvidence(**dict(zip(NAMES, flags, strict=True)))
    for flags in itertools.product((False, True), repeat=len(NAMES))
]


def test_only_the_gate_disproves_a_send_and_never_against_the_sites_own_response():
    disproved = [seen for seen in EVIDENCE if judge_sending(seen) is Sending.DISPROVED]
    assert {(seen.kept_back, seen.acknowledged) for seen in disproved} == {(True, False)}


def test_what_the_page_draws_is_no_proof_while_the_gate_may_yet_hold_the_send():
    assert judge_sending(SendEvidence(answered=True, may_withhold=True)) is Sending.LIKELY
    assert judge_sending(SendEvidence(answered=True)) is Sending.PROVED


def test_a_send_that_broke_before_any_response_stays_unknown():
    assert judge_sending(SendEvidence(active=True)) is Sending.LIKELY
    assert judge_sending(SendEvidence(active=True, broken=True)) is Sending.UNKNOWN
    assert judge_sending(SendEvidence()) is Sending.UNKNOWN
