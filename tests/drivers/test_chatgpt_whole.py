"""Whatever ChatGPT shows in an answer comes as text, or leaves a note and a warning."""

import json

import pytest

from cdpchat_drivers import events as ev
from cdpchat_drivers.omissions import left_out
from tests.drivers.test_chatgpt import COMPLETE, ENDED, HIDDEN, add, answer, decode, finish, mark

REPORT, IMAGE = "REPORT_NOT_CAPTURED", "IMAGE_NOT_CAPTURED"
CHART = {
    "meta": {"title": "Rain"},
    "series": [{"dataKey": "r", "label": "Fall", "valueSuffix": " mm"}],
    "data": [{"month": "May", "r": 0}, {"month": "June", "r": 2.5}],
}
TABLE = "Rain\n\n| month | Fall (mm) |\n| --- | --- |\n| May | 0 |\n| June | 2.5 |"
DONE = {"status": "finished_successfully"}


def genui(name, content):
    return mark("genui", json.dumps({name: {"content": content}}))


def widget(kind):
    return left_out(f"a widget ({kind})")


def codes(seen):
    return [notice.code for notice in seen.all(ev.Notice)]


AS_TEXT = {
    ':::writing{variant="email" id="4" subject="A \\"b\\" {c}"}\nHi Pat,\n\nYes.\n:::\n\nOK?': (
        'Subject: A "b" {c}\n\nHi Pat,\n\nYes.\n\nOK?'
    ),
    "A\n:::writing{id=1}\n```\n:::\n```\n::::": "A\n\n```\n:::\n```",
    ':::novel[Note]{id="1"}\n:::contextList\nIn\n:::\nOut\n:::\nZ': "**Note**\n\nIn\n\nOut\n\nZ",
    '<WritingBlock subject="Tea">Come.</WritingBlock>': "Subject: Tea\n\nCome.",
    "Yes. :contentReference[oaicite:0]{index=0}": "Yes. ",
    "Yes." + mark("filecite", "turn0file0"): "Yes.",
    f"A {genui('math_block_widget_v9', 'x^2')} B": "A \n\n$$x^2$$\n\nB",
    f"A\n{genui('charts_widget_v2', CHART)}\nB": f"A\n\n{TABLE}\n\nB",
    f"<Chart content={{{json.dumps(CHART)}}}/>": TABLE,
    '<row><icon name="a"/><badge label="New"/></row>': "New",
    "So::contentReference[oaicite:0]{index=0} it is": "So: it is",
    "Yes.<FileCite ref_id=turn1file0 line_range_start=3/>": "Yes.",
    "<row align=start>\n  <box size=4>\n    One\n  </box>\n  {/* why */}\n</row>\nZ": "One\n\nZ",
    '<box>A List<String>, <Your Name>, {"a": "b"}</box>': 'A List<String>, <Your Name>, {"a": "b"}',
    '<WritingBlock id="1">Dear <Name>,\n- a\n  - b\n<Map at="x"/>\n<i>Al</i></WritingBlock>': (
        'Dear <Name>,\n- a\n  - b\n<Map at="x"/>\n<i>Al</i>'
    ),
    '<DraftNote subject="Tea">\nCome.\n</DraftNote>': "Subject: Tea\n\nCome.",
    'A\n\n<FollowUp query="More?"/>\n<FollowUp query="b">Less</FollowUp>\nB': "A\n\nB",
    'See <Link ref="turn1search0" title="it"/>.': "See it.",
    "<table>\n<table-row><table-cell>a</table-cell></table-row>\n</table>": "| a |\n| --- |",
    genui("ask_user_input", {"questions": [{"question": "When?", "options": ["May", "June"]}]}): (
        "**When?**\n\n- May\n- June"
    ),
}
PROSE = [
    "```md\n:::tip\n[a](sandbox:/mnt/data/a)\n<Map x={1}/>\n:::\n``` \n`:::writing{id=1}`",
    "Note: 12:30 :smile: std::vec\n::before{color: red}\n:::\n| :-- | --: |\n::1 is it:",
    "[a](https://a.test) ![b](b.png) [x] [[y]] a sandbox: it is a sandbox",
    'Use <Map zoom={3}/> here, or <br/>\n<T> is a type\n<div class="a"/>',
    '<App />\n- <Outlet /> draws it\n<Route path="/" element={<Home />} />\n\n    <Map at="x"/>',
    '<table border="1">\n<tr><td>1</td></tr>\n</table>\n<svg> is the root. Use <table class="a">.',
    '<Project Sdk="a">\n  <Name>b</Name>\n</Project>',
    ':::tip\nMind it.\n:::\n\nOpen one with :::note{title="a"}, or ping fe80::a{n=1}',
]
AS_TEXT |= {text: text for text in PROSE}
LEFT_OUT = {
    f"A\n\n{mark('tide_clock', 'x')}\n\nB": (f"A\n\n{widget('tide clock')}\n\nB", REPORT),
    "A" + mark("products", '{"selections":[]}'): (f"A\n\n{widget('products')}", REPORT),
    genui("weather_widget_v3", {"city": "Lima"}): (widget("weather"), REPORT),
    genui("app_block", "<p>" * 6000) + "B": (f"{left_out('a widget')}\n\nB", REPORT),
    mark("genui", '{"a":\n\n"b"}') + "B": (f"{left_out('a widget')}\n\nB", REPORT),
    mark("navlist", "News", "turn0news1"): (widget("navlist"), REPORT),
    f"| a | {mark('map')} |": (f"| a | {widget('map')} |", REPORT),
    mark("image_group", "{}") + "B": (f"{left_out('pictures from the web')}\n\nB", IMAGE),
    '【{"image_fetch": "Lima"}】': (left_out("pictures from the web"), IMAGE),
    '<box><AsyncImage query="a"/></box>': (left_out("pictures from the web"), IMAGE),
    ':::poll{id="1"}\n:::\nB': (f"{widget('poll')}\n\nB", REPORT),
    ':::map{lat="1"}\nLima\n:::': (f"{widget('map')}\n\nLima", REPORT),
    'A\n::timer{seconds="5"}\nB': (f"A\n\n{widget('timer')}\n\nB", REPORT),
    'A\n<TideClock port="Lima"/>\nB': (f"A\n\n{widget('tide clock')}\n\nB", REPORT),
    "<box>A<slider max={3}/></box>": (f"A\n\n{widget('slider')}", REPORT),
    "<AsyncImage query='a' maxHeight=420/>": (left_out("pictures from the web"), IMAGE),
    '<AppBlock title="Dice">\n<b>{`</b>\n</AppBlock>\nB': (f"{widget('app block')}\n\nB", REPORT),
    '<Gauge max="3">\nHigh\n</Gauge>': (f"{widget('gauge')}\n\nHigh", REPORT),
    "A <Stars of={turn1business0.rating}/>": (f"A \n\n{widget('stars')}", REPORT),
    "{@body const [n, setN] = DIL.useState(0)}\n<text>Sum: {n + 1} {x}</text>": (
        f"Sum: {left_out('a computed value')} {{x}}",
        REPORT,
    ),
    "<Entity value={turn1business0.name}/>": (left_out("a computed value"), REPORT),
    '<svg width="9"><rect x="1"/><path d="M0"/></svg>': (widget("svg"), REPORT),
}
FILES = {
    "Ready: [Download a.csv](sandbox:/mnt/data/a.csv).": ("Ready: [File: a.csv].", ["a.csv"]),
    "[The plan](sandbox:/mnt/data/x/My%20plan%20(2).pdf) [](<sandbox:/mnt/data/b c.png>)": (
        "The plan [File: My plan (2).pdf] [File: b c.png]",
        ["My plan (2).pdf", "b c.png"],
    ),
    '<Link url="sandbox:/mnt/data/a.csv" title="a.csv"/> [`a.csv`](sandbox:/mnt/data/a.csv)': (
        "[File: a.csv] [File: a.csv]",
        ["a.csv"],
    ),
}
any_split = pytest.mark.parametrize("size", [1, 7, 100_000])


