"""Claude, Perplexity, DeepSeek and OpenAI's format return what they show, or say what they lack."""

import json
import struct

import pytest

from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.events import FileMade, Finished, Notice, Source
from cdpchat_drivers.omissions import left_out, without_notes
from tests.drivers import test_claude as claude
from tests.drivers import test_deepseek as deepseek
from tests.drivers import test_openai_sse as openai
from tests.drivers import test_perplexity as perplexity
from tests.drivers.decoding import decode, sse

REPORT, IMAGE = "REPORT_NOT_CAPTURED", "IMAGE_NOT_CAPTURED"
OUTPUTS = "/mnt/user-data/outputs"


def outcome(seen):
    """The paragraphs, and the codes of the warnings with the names of the files."""
    assert seen.verdict == Finished()
    told = [getattr(event, "code", None) or event.name for event in seen.all(Notice | FileMade)]
    return seen.text.split("\n\n"), told


def between(paragraphs, told=()):
    return ["Before.", *paragraphs, "After."], list(told)


def call(name, marks=(), **arguments):
    return {"type": "tool_use", "id": name, "name": name, "input": arguments, **dict(marks)}


def legacy(*blocks):
    blocks = [{"type": "text", "text": "Before."}, *blocks, {"type": "text", "text": "After."}]
    events = []
    for index, block in enumerate(blocks):
        fields = {key: value for key, value in block.items() if key not in ("type", "input")}
        events.append(claude.start(index, block["type"], **fields))
        written = json.dumps(block["input"]) if "input" in block else ""
        for piece in (written[:7], written[7:]):
            events.append(claude.delta(index, "input_json_delta", partial_json=piece))
    return claude.legacy(claude.sse(claude.START, *events, *claude.stop()))


@pytest.mark.parametrize(
    ("blocks", "paragraphs", "told"),
    [
        ([call("bash_tool", command="ls\n" * 50), {"type": "token_budget"}], [], []),
        ([call("create_file", path="/home/claude/a.py", file_text="x = 1")], [], []),
        ([call("Desk:file_ticket", {"mcp_server_url": "u"}, body="Broken")], [], []),
        (
            [call("Desk:get_board", {"is_mcp_app": True})],
            [left_out("a card (get board)")],
            [REPORT],
        ),
        ([call("toast_v9", text="Cheers!")], ["Cheers!"], []),
        ([{"type": "hologram", "source": {"id": "7"}}], [left_out("a card (hologram)")], [REPORT]),
        ([call("quiz"), {"type": "tool_result", "tool_use_id": "quiz", "is_error": True}], [], []),
        (
            [
                call("create_file", path=f"{OUTPUTS}/a.csv"),
                call("present_files", filepaths=[f"{OUTPUTS}/a.csv", f"{OUTPUTS}/b.pdf"]),
            ],
            ["[File: a.csv]", "[File: b.pdf]"],
            ["a.csv", "b.pdf"],
        ),
        (
            [{"type": "text", "text": "[Get it](computer:///o/a%20b.md)"}],
            ["[File: a b.md]"],
            ["a b.md"],
        ),
        (
            [
                call("artifacts", id="a", type="application/vnd.ant.code", content="x = 1"),
                call("artifacts", id="a", command="update", old_str="1", new_str="2"),
            ],
            ["```\nx = 2\n```"],
            [],
        ),
        ([call("artifacts", id="old", old_str="1")], [left_out("an artifact")], [REPORT]),
    ],
)
def test_claudes_legacy_blocks(blocks, paragraphs, told):
    assert outcome(legacy(*blocks)) == between(paragraphs, told)


def test_a_file_that_was_written_for_the_user_but_not_presented_comes_last():
    seen = legacy(call("create_file", path=f"{OUTPUTS}/a.csv"))
    assert outcome(seen) == (["Before.", "After.", "[File: a.csv]"], ["a.csv"])


def test_research_gives_its_report_with_sources_or_says_that_it_has_none():
    launch = call("launch_extended_search_task", command="Look into tides")
    cited = [{"url": claude.A, "title": "a", "metadata": {"preview_title": "A"}, "end_index": 6}]
    seen = legacy(launch, call("artifacts", content="Twice. Daily.", md_citations=cited))
    assert outcome(seen) == between(["Twice.[1] Daily."])
    assert seen.sources == [Source(1, "A", claude.A)]
    assert outcome(legacy(launch))[1] == [REPORT]


def double(value):
    return struct.unpack("<Q", struct.pack("<d", value))[0]


