"""A learned description knows no error of the site's, so it goes by the usual words."""

import json

import pytest

from cdpchat_drivers.described.decoder import DescribedAnswer
from cdpchat_drivers.described.records import read_record
from cdpchat_drivers.events import Finished
from cdpchat_drivers.site import WireHooks

WIRE = WireHooks(framing="websocket", text="piece", whole_text="all", end="done")
ERROR = {"error": {"message": "The model failed"}}


@pytest.mark.parametrize(
    ("records", "is_cut"),
    [
        ([{"all": "So far", "done": True}], False),
        ([ERROR, {"done": True}], True),
        ([ERROR, {"all": "So far\n", "done": True}], True),
        ([{"all": "So far", "done": True, **ERROR}], True),
        ([ERROR, {"piece": " and on"}, {"done": True}], False),
        ([ERROR, {"all": "So far and on", "done": True}], False),
    ],
)
def test_an_error_counts_unless_more_text_follows(records, is_cut):
    answer = DescribedAnswer(WIRE)
    for record in [{"piece": "So far"}, *records]:
        events = answer.take(read_record(json.dumps(record)))
    assert events[-1] == Finished(truncated=is_cut)
