import pytest
from attrs import evolve

from cdpchat_drivers.events import Source
from cdpchat_drivers.markdown import SavedAnswer, read_saved_page
from cdpchat_drivers.site import PageHooks

HOOKS = PageHooks(
    composer=(),
    answer=(":unknown(x)", ".absent", ".a", "p"),
    question=(".q",),
    reasoning=(".think",),
    citation=(".chip",),
    ignore=(".chip", ".footer"),
    stop=('button:has(svg use[*|href="#stop"])',),
)
EARLIER = """
<div class="q">One?</div><div class="think">Old thought</div>
<div class="a">Old<a class="chip" href="https://old.test/">old</a></div>
"""
STOP = '<button><svg><use xlink:href="#stop"></use></svg></button>'


def read(html, hooks=HOOKS):
    return read_saved_page(html, hooks, "https://chat.test/c/1")


def test_the_last_turn_is_read_with_all_its_parts():
    turn = """
    <div class="q"><div class="a">Two?</div></div>
    <div class="think"><div class="a">Hm</div></div>
    <div class="a"><div class="a">First<a class="chip" href="/s">s</a></div></div>
    <div class="a"><a href="more">Second</a><div class="footer">Share</div></div>
    """
    assert read(EARLIER + turn) == SavedAnswer(
        "First[1]\n\n[Second](https://chat.test/c/more)",
        "Hm",
        [Source(1, "chat.test", "https://chat.test/s")],
        generating=False,
    )


def test_without_questions_the_turn_starts_after_the_previous_answer():
    page = EARLIER + '<div class="think">Hm</div><div class="a">New</div>'
    answer = read(page, evolve(HOOKS, question=()))
    assert (answer.text, answer.reasoning, answer.sources) == ("New", "Hm", [])


@pytest.mark.parametrize(
    ("control", "generating"), [(STOP, True), (f"<i hidden>{STOP}</i>", False)]
)
def test_a_stop_control_means_generating(control, generating):
    assert read(EARLIER + control).generating is generating


@pytest.mark.parametrize(
    "page", ["", '<div class="a"> </div>', f'{EARLIER}<div class="q">Two?</div>{STOP}']
)
def test_no_answer(page):
    assert read(page) is None


@pytest.mark.parametrize("hiding", ["hidden", 'style="display: none"', "inert"])
def test_copies_of_earlier_pages_are_passed_over(hiding):
    copy = f"<main {hiding}>{EARLIER}{STOP}</main>"
    answer = read(f'{copy}<div class="q">Two?</div><div class="a">New</div>{copy}')
    assert answer == SavedAnswer("New", "", [], generating=False)


def test_a_new_chat_over_a_hidden_one_has_no_answer():
    assert read(f"<main hidden>{EARLIER}</main>") is None


def test_a_page_behind_a_dialog_is_read():
    assert read(f'<main inert aria-hidden="true">{EARLIER}</main>').text == "Old[1]"


def test_a_report_follows_its_turn_and_cites_its_list_by_place():
    panel = """<aside><div class="a report"><h1>Tea</h1>
    <p>Green<sup class="chip">3</sup>, black<sup class="chip" data-source-index="1"></sup></p></div>
    <a href="https://a.test/"><b class="titles"><i>a.test</i><i class="title">Leaves</i></b></a>
    <a href="https://a.test/">Again</a><a href="https://b.test/">Pots</a></aside>"""
    answer = read(EARLIER + panel, evolve(HOOKS, report=(".report",), report_source=("aside > a",)))
    assert answer.text == "Old[1]\n\n# Tea\n\nGreen[3], black[2]"
    assert answer.sources[1:] == [
        Source(2, "Leaves", "https://a.test/"),
        Source(3, "Pots", "https://b.test/"),
    ]
