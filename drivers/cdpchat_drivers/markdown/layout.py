"""An outline's blocks, put together as Markdown."""

import re

from bs4.element import Tag

from cdpchat_drivers.markdown import dom

_RULES = {"left": ":---", "center": ":---:", "right": "---:"}
_WIDEST_SPAN = 64
# Markdown lets only these follow a paragraph with no blank line between.
_INTERRUPTS_PARAGRAPH = re.compile(r"```|(?:[-*]|1[.)]) \S")


def lay_out(container: Tag) -> str:
    return "\n\n".join(filter(None, map(_block, dom.children(container))))


def _block(node: Tag) -> str:
    return _markdown(node) if node.contents else ""


def _markdown(node: Tag) -> str:
    if node.name in ("text", "fence"):
        return str(node.contents[0]).strip("\n")
    if node.name in ("ul", "ol"):
        return _list(node)
    if node.name == "table":
        return _table(node)
    inside = "\n\n".join(map(_markdown, dom.children(node)))
    return _heading(int(node.name[1]), inside) if node.name in dom.HEADINGS else _quote(inside)


def _heading(level: int, text: str) -> str:
    return "#" * level + " " + re.sub(r"[ \t\r\n]+", " ", text.strip())


def _quote(text: str) -> str:
    text = text.strip(" \t\r\n")
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n")) if text else ""


def _list(node: Tag) -> str:
    # Two lists in a row stay two only if their markers differ.
    previous = node.previous_sibling
    if isinstance(previous, Tag) and previous.name == node.name and "other" not in previous.attrs:
        node["other"] = "other"
    bullet, dot = ("*", ")") if "other" in node.attrs else ("-", ".")

    items: list[tuple[str, list[Tag]]] = []
    number = dom.number(node, "start", 1) - 1
    for child in dom.children(node):
        if child.name == "li" or not items:
            number = dom.number(child, "value", number + 1)
            items.append((f"{number}{dot}" if node.name == "ol" else bullet, []))
        # What stands between items, as a nested list often does, belongs to the one before.
        items[-1][1].append(child)
    written = [_item(marker, parts) for marker, parts in items]
    loose = any(is_loose for _, is_loose in written)
    return ("\n\n" if loose else "\n").join(text for text, _ in written)


def _item(marker: str, parts: list[Tag]) -> tuple[str, bool]:
    """The item, and whether it needed blank lines between its blocks."""
    blocks = [b for part in parts for b in (dom.children(part) if part.name == "li" else [part])]
    written: list[str] = []
    previous, loose = "", False
    for block in blocks:
        if markdown := _block(block):
            tight = previous == "fence" or (
                previous == "text"
                and block.name != "text"
                and _INTERRUPTS_PARAGRAPH.match(markdown)
            )
            if previous:
                written.append("\n" if tight else "\n\n")
                loose |= not tight
            written.append(markdown)
            previous = block.name
    body = re.sub(r"\n(?=[^\n])", "\n" + " " * (len(marker) + 1), "".join(written))
    return " ".join(filter(None, (marker, dom.attribute(parts[0], "task"), body))), loose


def _table(node: Tag) -> str:
    rows = [row for row in dom.children(node) if row.name == "tr" and row.contents]
    caption = [_block(child) for child in dom.children(node) if child.name != "tr"]
    grid = _grid(rows)
    if width := max(map(len, grid), default=0):
        cells = [[_cell(cell) for cell in row] for row in grid]
        headed = "head" in rows[0].attrs or all(c.name == "th" for c in dom.children(rows[0]))
        header = cells.pop(0) if headed else []
        aligned = [dom.attribute(cell, "align") if cell else "" for cell in grid[0]]
        rule = [_RULES.get(side, "---") for side in aligned] + ["---"] * (width - len(aligned))
        lines = (row + [""] * (width - len(row)) for row in (header, rule, *cells))
        caption.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(filter(None, caption))


def _cell(cell: Tag | None) -> str:
    if cell is None:
        return ""
    text = lay_out(cell) if cell.name in ("td", "th") else _block(cell)
    return re.sub(r"\n+", "<br>", text).replace("|", r"\|")


def _grid(rows: list[Tag]) -> list[list[Tag | None]]:
    """Each cell in its column. The other places that it spans stay empty."""
    grid: list[list[Tag | None]] = []
    taken_until: dict[int, int] = {}
    for index, row in enumerate(rows):
        line: list[Tag | None] = []
        for cell in dom.children(row):
            while taken_until.get(len(line), 0) > index:
                line.append(None)
            for offset in range(min(max(dom.number(cell, "colspan", 1), 1), _WIDEST_SPAN)):
                taken_until[len(line)] = index + dom.number(cell, "rowspan", 1)
                line.append(None if offset else cell)
        grid.append(line)
    return grid
