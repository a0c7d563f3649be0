"""Telling a usage limit by the words of a notice, and when it ends.

Words are a last resort. They are read only in a dialog, a notice or an error, and never fail a
turn whose answer is known to be whole.
"""

import re
from datetime import datetime, timedelta

from cdpchat.browser.page import PageState

# These stay as text, since compiling them is slow and most turns meet no notice.
_LIMIT = (
    r"(?i)(?:usage|rate|message|daily|weekly|hour|plan|free|pro)\w*\W+(?:\w+\W+)?limit\b"
    r"|limit\W+(?:\w+\W+){0,2}(?:reached|exceeded|resets?|is gone)"
    r"|(?:reached|hit|exceeded|used up)\W+(?:[\w.-]+\W+){0,6}(?:limit|cap\b)"
    r"|too many (?:requests|messages)|too frequent|out of (?:\w+ ){0,2}(?:messages|searches)"
    r"|usage (?:ran out|returns|cap)|\bquota\b|\bl[ií]mite\b|limit erreicht|лимит"
    r"|上限|制限|限额|频繁|한도|الحد|\bحد\b"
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
_SPAN = rf"(?P<span>(?:{_AMOUNT}(?:,? ?(?:and |e |y |et |und )?(?=\d))?)+)"
_CLOCK = r"(?P<hour>\d\d?)(?:(?P<mark>[:h.])(?P<minute>\d\d))?(?: ?(?P<half>[ap])\.?m\b| uhr)?"
# A notice may also name a quota's period, or when the limit was reached. So a time counts only
# next to words for the limit's end, and with nothing between them but a few small ones.
_ENDS = (
    r"again|retry|resets?|until|returns|back|available|wait|renews|refreshes"
    r"|novamente|volte|redefinido|até|aguarde|de nuevo|vuelve|restablece|hasta"
    r"|réessayez|réinitialisée?|jusqu'à|wieder|erneut|リセット(?:時刻)?|التعيين"
)
_WITHIN = r"in|after|for|about|em|en|dans"
_AT = r"at|às|as|a las|à|um|ab|في"
_BEFORE = rf"(?:{_ENDS}):? ?(?P<between>(?:(?:{_WITHIN}|{_AT}) ){{0,2}})"
_AFTER = r" ?(?:[後后]|に(?:再開|リセット)|まで|before (?:the )?limit)"
_STOP = r"(?: ?(?:$|[.;!∙·|。](?!\d))|,? or )"  # Or a day or a time zone may follow.
_ENDINGS = (
    rf"{_BEFORE}(?:{_SPAN}(?!\d)|{_CLOCK}{_STOP})",
    rf"(?<![\d.,:日前後])(?<!日 )(?P<between>)(?:{_SPAN}|{_CLOCK}){_AFTER}",
)


def speaks_of_limit(notice: str) -> bool:
    return bool(notice and re.search(_LIMIT, notice)) and not _NEAR_LIMIT.search(notice)


def limit_shown(page: PageState) -> str | None:
    """The words of a usage limit that the page shows, if it shows one."""
    if page.wall and page.wall.kind == "limit":
        return page.wall.notice
    # While an answer is still coming, such words are about the next turn.
    notices: tuple[str, ...] = () if page.busy else (page.cover, page.notice)
    # In an answer's place they may be a status line on the prompt's topic, unless they name a time.
    if (words := page.stand_in and page.stand_in.words) and seconds_to_reset(words, datetime.now()):
        notices += (words,)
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
        (time,) = (time for pattern in _ENDINGS for time in re.finditer(pattern, notice.lower()))
        if time["span"]:  # "At 14h" only looks like one.
            return None if re.match(rf"(?:{_AT}) ", time["between"]) else _seconds_in(time["span"])
        return _seconds_to(time, now)
    except ValueError:  # No time, several, or an impossible one.
        return None


def _seconds_in(span: str) -> float:
    return sum(
        float(number.replace(",", ".")) * seconds
        for number, unit in re.findall(_AMOUNT, span)
        for pattern, seconds in _UNITS.items()
        if re.fullmatch(pattern, unit)
    )


def _seconds_to(clock: re.Match[str], now: datetime) -> float | None:
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    if re.match(rf"(?:{_WITHIN}) ", clock["between"]) and not clock["half"]:
        # "In 2h30" is plain, but "in 2:30" may mean hours or minutes.
        return hour * 3600 + minute * 60 if clock["mark"] == "h" else None
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    elif not (clock["minute"] and (hour > 12 or clock["hour"][0] == "0" or clock["mark"] == "h")):
        return None  # It may be in the morning or in the afternoon.
    then = now.replace(hour=hour, minute=minute, second=0)
    return round(((then - now) % timedelta(days=1)).total_seconds())
