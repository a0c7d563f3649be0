"""Each stream in `inputs/` has a site's structure and invented text, and one right result."""

from pathlib import Path

import pytest

from cdpchat.chat.repair.replay import replay
from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site

INPUTS = Path(__file__).parent / "inputs"

# The paragraphs, and the codes of the warnings.
RIGHT = {
    "chatgpt/sandbox-file.sse": (["The table is ready: [File: tides.csv]"], ["FILE_NOT_CAPTURED"]),
    "chatgpt/thinking-only.sse": ([""], ["STREAM_CUT"]),
    "chatgpt/writing-block.sse": (
        [
            "Here is a draft.",
            "Subject: Ladder return",
            "Hello Pat,",
            "Your ladder comes back on Friday.",
            "Say if it should be shorter.",
        ],
        [],
    ),
    "claude/inline-widget.sse": (
        [
            "The chart shows it.",
            "[Not captured: a widget. See the conversation.]",
            "The drier month is plain to see.",
        ],
        ["REPORT_NOT_CAPTURED"],
    ),
    "claude/message-card.sse": (
        [
            "Here is a note that you can send.",
            "**Ladder**",
            "**Friendly**",
            "Subject: Ladder return",
            "Hello Pat, your ladder comes back on Friday.",
            "It keeps the tone light.",
        ],
        [],
    ),
    "claude/paid-overage.sse": (["High tide is at six."], ["PAID_FROM_CREDITS"]),
    "gemini/card-after-text.txt": (
        ["Here is the forecast.", "It is 14 °C and dry in Elmstead."],
        [],
    ),
    "gemini/file-tag.txt": (
        ["Your CSV file is ready", "[File: unnamed]", "It has one row."],
        ["FILE_NOT_CAPTURED"],
    ),
    "gemini/follow-up-tag.txt": (["Soak the kettle in vinegar overnight."], []),
    "gemini/step-tags.txt": (
        [
            "Do it in two steps.",
            "**1. Soak** — One night",
            "Fill the kettle with vinegar.",
            "**2. Rinse**",
            "Boil clean water twice.",
            '[Not captured: image "After rinsing". See <https://gemini.google.com/app/1>]',
        ],
        ["IMAGE_NOT_CAPTURED"],
    ),
    "gemini/webchannel.txt": (["Vinegar lifts kettle scale overnight."], []),
}
STREAMS = sorted(
    path.relative_to(INPUTS).as_posix()
    for path in INPUTS.glob("*/*")
    if path.suffix in (".sse", ".txt")
)


def replayed(name, home):
    return replay(load_site(Home(home, home), name.partition("/")[0]), INPUTS / name)


@pytest.mark.parametrize("name", sorted({*STREAMS, *RIGHT}))
def test_a_stream_gives_its_right_result(name, tmp_path):
    answer = replayed(name, tmp_path)
    codes = [warning.code for warning in answer.warnings]
    assert (answer.text.split("\n\n"), codes) == RIGHT[name]
    assert answer.state == ("truncated" if "STREAM_CUT" in codes else "complete")


def test_a_webchannel_names_its_model_and_chat(tmp_path):
    answer = replayed("gemini/webchannel.txt", tmp_path)
    assert answer.model == "3.5\N{NO-BREAK SPACE}Flash-Lite"
    assert answer.conversation_url == "https://gemini.google.com/app/0a1b"
