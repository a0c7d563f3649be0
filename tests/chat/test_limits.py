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
        ("Limit reached. Try again in 12 minutes.", 720),
        ("Limit reached. Resets in 2h30.", 9000),
        ("Limit reached. Resets in 2h 30m.", 9000),
        ("Limit reached. Resets in 2h30m.", 9000),
        ("Limit reached. Resets in about 1.5 hours.", 5400),
        ("Rate limit exceeded. Please wait 1 hour and 20 seconds.", 3620),
        ("Você atingiu o limite. Tente novamente em 2 horas e 5 minutos.", 7500),
        ("已达上限，请 30 分钟后再试", 1800),
        ("Limit reached. It resets at 3 PM. (2026-01-07T12:00:00Z)", 48 * 3600),
        # Several times, of which only one is the end.
        ("Limit reached: 40 messages per 3 hours. Try again in 12 minutes.", 720),
        ("5-hour limit reached ∙ resets 7pm", 7 * 3600),
        ("Limit reached at 11:40. It resets at 14:00.", 2 * 3600),
        ("Limit reached. Try again after 4:15 PM, or upgrade.", 4 * 3600 + 900),
        ("Limit reached. Images return in 2 hours; try again in 5 minutes, or wait 1 day.", None),
        # Times that are no end at all.
        ("Limit reached at 11:45 AM. Try later.", None),
        ("Limit reached. 00:45 remaining", None),
        ("You have reached the limit of 10 images in 24 hours", None),
        ("You've reached your limit of 40 messages per 3 hours.", None),
        ("Too many requests in 1 hour. Try again later.", None),
        ("You have hit your 5 hour limit.", None),
        # Hours or minutes, another day, another clock.
        ("Limit reached. Resets in 2:30.", None),
        ("Weekly limit reached. It resets on Friday at 3:00 PM.", None),
        ("Weekly limit reached. It resets Jan 9, 3:00 PM.", None),
        ("Limit reached. It resets tomorrow at 3 PM.", None),
        ("Limit reached. It resets at 3 PM UTC.", None),
        ("Limit reached. It resets at 3 PM Pacific Time.", None),
        ("Limit reached. It resets at 15:30 JST.", None),
        ("Limit reached. It resets at 3 PM, Friday.", None),
        ("Limit reached. It resets at 3:30.", None),
        ("Limit erreicht. Wieder am Montag um 15:30.", None),
        ("Você atingiu o limite. Volte às 14h.", None),
        ("利用上限に達しました。午後3:30にリセット", None),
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
