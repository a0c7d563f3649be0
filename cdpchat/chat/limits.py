"""Telling a usage limit by the words of a notice, and when it ends.

Words are a last resort, used only on a dialog or an error that has already stopped the turn.
"""

import re
from datetime import datetime, timedelta

_LIMIT = re.compile(
    r"(?:usage|rate|message|daily|weekly|hour|plan|free|pro)\w*\W+(?:\w+\W+)?limit\b"
    r"|limit\W+(?:\w+\W+){0,2}(?:reached|exceeded|resets?)"
    r"|(?:reached|hit|exceeded|used up)\W+(?:[\w.-]+\W+){0,6}(?:limit|cap\b)"
    r"|too many (?:requests|messages)|too frequent|out of (?:\w+ ){0,2}(?:messages|searches)"
    r"|usage (?:ran out|returns|cap)|\bquota\b|\bl[ií]mite\b|limit erreicht|лимит"
    r"|上限|制限|限额|频繁|한도|الحد|\bحد\b",
    re.IGNORECASE,
)
_NEAR_LIMIT = re.compile(r"\b\d\d? ?%")
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?")
_CLOCK = re.compile(r"\b(\d{1,2})(?:[:h](\d\d))?(?:\s?([ap])\.?m\b)|\b(\d{1,2})[:h](\d\d)", re.I)
_SPAN = re.compile(
    r"(\d{1,4})\s*(sec|seg|秒|min|分|hours?\b|horas?\b|hrs?\b|時間|小时|days?\b|dias?\b)"
)
_SECONDS = {"s": 1, "秒": 1, "m": 60, "分": 60, "h": 3600, "時": 3600, "小": 3600, "d": 86400}


def speaks_of_limit(notice: str) -> bool:
    return _LIMIT.search(notice) is not None and not _NEAR_LIMIT.search(notice)


def seconds_to_reset(notice: str, now: datetime) -> float | None:
    """`now` is local time, as the page shows it."""
    try:
        if instant := _INSTANT.search(notice):
            left = datetime.fromisoformat(instant[0]).timestamp() - now.timestamp()
            return max(0, round(left))
        if clock := _CLOCK.search(notice):
            hour, minute = int(clock[1] or clock[4]), int(clock[2] or clock[5] or 0)
            hour = hour % 12 + 12 * (clock[3].lower() == "p") if clock[3] else hour
            then = now.replace(hour=hour, minute=minute, second=0)
            return round(((then - now) % timedelta(days=1)).total_seconds())
    except ValueError:
        return None
    return sum(int(n) * _SECONDS[unit[0]] for n, unit in _SPAN.findall(notice.lower())) or None
