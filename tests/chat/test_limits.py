from datetime import UTC, datetime

import pytest

from cdpchat.chat.exchange.limits import seconds_to_reset, speaks_of_limit

NOON = datetime(2026, 1, 5, 12, 0, tzinfo=UTC)


@pytest.mark.parametrize(
    ("notice", "seconds"),
    [
        ("You've reached your GPT-6 limit. It resets at 3:00 PM.", 3 * 3600),
        ("Paused: Your free usage returns at 11 a.m.", 23 * 3600),
        ("Too many requests. Try again in 1 hour 5 minutes.", 3900),
        ("Você atingiu o limite de uso. Volte às 14h30.", 9000),
        ("利用上限に達しました。15:00 に再開します", 3 * 3600),
        ("لقد وصلت إلى الحد الأقصى (2026-01-05T12:10:00Z)", 600),
        ("Usage limit reached", None),
        ("Usage limit reached at 99:99", None),
    ],
)
def test_a_limit_and_its_end(notice, seconds):
    assert speaks_of_limit(notice)
    assert seconds_to_reset(notice, NOON) == seconds


@pytest.mark.parametrize(
    "notice",
    [
        "90% of your 5-hour limit used",
        "We use cookies. Limit the use of my personal information.",
        "Upgrade to Pro for unlimited uploads",
        "Upgrade to Pro for higher usage limits",
        "Something went wrong",
    ],
)
def test_what_is_no_limit(notice):
    assert not speaks_of_limit(notice)
