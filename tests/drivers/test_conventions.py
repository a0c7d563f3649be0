"""What the drivers share: times, messages, offsets, code fences and gzip."""

import gzip
import time
from functools import reduce

import pytest

from cdpchat_drivers.conventions import (
    Unit,
    fence_after,
    gunzip,
    positions_of,
    quote,
    seconds_until,
)
from cdpchat_drivers.wire import WireError

NOW = 1_800_000_000  # 2027-01-15T08:00:00Z


@pytest.fixture
def clock_in_tokyo():
    """A zone far from UTC, where the platform lets us choose one."""
    tzset = getattr(time, "tzset", lambda: None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: NOW)
        patch.setenv("TZ", "JST-9")
        tzset()
        yield
    tzset()


@pytest.mark.parametrize(
    "end",
    [
        600,
        599.2,
        NOW + 600,
        (NOW + 600) * 1000,
        "2027-01-15T08:10:00Z",
        "2027-01-15T09:10:00+01:00",
        "2027-01-15T08:10:00",
    ],
)
def test_ten_minutes_however_they_are_written(clock_in_tokyo, end):
    assert seconds_until(end) == 600


@pytest.mark.parametrize(
    "end",
    [
        *(0, -5, NOW - 1, (NOW - 1) * 1000, "1970-01-01T00:10:00Z", "0001-01-01"),
        *(NOW * 2, pytest.param(10**400, id="huge"), float("inf"), float("nan")),
        *("soon", "", None, True, [600]),
    ],
)
def test_an_end_that_is_past_far_off_or_unreadable_gives_no_wait(clock_in_tokyo, end):
    assert seconds_until(end) is None


def test_a_quote_is_one_short_line_that_utf_8_can_carry():
    assert quote(" Slow\n\tdown \ud83c") == "Slow down \ufffd"
    assert len(quote("word " * 1000)) == 300


@pytest.mark.parametrize(
    ("unit", "positions"),
    [
        (Unit.CHARACTER, {1: 1, 2: 2, 3: 3}),
        (Unit.UTF_16, {1: 1, 3: 2, 4: 3}),
        (Unit.BYTE, {2: 1, 6: 2, 7: 3}),
    ],
)
def test_an_offset_counts_only_at_the_end_of_a_character(unit, positions):
    assert positions_of(range(9, -2, -1), "é🍵.", unit) == positions


@pytest.mark.parametrize(
    ("markdown", "fence"),
    [
        ("```py\nx", "```"),
        ("> 1. - ~~~~ a`b", "~~~~"),
        ("```a``` is a span", ""),
        ("Type ```", ""),
        ("- ```\n  x\n  ````  \r", ""),
        ("````\n```\n~~~~\n```` x\n- ````", "````"),
    ],
)
def test_which_fence_is_open(markdown, fence):
    assert reduce(lambda open, line: fence_after(line, open), markdown.split("\n"), "") == fence


def test_gzip_is_unpacked_up_to_a_limit():
    packed = gzip.compress(bytes(100))
    assert gunzip(packed, 100) == bytes(100)
    with pytest.raises(WireError, match="longer than 99"):
        gunzip(packed, 99, partial=True)


def test_gzip_that_is_cut_short_is_read_only_if_asked():
    cut = gzip.compress(b"tea")[:-4]
    assert gunzip(cut, 100, partial=True) == b"tea"
    with pytest.raises(WireError, match="cut short"):
        gunzip(cut, 100)
