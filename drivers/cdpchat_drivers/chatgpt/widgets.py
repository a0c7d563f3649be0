"""The text forms of widgets: a formula as TeX, and a chart as the table of its data."""

import re

from cdpchat_drivers.chatgpt.patches import text
from cdpchat_drivers.data_markdown import MAX_COLUMNS, table, words_of
from cdpchat_drivers.loose_json import array, at, well_formed


def text_form(name: str, content: object) -> str:
    """Markdown that says all that the widget does, or nothing if it has no such form."""
    if "math" in name.lower() and text(content).strip():
        return f"$${text(content).strip()}$$"
    if "chart" not in name.lower() or not (data := _table(content)):
        return ""
    about = at(content, "meta") or content
    captions = (text(about, key) for key in ("title", "description", "footer"))
    return "\n\n".join([*filter(None, captions), data])


def described(name: str) -> str:
    """What to call a widget in a note, given the site's name for it."""
    words = words_of(name).split()
    kind = " ".join(word for word in words if not re.fullmatch(r"widget|genui|v\d+", word))
    return f"a widget ({kind})" if re.fullmatch(r"[a-z\d ]{2,40}", kind) else "a widget"


def _table(chart: object) -> str:
    rows = array(chart, "data")
    if not all(isinstance(row, dict) for row in rows):
        return ""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    if not 0 < len(keys) <= MAX_COLUMNS:
        return ""
    headings = {text(series, "dataKey"): _heading(series) for series in array(chart, "series")}
    names = [headings.get(key) or key for key in keys]
    return well_formed(table(names, [[row.get(key) for key in keys] for row in rows]))


def _heading(series: object) -> str:
    label = text(series, "label") or text(series, "dataKey")
    unit = (text(series, "valuePrefix") + text(series, "valueSuffix")).strip()
    return f"{label} ({unit})" if unit else label