INLINE, STEPS = 1, 2
DRAFT = {19: {3: {2: "Ladder", 3: "Friday."}}}
CHART = {34: {4: ["May", "June"], 3: {1: "Rain", 2: [{1: double(41.5)}, {1: double(17)}]}}}


@pytest.mark.parametrize(
    ("style", "fields", "paragraphs", "told"),
    [
        (STEPS, {15: "Linear: create issue"}, [], []),
        (STEPS, {15: "Novel", 13: {28: {1: "row"}}}, [], []),
        (STEPS, {15: "Write", 13: {11: {9: "/home/a.py", 12: 1}}}, [], []),
        (INLINE, {13: {41: {1: {1: 1}}}}, [], []),
        (INLINE, {8: 3, 13: DRAFT}, [], []),
        (STEPS, {13: DRAFT}, ["Subject: Ladder", "Friday."], []),
        (
            INLINE,
            {13: CHART},
            ["Labels:", "- May\n- June", "Series:", "**Rain**", "Values: 41.5, 17"],
            [],
        ),
        (INLINE, {13: {12: {1: "toast_v9", 2: '{"text": "Cheers!"}'}}}, ["Cheers!"], []),
        (INLINE, {13: {27: {1: {9: f"{OUTPUTS}/a.csv", 12: 2}}}}, ["[File: a.csv]"], ["a.csv"]),
        (INLINE, {13: {11: {2: "version", 3: "Plan"}}}, [left_out("an artifact")], [REPORT]),
        (INLINE, {13: {26: {1: "visualize:show_widget"}}}, [left_out("a widget")], [REPORT]),
        (INLINE, {13: {8: {1: {2: "u"}}}}, [left_out("a gallery of images")], [IMAGE]),
        (STEPS, {13: {9: {1: 5}}}, [left_out("a research report")], [REPORT]),
        (STEPS, {13: {77: {1: "novel"}}}, [left_out("a card")], [REPORT]),
        (STEPS, {15: "hologram_v1"}, [left_out("a card (hologram)")], [REPORT]),
        (INLINE, {60: {1: "novel"}}, [left_out("a card")], [REPORT]),
    ],
)
def test_claudes_timeline_blocks(style, fields, paragraphs, told):
    groups = [{1: "card", 2: "a", 3: 2, 4: style}, {1: "last", 2: "a", 3: 3, 4: INLINE}]
    seen = claude.turn(
        {1: {4: groups}},
        claude.block("Before."),
        claude.block("", fields, key="c", group="card"),
        claude.block("After.", key="z", group="last"),
        claude.ended(),
    )
    assert outcome(seen) == between(paragraphs, told)


TABLE = {"table_payload": {"columns": ["Day", "mm"], "rows": [{"cells": {"mm": 4, "Day": "Mon"}}]}}


@pytest.mark.parametrize(
    ("step", "kind", "payload", "paragraphs", "told"),
    [
        ({}, "TABLE", TABLE, ["| Day | mm |\n| --- | --- |\n| Mon | 4 |"], []),
        (
            {},
            "TEXT",
            {"text_payload": {"chunks": ["A ", "note."], "variant": "aside"}},
            ["A note."],
            [],
        ),
        ({}, "GLOBE", {"globe_payload": {"city": "Lima"}}, [left_out("a card (globe)")], [REPORT]),
        ({"tool_name": "execute_code"}, "TABLE", TABLE, [], []),
        ({"title": "Counting"}, "TEXT", {"text_payload": {"text": "42"}}, [], []),
    ],
)
def test_perplexitys_items(step, kind, payload, paragraphs, told):
    steps = [
        {"items": [perplexity.item("Before.")]},
        {"items": [{"type": f"WORKFLOW_ITEM_{kind}", "payload": payload}], **step},
        {"items": [perplexity.item("After.")]},
    ]
    block = {"intended_usage": "workflow_root", "workflow_block": {"steps": steps}}
    expected = between(paragraphs, told) if paragraphs else (["Before.\nAfter."], [])
    assert outcome(decode(sse(perplexity.last(block)))) == expected


def block(usage, **state):
    return {"intended_usage": usage, f"{usage}_block": state}


PLOT = [{"asset_type": "CHART", "chart": {"url": "https://a.test/c.png"}}]
DRAWN = [{"medium": "image", "generated_media_metadata": {"prompt": "A bicycle"}}]
PLACEHOLDER = block("slot", placeholder_block={"height": 200})


