"""What is streamed is always a start of the final text, and only sound calls are calls."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat.api.prose import Prose
from cdpchat.api.question import Tool
from cdpchat.api.stop_sequences import Cutter, cut
from cdpchat.api.tool_calls import MalformedCall, read_calls

from .support import WEATHER, call_block

PIECES = [*"a `[]1(\n{", "word ", "[1]", "[2]", "\n\n", "```", "\n```\n", "~~~\n", "日" * 30]
TOOLS = [Tool("weather", "", WEATHER), Tool("far", "", {"$ref": "urn:nowhere"})]
CALL = '{"name": "weather", "arguments": {"city": "Oslo"}}'


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, 1, 2, None]), max_size=25), st.booleans(), st.booleans())
def test_what_was_given_is_a_start_of_the_whole(steps, by_block, tools):
    prose, text = Prose(tools=tools), ""
    for step in steps:
        if isinstance(step, int):
            prose.sources = max(prose.sources, step)
        elif step is None:
            prose.replace(text)
        else:
            prose.append(step)
            text += step
        prose.take(by_block=by_block)
    assert prose.whole(text).startswith(prose.given)


@given(st.lists(st.text("ab", max_size=4)), st.lists(st.text("ab", min_size=1, max_size=4)))
def test_a_stream_is_cut_where_the_whole_is(pieces, sequences):
    cutter = Cutter(sequences)
    streamed = "".join(map(cutter.feed, pieces))
    whole, found = cut("".join(pieces), sequences)
    assert cutter.found == found
    assert streamed == whole if found else whole.startswith(streamed)


def test_only_the_tail_is_held_back():
    prose = Prose(tools=False)
    prose.sources = 1
    prose.append("One [1].\n\nTwo three [7] four five")
    assert (prose.take(by_block=True), prose.take(by_block=False)) == ("One.", "\n\nTwo")


@pytest.mark.parametrize(
    "text",
    [CALL, f"```json\n{CALL}\n```", f"<tool_call>{CALL}</tool_call>", f"```tool_call\n{CALL}"],
)
def test_the_forms_of_a_call(text):
    rest, (call,) = read_calls(text, TOOLS, "t")
    assert (rest, call.name, call.arguments) == ("", "weather", {"city": "Oslo"})


@pytest.mark.parametrize(
    "text",
    [
        call_block("weather", city=5),
        call_block("unknown"),
        call_block("far"),
        call_block("weather", city="Oslo") + "\n" + call_block("weather"),
        '```tool_call\n{"name": "weather", "arguments": {"city": "Os\n```',
        '```tool_call\n{"name": "weather", "arguments": {"city": "a", "x": NaN}}\n```',
    ],
)
def test_malformed_calls(text):
    with pytest.raises(MalformedCall):
        read_calls(text, TOOLS, "t")


def test_other_code_is_no_call():
    text = f'```json\n{{"name": "weather"}}\n```\n````\n{call_block("weather", city="x")}\n````'
    assert read_calls(text, TOOLS, "t") == (text, [])
