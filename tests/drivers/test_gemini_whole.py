"""Gemini's components, placeholders and markers: each is returned, or named in a warning."""

import json

import pytest

from cdpchat_drivers.events import FileMade, Finished, Notice, Source, TextReplace
from cdpchat_drivers.gemini import Decoder
from cdpchat_drivers.omissions import left_out
from tests.drivers.test_gemini import END, HOLDER, A, B, array, body, decode, growing, replay, snap

REPORT, IMAGE = "REPORT_NOT_CAPTURED", "IMAGE_NOT_CAPTURED"
CHIP = f"{HOLDER}/immersive_entry_chip/0"


def codes(seen):
    return [notice.code for notice in seen.all(Notice)]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (
            'Do it.\n\n<Sequence>\n<Step title="Soak" subtitle="One night">\nFill it.\n</Step>\n'
            '<Step title="Rinse">\nBoil it.\n</Step>\n</Sequence>\n\nDone.',
            "Do it.\n\n**1. Soak** — One night\n\nFill it.\n\n**2. Rinse**\n\nBoil it.\n\nDone.",
        ),
        (
            '<Timeline>\n{/* why */}\n  <TimelineEvent title="A &amp; B" time="1610">Tea.'
            "</TimelineEvent>\n</Timeline>",
            "**A & B** — 1610\n\nTea.",
        ),
        (
            '<Deck id="d1">\n  <Flap\n    heading="Run">\n    Type:\n\n    ```sh\n    if a\n'
            "      b\n    ```\n  </Flap>\n</Deck>\nBye",
            "**Run**\n\nType:\n\n```sh\nif a\n  b\n```\n\nBye",
        ),
        ("A\n\n<Callout>\nMind it.\n</Callout>", "A\n\nMind it."),
        ('A\n\n<FollowUp label="Want "the" rest?" query="Go on"/>', "A"),
        ('A\n\n<FollowUp label="Is \\"a\\" > b?" query="Go on"/>', "A"),
        (
            '```sh\nls\n```[cite: 4]\n\n<Steps>\n<Step title="Look">\nGo.\n</Step>\n</Steps>',
            "```sh\nls\n```\n\n**1. Look**\n\nGo.",
        ),
    ],
)
def test_a_component_with_words_comes_as_markdown(raw, expected):
    seen = decode(*growing(raw))
    assert (seen.text, codes(seen), seen.all(TextReplace)) == (expected, [], [])


@pytest.mark.parametrize(
    ("markup", "what", "code"),
    [
        ('<Image alt="A cup" caption="Clean" src="image_agent_tag_1"/>', 'image "Clean"', IMAGE),
        ('<Carousel>\n  <Image src="image_agent_tag_1" />\n</Carousel>', "image", IMAGE),
        ('<TideChart title="May" data={[{x: 1}, {x: 2}]}/>', 'tide chart "May"', REPORT),
        ("<Graph height=400 data={[{a: {b: {c: 1}}}]}/>", "graph", REPORT),
        ('<Quiz id="1"></Quiz>', "quiz", REPORT),
        ('<Plot>\n{"x": [1, 2]}\n</Plot>', "plot", REPORT),
        (
            '<GenerateWidget height="6">\n```json\n{"a": 1}\n```\n</GenerateWidget>',
            "widget",
            REPORT,
        ),
        ('```json?chameleon\n{"component": "a"}\n```', 'widget "chameleon"', REPORT),
        (f"{HOLDER}/shopping_content/12_3\n{HOLDER}/shopping_content/4", "shopping", REPORT),
        (f"![A cup]({HOLDER}/image_collection/image_retrieval/17)", "image collection", IMAGE),
        (f"{HOLDER}/card_content/0", "card", REPORT),
        (CHIP, "document", REPORT),
        ("[json-tag: code-generated-json-1a]", "json", REPORT),
        ("[sound_clip: 0123456789abcdef]", "sound clip", REPORT),
    ],
)
def test_anything_else_leaves_a_note_at_its_place_and_a_warning(markup, what, code):
    seen = decode(*growing(f"Before.\n{markup}\nAfter."))
    assert seen.text == f"Before.\n\n{left_out(what)}\n\nAfter."
    assert (codes(seen), seen.verdict, seen.all(TextReplace)) == ([code], Finished(), [])


@pytest.mark.parametrize(
    "text",
    [
        "Return a List<String>, a Map<K, V> or a Vec<Option<T>>.",
        'Put <Avatar size="2"/> in <Card>it</Card>, and close with </Route>',
        "<Suspense> shows a fallback.\n\nYours,\n<Your Name>\n<Date>",
        '<div class="a">\n<b>Hi</b><br/>\n</div>',
        "<Thinking>\nHm\n</Thinking>\n<Answer>\n4\n</Answer>",
        'Here:\n<Book>\n  <Title lang="en">A</Title>\n  <Year>1</Year>\n</Book>',
        '<Result>{"a": 1}</Result>',
        '1. <Header/>\n\n<Route path="/" element={<Home />} />',
        "Use [docker-tag: 123] or [release_tag: v2].",
        "<Button onClick={go}>Go</Button>",
        'Like so:\n\n    <Step title="a">b</Step>\n',
        "Set [max-width: 600px], [user_id: 12] or [image-tag: latest]. {/* a comment */} And x <Y",
        "See https://lh3.googleusercontent.com/a/0 and `[file-tag: a-1]`.",
    ],
)
def test_the_models_own_tags_and_brackets_stay(text):
    seen = decode(*growing(text))
    assert (seen.text, codes(seen)) == (text, [])