@pytest.mark.parametrize(
    ("blocks", "paragraphs", "told"),
    [
        ([block("media_items", media_items=[{"medium": "image", "name": "Found"}])], [], []),
        ([block("sources", sources=[{"name": "A"}, {"name": "B"}])], [], []),
        ([block("novel", progress="DONE", items=[])], [], []),
        ([PLACEHOLDER, perplexity.diff("replace", "", None, "slot", "slot_block")], [], []),
        ([PLACEHOLDER], [left_out("a card (slot)")], [REPORT]),
        ([perplexity.diff("add", "/body", "A draft.", "canvas", "canvas_block")], ["A draft."], []),
        ([block("finance_widget", quotes=[{"p": 1}])], [left_out("a widget (finance)")], [REPORT]),
        (
            [block("unified_assets", assets=PLOT), block("answer_assets_preview", assets=PLOT)],
            [left_out("a chart")],
            [REPORT],
        ),
        ([block("media_items", generated_media_items=DRAWN)], [left_out("an image")], [IMAGE]),
    ],
)
def test_perplexitys_blocks(blocks, paragraphs, told):
    seen = decode(sse(perplexity.frame(*blocks), perplexity.last(perplexity.ask_text("Hi"))))
    assert outcome(seen) == (["Hi", *paragraphs], told)


def test_perplexitys_markers():
    frames = perplexity.streamed("[Before](pplx://action/a).[we", "b:1] [chart:", "3]\nAfter.")
    seen = decode(sse(*frames, perplexity.last()))
    assert outcome(seen) == between([left_out("a chart")], [REPORT])


@pytest.mark.parametrize(
    ("fragment", "paragraphs", "told"),
    [
        (deepseek.fragment("Running", "TOOL_CODE"), [], []),
        (deepseek.fragment("A draft.", "CANVAS"), ["A draft."], []),
        (deepseek.fragment(None, "IMAGE", url="https://a.test/"), [left_out("an image")], [IMAGE]),
        (deepseek.fragment("Drawing", "TOOL_CHART"), [left_out("a chart (tool)")], [REPORT]),
        (deepseek.fragment(" [diagram:0] "), [left_out("a diagram")], [REPORT]),
    ],
)
def test_deepseeks_fragments(fragment, paragraphs, told):
    first, last = deepseek.fragment("Before."), deepseek.fragment("After.")
    seen = deepseek.decode(deepseek.snapshot(first), deepseek.add(fragment, last), deepseek.END)
    assert outcome(seen) == between(paragraphs, told)


def function(arguments, name=None):
    return {"tool_calls": [{"index": 0, "function": {"name": name, "arguments": arguments}}]}


@pytest.mark.parametrize(
    ("deltas", "paragraphs", "told"),
    [
        ([function('{"bo', "draft_mail"), function('dy": "Hello."}')], ["Hello."], []),
        ([function("{}", "ticker")], [left_out("a card (ticker)")], [REPORT]),
        ([{"content": [{"type": "image_url", "image_url": {}}]}], [left_out("an image")], [IMAGE]),
        ([{"content": [{"type": "hologram"}]}], [left_out("a card (hologram)")], [REPORT]),
    ],
)
def test_the_parts_of_a_completion(deltas, paragraphs, told):
    chunks = [openai.chunk(**delta) for delta in deltas]
    parts = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Before."}]
    seen = openai.read(
        sse(openai.chunk(content=parts), *chunks, openai.chunk("stop", content="After."))
    )
    assert (outcome(seen), seen.reasoning) == (between(paragraphs, told), "Hm")


def test_a_spoken_completion_gives_its_transcript_and_a_search_gives_nothing():
    chunks = [openai.chunk(audio={"transcript": word, "data": "AA"}) for word in ("Hi ", "there.")]
    seen = openai.read(sse(openai.chunk(**function("{}", "web_search")), *chunks), openai.DONE)
    assert outcome(seen) == (["Hi there.", left_out("audio")], [REPORT])


def test_no_recording_gives_a_note_or_a_warning(captures):
    recordings = [
        path
        for site in ("claude", "perplexity", "deepseek")
        for path in (captures / site).iterdir()
        if path.suffix in (".sse", ".json")
    ]
    assert len(recordings) >= 7
    for path in recordings:
        seen = claude.read(new_decoder(path.parent.name).open_recording(), path.read_bytes())
        assert (seen.all(Notice), without_notes(seen.text)) == ([], seen.text), path.name
