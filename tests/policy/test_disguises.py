"""Values that show only once the text is read as its receiver would read it."""

from random import Random

from cdpchat_policy import scan

from .examples import expand, fill


def test_a_form_with_plus_for_space_does_not_hide_a_card():
    card = fill("{card_spaced}", Random(0)).replace(" ", "+")
    assert [(f.rule, f.start, f.end) for f in scan(f"n={card}")] == [("card", 2, 2 + len(card))]


def test_a_lone_carriage_return_is_a_line_break():
    text, spans = expand('password:\r  "«Winter{digits:4}»"\r', Random(0))
    assert [(f.start, f.end) for f in scan(text)] == spans
