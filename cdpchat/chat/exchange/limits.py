"""Telling a usage limit by the words of a notice, and when it ends.

Words are a last resort. They are read only in a dialog, a notice or an error, and never fail a
turn whose answer is known to be whole.
"""

import re
from datetime import datetime, timedelta

from cdpchat.browser.page import PageState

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

# The rest are matched against lower case.
_UNITS = {
    r"s(?:ec(?:ond)?s?|egundos?|econdes?|ekunden?)?|秒": 1,
    r"m(?:in(?:s|utes?|utos?|uten)?)?|分[钟鐘]?": 60,
    r"h(?:rs?|ours?|oras?|eures?)?|stunden?|時間|小[时時]": 3600,
    r"d(?:ays?|[ií]as?)?|jours?|tag(?:en?)?|天": 86400,
}
_AMOUNT = rf"(\d{{1,5}}(?:[.,]\d\d?)?)[\s-]?({'|'.join(_UNITS)})(?![a-z])"
_TIME = re.compile(
    r"(?<![\d.,:])(?:"
    r"(?P<clock>(?P<hour>\d\d?)(?:(?P<mark>[:h.])(?P<minute>\d\d))?\s?(?P<half>[ap])\.?m\b"
    r"|(?P<hour24>\d\d?)(?P<mark24>[:h])(?P<minute24>\d\d)(?![\dm:]))"
    rf"|(?:{_AMOUNT}(?:,? ?(?:and |e |y |et |und )?(?=\d))?)+)"
)
# What makes a length of time a wait, and not the period of a quota, as in "40 messages in 3 hours".
_WAIT_BEFORE = re.compile(r"\b(?:in|after|wait(?: for)?|em|en|dans|dentro de|daqui a) (?:\D+ )?$")
_PERIOD_BEFORE = re.compile(r"\b(?:(?:messages|requests|searches) in|last|past|every|per) $")
_WAIT_AFTER = re.compile(r" ?[後后]")
# With another day or a time zone beside it, a time of day is not the next one on our clock.
_ANOTHER_CLOCK = re.compile(
    r"\b(?:tomorrow|amanhã|mañana|demain|morgen|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|mon|tue|wed|thu|fri|sat|sun|utc|gmt|[ecmp][sd]?t|ces?t)\b|明[日天]|\d月|\d/\d|\d-\d"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|\b\d\d? de [a-z]"
    r"|\d\.? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)


def speaks_of_limit(notice: str) -> bool:
    return _LIMIT.search(notice) is not None and not _NEAR_LIMIT.search(notice)


def limit_shown(page: PageState) -> str | None:
    """The words of a usage limit that the page shows, if it shows one."""
    if page.wall and page.wall.kind == "limit":
        return page.wall.notice
    # While an answer is still coming, such words are about the next turn.
    notices = () if page.busy else (page.cover, page.notice)
    return next(filter(speaks_of_limit, notices), None)


def only_repeats(answer: str, notice: str) -> bool:
    """Whether an answer says nothing that the notice does not."""
    said, noticed = ("".join(filter(str.isalnum, text)) for text in (answer[:1000], notice))
    return said in noticed


def seconds_to_reset(notice: str, now: datetime) -> float | None:
    """How long until the limit ends, or None unless the notice says so beyond doubt.

    `now` is local time, as the page shows it.
    """
    try:
        if instants := set(_INSTANT.findall(notice)):  # From a <time>, which outranks the words.
            (instant,) = instants
            return max(0, round(datetime.fromisoformat(instant).timestamp() - now.timestamp()))
        (time,) = _TIME.finditer(notice.lower())
        return _wait(time) if _is_wait(time) else _until(time, now)
    except ValueError:  # No time, several, or an impossible one.
        return None


def _is_wait(time: re.Match[str]) -> bool:
    before = " ".join(time.string[: time.start()].split()[-2:]) + " "
    said = _WAIT_BEFORE.search(before) or _WAIT_AFTER.match(time.string, time.end())
    return bool(said) and not _PERIOD_BEFORE.search(before)


def _wait(time: re.Match[str]) -> float | None:
    if time["clock"]:  # "In 2h30" is plain, but "in 2:30" may mean hours or minutes.
        in_hours = time["mark24"] == "h"
        return int(time["hour24"]) * 3600 + int(time["minute24"]) * 60 if in_hours else None
    return sum(
        float(number.replace(",", ".")) * seconds
        for number, unit in re.findall(_AMOUNT, time[0])
        for pattern, seconds in _UNITS.items()
        if re.fullmatch(pattern, unit)
    )


def _until(time: re.Match[str], now: datetime) -> float | None:
    if not time["clock"] or _ANOTHER_CLOCK.search(time.string):
        return None
    hour, minute = int(time["hour"] or time["hour24"]), int(time["minute"] or time["minute24"] or 0)
    hour = hour % 12 + 12 * (time["half"] == "p") if time["half"] else hour
    then = now.replace(hour=hour, minute=minute, second=0)
    return round(((then - now) % timedelta(days=1)).total_seconds())
