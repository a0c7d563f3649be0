"""What may befall a turn: how its site behaves, and what happens as its reply is written."""

from attrs import frozen
from hypothesis import strategies as st

PIECES = (
    "Rivers carry silt down to the sea, where it settles. ",
    "That is how a delta grows. ",
    "The Nile's is the best known.",
)
WHOLE = "".join(PIECES)
# The first five are the user's doing, in cdpchat's tab.
ACTS = ("switch", "return", "stop", "send", "reload", "break")


@frozen
class Plot:
    follow_up: bool
    address: str  # When a new chat gets its own: "early", "late", or "renamed" after the reply.
    lookalike: bool  # The user's other chat asks our very question.
    reconnects: bool
    acts: tuple[tuple[str, ...], ...]  # Those before each piece.


plots = st.builds(
    Plot,
    follow_up=st.booleans(),
    address=st.sampled_from(["early", "late", "renamed"]),
    lookalike=st.booleans(),
    reconnects=st.booleans(),
    acts=st.tuples(*[st.lists(st.sampled_from(ACTS), max_size=2).map(tuple)] * len(PIECES)),
).filter(
    # The stand-ins' pages take a broken stream up only once.
    lambda plot: any(plot.acts) and sum("break" in acts for acts in plot.acts) < 2
)
