"""The ends of growing answers, side by side, redrawn in place and erased when they end."""

from collections.abc import Mapping

import trio
from attrs import define
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.style import Style
from rich.table import Table
from rich.text import Text

from cdpchat._background import open_background_nursery
from cdpchat._signal import Signal
from cdpchat.chat.service import TurnTask
from cdpchat.cli.escapes import harmless
from cdpchat.cli.markdown import render
from cdpchat.errors import ChatError
from cdpchat_drivers.conventions import fence_after
from cdpchat_drivers.events import ReasoningDelta, ReasoningReplace, Status, TextDelta, TextReplace

FRAME_S = 0.04
GUTTER = 3


@define
class _Column:
    name: str
    text: str = ""
    reasoning: str = ""
    phase: str = ""
    ended: bool = False


async def show_live(turns: Mapping[str, TurnTask], *, reasoning: bool = False) -> None:
    """With `reasoning`, that is shown, dim, until the answer begins."""
    console, changed = Console(), Signal()
    columns = [_Column(name) for name in turns]
    async with open_background_nursery() as nursery:
        for column, turn in zip(columns, turns.values(), strict=True):
            nursery.start_soon(_follow, turn, column, changed, reasoning)
        with Live(console=console, auto_refresh=False, transient=True) as live:
            while not all(column.ended for column in columns):
                live.update(_frame(console, columns), refresh=True)
                await changed.wait()
                await trio.sleep(FRAME_S)  # What comes meanwhile is drawn in one frame.


async def _follow(turn: TurnTask, column: _Column, changed: Signal, reasoning: bool) -> None:
    try:
        async for event in turn.events():
            match event:
                case TextDelta():
                    column.text += event.text
                case TextReplace():
                    column.text = event.text
                case ReasoningDelta() if reasoning:
                    column.reasoning += event.text
                case ReasoningReplace() if reasoning:
                    column.reasoning = event.text
                case Status():
                    column.phase = f"{event.phase}… (Ctrl-C stops)"
            changed.notify()
        column.phase = turn.answer.state
    except ChatError as error:
        column.phase = error.code
    column.ended = True
    changed.notify()


def _frame(console: Console, columns: list[_Column]) -> RenderableType:
    width = max(1, (console.width - GUTTER * (len(columns) - 1)) // len(columns))
    grid = Table.grid(padding=(0, GUTTER))
    for _ in columns:
        grid.add_column(width=width)
    grid.add_row(*(_cell(console, column, width) for column in columns))
    return grid


def _cell(console: Console, column: _Column, width: int) -> RenderableType:
    rows = max(1, console.height - 2)
    lines = (column.text or column.reasoning).split("\n")
    before, tail = lines[: -2 * rows], lines[-2 * rows :]
    fence = opening = ""
    for line in before:
        opening = opening if fence else line
        fence = fence_after(line, fence)
    if fence:
        tail.insert(0, opening)
    markdown = render(harmless("\n".join(line[-rows * width :] for line in tail)))
    style = None if column.text else Style(dim=True)
    options = console.options.update_width(width)
    drawn = console.render_lines(markdown, options, style=style, pad=False)
    heading = Text(harmless(f"{column.name}: {column.phase}"), style="dim", no_wrap=True)
    return Group(heading, SegmentLines(drawn[-rows:], new_lines=True))
