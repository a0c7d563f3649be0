"""Other people's recordings of the real sites."""

import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, given, settings
from markdown_it import MarkdownIt

from cdpchat_drivers.agreement import wire_lacks
from cdpchat_drivers.catalog import builtin_site_tables
from cdpchat_drivers.events import Finished, Served, SourcesUpdate, TextReplace
from cdpchat_drivers.markdown import Citations, read_saved_page, to_markdown
from cdpchat_drivers.site import PageHooks
from tests.drivers.decoding import decode, fractions, split

BODIES = {
    "search-complete-2026-08-04.sse": (922, "[1][5][7]", 10, "pplx_pro", Finished()),
    "search-truncated-2026-08-04.sse": (458, "Melbourne.", 10, "pplx_pro", None),
    "search-truncated-2026-07-31.sse": (851, "governme", 15, "pplx_pro", None),
    "thread-multiturn-2026-08-01.json": (1017, "[2][3][5]", 10, "turbo", Finished()),
    "research-clarify-2026-08-01.json": (0, "", 0, "pplx_alpha", None),
}
HOOKS = PageHooks(**{k: tuple(v) for k, v in builtin_site_tables()["perplexity"]["page"].items()})


@pytest.fixture
def recording(captures):
    return lambda name: (captures / "perplexity" / name).read_bytes()


@pytest.mark.parametrize("name", BODIES)
def test_each_body_gives_its_known_result(recording, name):
    length, ending, sources, model, verdict = BODIES[name]
    seen = decode(recording(name))
    assert (len(seen.text), len(seen.sources), seen.verdict) == (length, sources, verdict)
    assert seen.text.endswith(ending)
    assert seen.all(Served)[-1].model == model
    assert seen.all(TextReplace) == []


@pytest.mark.parametrize("name", BODIES)
@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cuts=fractions)
def test_splits_make_no_difference(recording, name, cuts):
    body = recording(name)
    assert decode(*split(body, cuts)) == decode(body)


def test_sources_follow_the_sites_reordering(recording):
    seen = decode(recording("search-complete-2026-08-04.sse"))
    assert len(seen.all(SourcesUpdate)) == 5
    assert "britannica.com" in seen.sources[0].url


def test_a_threads_earlier_entry(recording):
    thread = json.loads(recording("thread-multiturn-2026-08-01.json"))
    seen = decode(json.dumps({"entries": thread["entries"][:1]}).encode())
    assert (len(seen.text), len(seen.sources), seen.verdict) == (1467, 15, Finished())


def test_a_clarifying_question_is_a_phase(recording):
    assert decode(recording("research-clarify-2026-08-01.json")).phases == [
        "clarifying",
        "searching",
    ]


def test_a_real_answer_agrees_with_its_rendering_and_its_beginning_does_not(recording):
    whole = decode(recording("search-complete-2026-08-04.sse")).text
    page = BeautifulSoup(MarkdownIt().render(whole), "html.parser")
    passages = [element.get_text() for element in page.select("p, li, h2")]
    assert not wire_lacks(passages, whole)
    assert wire_lacks(passages, decode(recording("search-truncated-2026-08-04.sse")).text)


def test_all_three_answers_in_the_old_layout(recording):
    page = BeautifulSoup(recording("thread-old-layout-2026-02-27.html").decode(), "html.parser")
    answers = []
    for block in reversed(page.select('[id^="markdown-content-"]')):
        answers.insert(0, read_saved_page(str(page), HOOKS, "https://www.perplexity.ai/"))
        block.decompose()
    yes, no, formulas = answers
    assert (yes.text, no.text) == ("はい。[1]", "いいえ。")
    assert [(s.index, s.title) for s in yes.sources] == [(1, "Presets - Perplexity")]
    assert formulas.text.count("$") == 14
    assert formulas.text.endswith(r"\,dx = \dfrac{1}{3}$")
    assert (formulas.sources, formulas.generating) == ([], False)


def test_a_page_with_only_a_composer_has_no_answer(recording):
    assert read_saved_page(recording("composer-typed-2026-09-26.html").decode(), HOOKS, "") is None


@pytest.mark.parametrize(
    ("name", "languages"),
    [
        ("chatgpt/classic-formatting-2026-07.html", ["python", "json"]),
        ("chatgpt/shell-blocks-2026-11.html", ["", "typescript"]),
        ("claude/dom-formatting-2026-11.html", ["python", "typescript"]),
    ],
)
def test_other_sites_need_no_hooks(captures, name, languages):
    text = to_markdown((captures / name).read_text(encoding="utf-8"), Citations()).text
    tokens = MarkdownIt().enable("table").parse(text)
    assert [token.info for token in tokens if token.type == "fence"] == languages
    assert sum(token.type == "table_open" for token in tokens) == 1
    assert not {token.content.lower() for token in tokens} & {"python", "typescript", "json"}
