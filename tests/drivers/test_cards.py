"""The general rules for what is not prose: cards, tools and markers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdpchat_drivers.cards import card_of, is_work
from cdpchat_drivers.events import TextDelta, TextReplace
from cdpchat_drivers.live_text import LiveText
from cdpchat_drivers.omissions import left_out, without_notes
from cdpchat_drivers.unmarked_text import UnmarkedText, links, tags
from tests.drivers.decoding import Seen


@pytest.mark.parametrize(
    ("data", "markdown"),
    [
        (
            {
                "questions": [
                    {"question": "Which day?", "type": "single", "options": ["Mon", "Tue"]}
                ]
            },
            "**Which day?**\n\n- Mon\n- Tue",
        ),
        (
            {"steps": [{"title": "Fill", "description": "Half way."}, {"title": "Boil"}]},
            "1. **Fill**\n\n   Half way.\n\n2. **Boil**",
        ),
        (
            {
                "title": "Tea",
                "ingredients": [
                    {"id": "a", "name": "water", "amount": 250.0, "unit": "ml"},
                    {"id": "b", "name": "bag | loose", "amount": 1},
                ],
                "steps": [{"id": "s", "content": "Boil the {a}."}, {"content": "Wait."}],
            },
            "**Tea**\n\nIngredients:\n\n| Name | Amount | Unit |\n| --- | --- | --- |\n"
            "| water | 250 | ml |\n| bag \\| loose | 1 |  |\n\n"
            "Steps:\n\n1. Boil the water.\n2. Wait.",
        ),
        (
            {"x_axis": {"data": ["May", "June"]}, "series": [{"name": "Rain", "values": [41, 0]}]},
            "X axis:\n\n- May\n- June\n\nSeries:\n\n**Rain**\n\nValues: 41, 0",
        ),
        (
            {"options": [{"id": "a", "text": "Six"}, {"text": "Ten"}], "correct_option_id": "a"},
            "Options:\n\n- Six\n- Ten\n\nCorrect option: Six",
        ),
        ({"mermaid": "graph TD\n  A{x} --> B"}, "```mermaid\ngraph TD\n  A{x} --> B\n```"),
        ({"variants": '[{"body": "Dear Pat,\\n\\nYes."}]'}, "Dear Pat,\n\nYes."),
        (
            {"columns": ["ID", "Type", "File"], "rows": [{"Type": "png", "ID": 7, "File": "a"}]},
            "| ID | Type | File |\n| --- | --- | --- |\n| 7 | png | a |",
        ),
        (
            {"text": "Brew it.", "type": "Green tea", "kind": "how_to"},
            "Brew it.\n\nType: Green tea",
        ),
        (
            [{"of": [{"id": "a", "text": text}], "right_id": "a"} for text in ("Six", "Ten")],
            "- Of:\n\n  Six\n\n  Right: Six\n\n- Of:\n\n  Ten\n\n  Right: Ten",
        ),
        ({"body": "<p>Dear Pat</p>"}, "<p>Dear Pat</p>"),
        ({"poem": "The sea\nis grey"}, "Poem:\n\nThe sea\nis grey"),
    ],
)
def test_data_with_a_text_form_is_markdown_and_no_warning(data, markdown):
    card = card_of("novel_v3", data)
    assert (card.markdown, card.events) == (markdown, ())


@pytest.mark.parametrize(
    ("kind", "data", "text", "code"),
    [
        ("ticker", {"symbol": "TEA"}, "", "REPORT_NOT_CAPTURED"),
        ("ticker", None, "", "REPORT_NOT_CAPTURED"),
        ("novel", {"content": "https://a.test/x"}, "", "REPORT_NOT_CAPTURED"),
        ("novel", {"content": "<div>Hi</div>"}, "", "REPORT_NOT_CAPTURED"),
        (
            "novel",
            {"text": "Look.", "video_url": "https://a.test/"},
            "Look.",
            "REPORT_NOT_CAPTURED",
        ),
        ("makeImage", {"prompt": "a red bicycle " * 20}, "", "IMAGE_NOT_CAPTURED"),
    ],
)
def test_what_the_data_does_not_hold_is_named(kind, data, text, code):
    card = card_of(kind, data)
    assert without_notes(card.markdown).strip() == text != card.markdown
    assert [event.code for event in card.events] == [code]


def test_work_is_told_from_content_by_its_name():
    work = ["web_search", "web_fetch", "bash_tool", "repl", "view", "str_replace", "recent_chats"]
    work += ["memory_user_edits", "visualize:read_me", "Jira:getIssue", "user_time_v0"]
    work += ["read_widget_context", "view_image", "TaskCreate", "suggest_research"]
    shown = ["weather_fetch", "image_search", "places_list_display_v0", "memory_game_v1", "novel"]
    shown += ["task_checklist"]
    assert [name for name in work + shown if is_work(name)] == work


names = st.sampled_from(["id", "a_id", "text", "title", "columns", "rows", "cells", "chunks", ""])
leaves = st.none() | st.booleans() | st.floats() | st.sampled_from(["", "a", "{a}", "\ud800", "[{"])


@given(st.recursive(leaves, lambda v: st.lists(v) | st.dictionaries(names, v), max_leaves=20))
def test_any_data_gives_text_or_a_note(data):
    assert card_of("novel", data).markdown.encode()


def streamed(text, size):
    markup = tags(frozenset({"web"})), links("site", lambda link: link["label"])
    live = UnmarkedText(LiveText(TextDelta, TextReplace), *markup)
    chunks, events, states = [], [], []
    for start in range(0, len(text), size):
        chunks.append(text[start : start + size])
        events += live.update([chunks])
        states.append(Seen(events).text)
    return Seen(events + live.settle([chunks])), states


@pytest.mark.parametrize("size", [1, 3, 100])
def test_a_marker_never_shows(size):
    seen, states = streamed("Rain[web:1] in [May](site://a/b). [chart:2] Dry.", size)
    assert seen.text == f"Rain in May.\n\n{left_out('a chart')}\n\nDry."
    assert seen.events[-1].code == "REPORT_NOT_CAPTURED"
    assert not [state for state in states if "web" in state or "site" in state or ":2" in state]


@pytest.mark.parametrize("size", [1, 100])
def test_what_a_marker_is_depends_on_its_kind_and_its_place(size):
    seen, _ = streamed("A[execute_python:3][code_file:1].\n[globe:1]\n| [chart:1] |", size)
    assert seen.text == f"A.\n\n{left_out('a card (globe)')}\n\n| {left_out('a chart')} |"


@pytest.mark.parametrize("size", [1, 100])
def test_the_same_characters_in_code_stay(size):
    text = "`[web:1]` rows[start:2] \\(a [low:1]\\)\n```\n[chart:2]\n```\n[see](sitemap) [end"
    text = f"[main:12] is at [localhost:80], as $$[step:1]$$ says. {text}"
    seen, _ = streamed(text, size)
    assert (seen.text, seen.all(TextDelta)) == (text, seen.events)
