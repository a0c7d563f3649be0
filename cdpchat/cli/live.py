"""The end of a growing answer, redrawn in place. It is erased when the turn ends."""

import trio
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.text import Text

from cdpchat.chat.turn import Turn
from cdpchat.cli.markdown import render
from cdpchat.cli.output import harmless
from cdpchat_drivers.events import Status, TextDelta, TextReplace

FRAME_S = 0.04


async def show_live(turn: Turn) -> None:
    console = Console()
    text = phase = ""
    with Live(console=console, auto_refresh=False, transient=True) as live:
        async for event in turn:
            match event:
                case TextDelta():
                    text += event.text
                case TextReplace():
                    text = event.text
                case Status():
                    phase = event.phase
                case _:
                    continue
            footer = Text(f"{turn.provider}: {harmless(phase)}… (Ctrl-C stops)", style="dim")
            live.update(Group(_last_screenful(console, text), footer), refresh=True)
            await trio.sleep(FRAME_S)  # What comes meanwhile arrives as one event.


def _last_screenful(console: Console, text: str) -> RenderableType:
    rows = max(1, console.height - 2)
    before, tail = (lines := text.split("\n"))[: -2 * rows], lines[-2 * rows :]
    fences = [line for line in before if line.lstrip().startswith("```")]
    if len(fences) % 2:
        tail.insert(0, fences[-1])
    markdown = render(harmless("\n".join(line[-rows * console.width :] for line in tail)))
    return SegmentLines(console.render_lines(markdown, pad=False)[-rows:], new_lines=True)
