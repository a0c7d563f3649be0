"""What the page's scripts report, as Python takes it."""

from types import SimpleNamespace

import pytest
from cattrs.errors import ForbiddenExtraKeysError

from cdpchat.browser.page import Page


def take(**state):
    page = Page(None, SimpleNamespace(tapped=None))
    page.take_report({"serial": 1, "state": state})
    return page.state


def test_a_report_becomes_the_state():
    state = take(busy=True, upload={"chips": 2}, wall={"kind": "limit", "notice": "Later"})
    assert (state.busy, state.upload.chips, state.wall.kind) == (True, 2, "limit")


@pytest.mark.parametrize("state", [{"bussy": True}, {"upload": {"chip": 2}}])
def test_an_unknown_key_is_an_error_and_does_not_read_as_still_loading(state):
    with pytest.raises(ForbiddenExtraKeysError):
        take(**state)