def test_an_answer_that_is_cut_off_in_a_component_shows_none_of_it():
    seen = decode(snap('<Image src="image_agent_tag_1"/>\n<Step title="A">\nFill.\n<Step tit'), END)
    assert (seen.text, codes(seen)) == (f"{left_out('image')}\n\n**1. A**\n\nFill.", [IMAGE])


def test_each_card_comes_at_its_place():
    text = f"First.\n{HOLDER}/card_content/0\nThen. {HOLDER}/card_content/1"
    seen = decode(snap(text, 2, {22: ["Sunny[cite: 1]", "Wet"]}), END)
    assert (seen.text, codes(seen)) == ("First.\n\nSunny\n\nThen.\n\nWet", [])


def test_files_are_announced_whether_or_not_the_text_or_the_list_has_them():
    listed = [[f"[file-tag: f-{name[0]}]", None, [None, 10, name]] for name in ("a.csv", "b.pdf")]
    text = "Ready\n[file-tag: f-a]\n[file-tag: f-9]\n\nBye"
    seen = decode(snap(text, 2, {12: [{"60": [listed]}]}), END)
    assert seen.text == "Ready\n\n[File: a.csv]\n\n[File: unnamed]\n\nBye\n\n[File: b.pdf]"
    assert (seen.all(FileMade), codes(seen)) == (list(map(FileMade, ["a.csv", "", "b.pdf"])), [])


def test_an_image_that_is_placed_but_not_listed_is_expected_of_the_page():
    seen = decode(*growing(f"Look.\n{HOLDER}/image_generation_content/10"))
    assert (seen.text, seen.verdict) == ("Look.", Finished(images=1))


def document(text="", task="task"):
    pages = [[None, None, None, [["icon", url, url[8]]]] for url in (A, B, A)]
    return {30: [["im_1", None, "Tea", task, text, [{"44": [[["[cite: 2, 7, 9]"], pages]]}]]]}


def history(*candidates, call="hNvQHb"):
    """The turns are r_1, r_2 and so on."""
    turns = [
        [["c_1", f"r_{number}"], None, [["Q"]], [[array({0: "rc", 8: [2]} | slots)]]]
        for number, slots in enumerate(candidates, 1)
    ]
    return body(["wrb.fr", call, json.dumps([turns[::-1]])], END)


STEPS = [None, [[None, ["Reading", "I read on."]], ["https://icon.example/", A, "A page"]]]
PLAN = {1: ["My plan."], 12: [{"56": ["Tea", [[1, "Search", "Find it."]]], "70": 2}]}
RUNNING = {1: [f"On it.\n{CHIP}"], 12: [{"58": STEPS, "70": 3}]} | document()
DONE = RUNNING | {12: [{"70": 5}]} | document("# Tea\n\nHot [cite: 7]. Wet [cite: 2, 7, 9, 40].")
CHAT = {1: ["Hello."]}


def test_a_report_numbers_its_sources_as_it_cites_them():
    text, sources = "# Tea\n\nHot[1]. Wet[1][2].", [Source(1, "b", B), Source(2, "a", A)]
    found = Decoder().research_in(history(PLAN, DONE), "r_1")
    assert (found.stage, found.report, list(found.sources)) == ("done", text, sources)
    seen = replay(history(PLAN, DONE))
    assert (seen.text, seen.sources, codes(seen)) == (f"On it.\n\n{text}", sources, [])


@pytest.mark.parametrize(
    ("turns", "own", "stage"),
    [
        ([PLAN], "r_1", "planned"),
        ([PLAN, RUNNING], "r_1", "running"),
        ([PLAN, RUNNING | document("# Half")], "r_1", "running"),
        ([PLAN, DONE, CHAT], "r_2", "done"),
        ([PLAN, PLAN, DONE], "message-content-id-r_1", "done"),
        ([PLAN, DONE], None, "done"),
        ([PLAN, DONE, PLAN], "r_3", "planned"),
        ([PLAN, RUNNING, PLAN, DONE], "r_1", "running"),
        ([PLAN, {1: ["You have reached your limit."]}], "r_1", "failed"),
        ([PLAN, DONE, CHAT], "r_3", None),
        ([PLAN, DONE], "r_9", None),
        ([{1: [CHIP]} | document("A Canvas", task=None)], "r_1", None),
    ],
)
def test_a_run_is_that_of_our_own_turn(turns, own, stage):
    found = Decoder().research_in(history(*turns), own)
    assert (found and found.stage, bool(found and found.report)) == (stage, stage == "done")


def test_progress_is_the_plan_and_then_the_thoughts():
    read = Decoder().research_in
    assert read(history(PLAN), None).progress == "**Tea**\n\n- Search: Find it."
    assert read(history(PLAN, RUNNING), None).progress == "**Reading**\n\nI read on."
    assert read(history(PLAN, DONE, call="other"), None) is None


@pytest.mark.parametrize("unit", ["<Ab>\n", '<Ab c="', "<Ab c={", "\n<Ab c='d'/>", "</Ab>", "[a-b"])
def test_a_long_run_of_tags_is_read_in_one_pass(unit):
    text = "A\n" + unit * (100_000 // len(unit))
    assert decode(snap(text), snap(text, 2), END).verdict == Finished()
