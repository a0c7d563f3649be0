"""The pure proofs, against a model of a site, a tab and a user who may act at any moment.

The model knows the truth, and gives the proofs only what a page and a stream would show of it.
"""

import math

from attrs import evolve
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from cdpchat.chat.exchange.delivery import Delivery
from cdpchat.chat.exchange.ended import Closing, judge_end
from cdpchat.chat.exchange.ending import Signs, ending
from cdpchat.chat.exchange.ours import Sighting, Trail, View, extend, judge_view
from cdpchat.chat.state import End

FRONT = "https://chat.test/"
PROVISIONAL, LASTING, OTHER, TWIN = (
    f"{FRONT}c/{name}" for name in ("provisional", "lasting", "other", "twin")
)
OURS = (PROVISIONAL, LASTING)


class Whereabouts(RuleBasedStateMachine):
    """The tab's address may move a moment before its thread. The twin asks our very question."""

    @initialize(follow_up=st.booleans(), has_wire=st.booleans())
    def send(self, follow_up, has_wire):
        self.has_wire = has_wire
        self.address = LASTING if follow_up else FRONT  # Our conversation's, for now.
        self.url = self.thread = self.address
        self.document = 0
        self.trail = Trail(document=0, given=LASTING if follow_up else None)
        self.look()

    @precondition(lambda self: self.address != LASTING)
    @rule(address=st.sampled_from(OURS))
    def rename(self, address):
        if self.url == self.address and self.document == 0:
            self.url = self.thread = address
        elif self.thread == self.address:
            self.thread = address
        self.address = address
        self.look()

    @precondition(lambda self: self.has_wire)
    @rule()
    def stream_names_it(self):
        self.trail = evolve(self.trail, named=LASTING)
        self.look()

    @rule(url=st.sampled_from([OTHER, TWIN]))
    def click(self, url):
        self.url = url
        self.look()

    @precondition(lambda self: self.address != FRONT)
    @rule()
    def click_ours(self):
        self.url = self.address
        self.look()

    @rule()
    def draw(self):
        self.thread = self.url
        self.look()

    @rule()
    def reload(self):
        self.document += 1
        self.thread = None
        self.look()

    def look(self):
        self.trail = extend(self.trail, self.sighting)

    @property
    def sighting(self):
        if self.thread == self.address != FRONT or (self.thread == FRONT and not self.document):
            thread = "ours" if self.url == self.thread else "leaving"
        elif self.thread == TWIN and self.document:
            # A page that has never seen our answer has only the question to go by.
            thread = "ours" if self.url == TWIN and self.trail.address else "other"
        else:
            thread = "other" if self.thread in (OTHER, TWIN) and not self.document else "unseen"
        return Sighting(
            url=self.url, document=self.document, thread=thread, lasting=self.url != FRONT
        )

    @invariant()
    def no_other_conversations_address_is_kept(self):
        assert self.trail.address in (None, *OURS)

    @invariant()
    def no_other_conversation_is_read(self):
        if self.url == self.thread and self.url in (OTHER, TWIN):
            view = judge_view(self.trail, self.sighting)
            assert view is View.ELSEWHERE or (view is View.UNDECIDED and not self.trail.address)

    @invariant()
    def a_tab_that_shows_ours_is_not_given_up(self):
        if self.url == self.thread == self.address and not self.document:
            assert judge_view(self.trail, self.sighting) is not View.ELSEWHERE
            assert self.url == FRONT or self.trail.address in (self.address, self.trail.named)


class Ends(RuleBasedStateMachine):
    """After any interruption, the page shows the usual marks of a finished answer."""

    @initialize(socket=st.booleans(), marks_done=st.booleans(), pieces=st.integers(1, 3))
    def send(self, socket, marks_done, pieces):
        self.socket, self.marks_done, self.pieces = socket, marks_done, pieces
        self.written = self.shown = 0
        self.running = self.connected = True
        self.loss = None
        self.seen = Closing()

    @precondition(lambda self: self.running)
    @rule()
    def write(self):
        self.written += 1
        self.running = self.written < self.pieces
        if self.connected:
            self.shown = self.written

    @precondition(lambda self: self.running and self.connected)
    @rule(
        cause=st.sampled_from(
            [{"user_stopped": True}, {"user_sent": True}, {"cut_short": True}, {"mark": "Continue"}]
        )
    )
    def interrupt(self, cause):
        self.running = False
        self.seen = evolve(self.seen, **cause)

    @precondition(lambda self: self.running and self.connected)
    @rule(loss=st.sampled_from([Delivery.BROKEN, Delivery.LOST]))
    def break_or_reload(self, loss):
        self.connected, self.loss = False, loss

    @precondition(lambda self: not self.connected)
    @rule()
    def resume(self):
        self.connected, self.shown = True, self.written

    @rule()
    def wait(self):
        """Once the turn is over, no other rule applies."""

    @property
    def verdict(self):
        """How the turn ends if nothing else happens, or None if it goes on."""
        busy = self.running and self.connected
        if self.socket:
            delivery = Delivery.NONE
        elif self.connected:
            delivery = Delivery.OPEN if busy else Delivery.CLOSED
        else:
            delivery = self.loss
        patience, outcome = ending(
            Signs(
                delivery=delivery,
                sent=True,
                answer=self.shown > 0,
                sure=self.shown > 0,
                covered=False,
                busy=busy,
                was_busy=True,
                done=not busy if self.marks_done else None,
                interrupted=self.seen.user_stopped,
            )
        )
        seen = evolve(self.seen, outcome=outcome, broke_off=not self.connected)
        return None if patience == math.inf else judge_end(seen)

    @invariant()
    def nothing_partial_is_complete(self):
        if self.verdict and 0 < self.shown < self.pieces:
            assert (self.verdict.end, bool(self.verdict.why)) == (End.CUT, True)

    @invariant()
    def nothing_whole_hangs_or_is_called_cut(self):
        if self.shown == self.pieces:
            assert self.verdict.end in (End.WHOLE, End.INFERRED)

    @invariant()
    def a_turn_lasts_just_as_long_as_its_site_is_heard(self):
        assert (self.verdict is None) == (self.running and self.connected)


TestWhereabouts, TestEnds = Whereabouts.TestCase, Ends.TestCase
TestWhereabouts.settings = TestEnds.settings = settings(max_examples=200, stateful_step_count=12)