def streamed(raw, size):
    size = max(size, len(raw) // 300)
    seen = decode(*answer(*(raw[at : at + size] for at in range(0, len(raw), size))))
    assert "".join(seen.deltas) == seen.text
    return seen


@any_split
@pytest.mark.parametrize("raw", AS_TEXT, ids=range(len(AS_TEXT)))
def test_what_has_a_text_form_comes_with_no_warning(raw, size):
    seen = streamed(raw, size)
    assert (seen.text, seen.all(ev.Notice | ev.FileMade)) == (AS_TEXT[raw], [])


@any_split
@pytest.mark.parametrize("raw", LEFT_OUT, ids=range(len(LEFT_OUT)))
def test_anything_else_leaves_a_note_at_its_place(raw, size):
    seen = streamed(raw, size)
    assert (seen.text, *codes(seen)) == LEFT_OUT[raw]


@any_split
@pytest.mark.parametrize("raw", FILES, ids=range(len(FILES)))
def test_a_link_into_the_sandbox_is_a_file(raw, size):
    seen = streamed(raw, size)
    assert (seen.text, [file.name for file in seen.all(ev.FileMade)]) == FILES[raw]
    assert codes(seen) == []


def test_so_is_a_bare_address_or_a_picture_in_the_sandbox():
    seen = decode(
        *answer("At", " sandbox", ":/mnt/data/a", ".csv", ". ![", "Plot](sandbox:/b.png)")
    )
    assert "".join(seen.deltas) == "At [File: a.csv]. Plot [File: b.png]"


NEW = mark("novel", "turn0novel1")
DRAWN = {"widget_type": "charts_widget_v2", "content": CHART}


@pytest.mark.parametrize(
    ("raw", "reference", "text", "warnings"),
    [
        (f"In {NEW}.", {"type": "novel", "alt": "Lima"}, "In Lima.", []),
        (NEW, {"type": "novel", "alt": "A map"}, f"A map\n\n{widget('novel')}", [REPORT]),
        (f"A{NEW}", {"type": "hidden"}, "A", []),
        (NEW, {"type": "client_defined_widget", "data": DRAWN}, TABLE, []),
        ("A", {"type": "tide_map", "matched_text": " "}, f"A\n\n{widget('tide map')}", [REPORT]),
        ("A", {"type": "mcp_source", "matched_text": ""}, "A", []),
        ("A", {"type": "followup_a", "matched_text": ""}, "A", []),
    ],
)
def test_a_reference_that_comes_late_says_what_a_marker_is(raw, reference, text, warnings):
    late = [{"matched_text": NEW, **reference}]
    patch = {"type": "content_references_patch", "message_id": "a", "content_references": late}
    frames = [finish(), COMPLETE, patch] if NEW in raw else [patch, finish(), COMPLETE]
    seen = decode(add(0, raw), *frames, "[DONE]")
    assert (seen.text, codes(seen)) == (text, warnings)


@pytest.mark.parametrize(
    ("raw", "fallback", "text"),
    [
        ('See <Globe at="Lima"/>', "See", f"See \n\n{widget('globe')}"),
        ("See\n<Chart data={rows}/>", "See this", f"See this\n\n{widget('chart')}"),
        ("See\n<Chart data={rows}/>", f"See\n\n{genui('chart', CHART)}", f"See\n\n{TABLE}"),
        ('<Globe at="Lima"/>', '\\<Globe at="Lima"/\\>', '<Globe at="Lima"/>'),
    ],
)
def test_the_fallback_hides_no_component(raw, fallback, text):
    seen = decode(*answer(raw, model_dil_v2={"fallbackMarkdown": fallback}))
    assert (seen.text, codes(seen)) == (text, [REPORT] * ("Not captured" in text))


def test_a_broken_stream_still_warns_of_its_notes():
    assert codes(decode(add(0, f"A {mark('map')} B"))) == [REPORT]


def call(recipient, arguments, **more):
    content = {"content_type": "code", "text": json.dumps(arguments)}
    return {"recipient": recipient, "content": content, **more}


def result(name, kind="text", parts=(), **metadata):
    content = {"content_type": kind, "parts": list(parts)}
    return {"author": {"role": "tool", "name": name}, "content": content, "metadata": metadata}


def after(*messages):
    frames = [add(n, id=f"m{n}", **DONE, **each) for n, each in enumerate(messages, 1)]
    return decode(*frames, *answer("Do", "ne."))


PLOT = {"messages": [{"message_type": "image"}]}
REWRITE = {"updates": [{"pattern": ".*", "replacement": "a = '```'"}]}
SHOWN = {
    "document": (
        [call("canmore.create_textdoc", {"name": "Tea", "type": "document", "content": "Hot."})],
        "**Tea**\n\nHot.",
    ),
    "rewritten code": (
        [call("canmore.update_textdoc", REWRITE), result("c", canvas={"textdoc_type": "code/c"})],
        "````c\na = '```'\n````",
    ),
    "edited canvas": (
        [call("canmore.update_textdoc", {"updates": [{"pattern": "a", "replacement": "b"}]})],
        left_out("changes to a canvas"),
        REPORT,
    ),
    "chart": (
        [result("python", ada_visualizations=[{"title": "Rain"}], aggregate_result=PLOT)],
        left_out("a chart (Rain)"),
        REPORT,
    ),
    "plot": ([result("python", aggregate_result=PLOT)], left_out("a picture drawn by code"), IMAGE),
    "app": (
        [result("api_tool", chatgpt_sdk={"html_asset_pointer": "ui://a"})],
        left_out("an app's widget"),
        REPORT,
    ),
    "research": ([call("research_kickoff_tool.start", {})], left_out("a research report"), REPORT),
    "new content": ([{"content": {"content_type": "quiz"}}], widget("quiz"), REPORT),
    "new tool": ([result("tutor", "flash_cards")], widget("flash cards"), REPORT),
    "new part": (
        [{"content": {"content_type": "text", "parts": ["A", {"content_type": "video"}, "B"]}}],
        f"A\n\n{widget('video')}\n\nB",
        REPORT,
    ),
}


@pytest.mark.parametrize("name", SHOWN)
def test_what_a_message_shows_beside_the_prose(name):
    messages, text, *warnings = SHOWN[name]
    seen = after(*messages)
    assert (seen.text, codes(seen), seen.verdict) == (f"{text}\n\nDone.", warnings, ev.Finished())


def test_work_is_not_part_of_the_answer():
    seen = after(
        {"content": {"content_type": "model_editable_context"}},
        {"content": {"content_type": "quiz"}, "metadata": HIDDEN},
        call("web.run", {}),
        result("web.run", "some_new_listing"),
        call("python", {}, channel="analysis"),
        result("python", "execution_output", aggregate_result=PLOT),
        call("bio", {}),
        result("bio", parts=["Saved."]),
        call("api_tool.call_tool", {}),
        result("api_tool.call_tool", "code", chatgpt_sdk={"attribution_id": "calendar"}),
        {"content": {"content_type": "reasoning_recap", "content": "Thought for 2s"}},
    )
    assert (seen.text, codes(seen)) == ("Done.", [])


def test_an_answer_that_is_nothing_but_an_unknown_message_ends():
    seen = decode(add(0, content={"content_type": "quiz"}, **ENDED), COMPLETE)
    assert (seen.text, codes(seen), seen.verdict) == (widget("quiz"), [REPORT], ev.Finished())


@pytest.mark.parametrize("unit", ["<Ab c={{{", "<box>{"])
def test_a_long_run_of_openings_is_read_in_one_pass(unit):
    text = "A " + unit * (100_000 // len(unit))
    assert decode(*answer(text)).verdict == ev.Finished()
