"""Which answer is this turn's: thread.js."""

import pytest

from .page import answer, question

PROMPT = "Name three rivers"
ASKED = question(PROMPT)
EARLIER = question("How do volcanoes form?") + answer("Magma rises.")
SAME_PROMPT = ASKED + answer("Nile, Amazon, Volga.")
NONE = {"parts": [], "sure": False}


def sure(*parts):
    return {"parts": list(parts), "sure": True}


def begin(page, html, prompt=PROMPT, **hooks):
    page.open(html, **hooks)
    page.begin_turn(prompt)


async def own(page):
    return await page.call("ownAnswer")


@pytest.mark.parametrize("history", ["", EARLIER, SAME_PROMPT], ids=["new", "follow-up", "repeat"])
async def test_the_answer_is_the_one_that_follows_our_question(page, questions, history):
    begin(page, history, question=questions)
    assert await own(page) == NONE
    page.add(ASKED)
    assert await own(page) == NONE
    page.add(answer("Rhine"))
    assert await own(page) == sure("Rhine")


async def test_a_repeated_prompt_may_get_the_same_answer(page, questions):
    begin(page, SAME_PROMPT, question=questions)
    page.add(ASKED + '<div class="a" id="second">Nile, Amazon, Volga.</div>')
    assert await own(page) == sure("second")


async def test_an_answer_may_have_several_parts(page, questions):
    begin(page, EARLIER, question=questions)
    page.add(ASKED + answer("Searching") + answer("Rhine"))
    assert await own(page) == sure("Searching", "Rhine")


async def test_nested_and_hidden_matches_are_not_parts(page, questions):
    begin(page, EARLIER, question=questions)
    page.add(f'{ASKED}<div class="a" id="outer">{answer("Rhine")}</div>')
    page.add(f"<div hidden>{answer('A draft')}</div>")
    assert await own(page) == sure("outer")


async def test_late_history_is_not_taken_for_the_answer(page, questions):
    begin(page, "", question=questions)
    page.add(EARLIER)
    assert not (await own(page))["sure"]
    page.add(ASKED)
    assert await own(page) == NONE
    page.add(answer("Rhine"))
    assert (await own(page))["parts"] == ["Rhine"]
    page.write(", Po")
    assert await own(page) == sure("Rhine, Po")


async def test_a_whole_exchange_in_a_new_chat_is_unsure_until_it_grows(page):
    begin(page, "", question=())
    page.add(ASKED + answer("Rhine"))
    assert await own(page) == {"parts": ["Rhine"], "sure": False}
    page.write(", Po")
    assert await own(page) == sure("Rhine, Po")


@pytest.mark.parametrize("history", [EARLIER, SAME_PROMPT], ids=["follow-up", "repeat"])
async def test_an_old_answer_that_is_mounted_again_is_not_ours(page, questions, history):
    begin(page, history, question=questions)
    page.show(history)
    assert not (await own(page))["sure"]
    page.show(history + ASKED)
    assert await own(page) == NONE
    page.show(history + ASKED + answer("Rhine"))
    assert await own(page) == sure("Rhine")


async def test_an_old_answer_that_gains_a_footer_is_not_ours(page, questions):
    begin(page, SAME_PROMPT, question=questions)
    page.write(" 3 sources")
    assert not (await own(page))["sure"]


async def test_an_answer_is_followed_though_each_token_replaces_its_node(page, questions):
    begin(page, EARLIER, question=questions)
    for text in ["Rh", "Rhine", "Rhine, Po"]:
        page.show(EARLIER + ASKED + answer(text))
        assert await own(page) == sure(text)


async def test_a_virtualised_list_may_drop_earlier_turns(page, questions):
    begin(page, EARLIER + question("And geysers?") + answer("Steam."), question=questions)
    page.show(ASKED + answer("Rhine"))
    assert await own(page) == sure("Rhine")


async def test_a_virtualised_list_may_reuse_its_nodes(page, questions):
    begin(page, EARLIER, question=questions)
    page.do(f"document.querySelector('.q').textContent = '{PROMPT}'")
    assert not (await own(page))["sure"]
    page.do("document.querySelector('.a').textContent = 'Rhine'")
    assert await own(page) == sure("Rhine")


async def test_scrolling_back_to_an_earlier_turn_shows_no_answer(page, questions):
    begin(page, EARLIER, question=questions)
    page.add(ASKED + answer("Rhine"))
    assert await own(page) == sure("Rhine")
    page.show(EARLIER)
    assert await own(page) == NONE


async def test_where_the_prompt_never_shows_only_growth_vouches_for_an_answer(page):
    begin(page, EARLIER, question=())
    page.add(answer("Rhine"))
    assert await own(page) == {"parts": ["Rhine"], "sure": False}
    page.write(", Po")
    assert await own(page) == sure("Rhine, Po")


async def test_the_prompt_in_a_list_of_chats_is_not_our_question(page):
    begin(page, "", question=())
    page.add(f"<nav><p>{PROMPT}</p></nav>")
    assert await own(page) == NONE
    page.add(EARLIER)
    assert not (await own(page))["sure"]


@pytest.mark.parametrize(
    ("prompt", "shown"),
    [
        ("Name **three** `rivers`", "Name <b>three</b> <code>rivers</code>"),
        ("Name three rivers\n\nBe brief", "<p>Name three rivers</p><p>Be brief</p>"),
        ("Name three rivers", "You: Name three rivers"),
        ("三つの川の名前は？", "三つの川の名前は？"),
        ("???", "???"),
    ],
    ids=["Markdown", "paragraphs", "label", "Japanese", "no letters"],
)
async def test_the_question_is_known_as_the_site_draws_it(page, questions, prompt, shown):
    begin(page, EARLIER, prompt, question=questions)
    page.add(f'<div class="q">{shown}</div>{answer("Rhine")}')
    assert await own(page) == sure("Rhine")


async def test_a_turn_is_resumed_in_a_new_document(page, questions):
    begin(page, EARLIER, question=questions)
    memo = await page.value("turn")
    page.open(EARLIER, question=questions)
    await page.call("resumeTurn", memo)
    assert await own(page) == NONE
    page.add(ASKED + answer("Rhine"))
    assert await own(page) == sure("Rhine")


async def test_only_this_turns_reasoning_is_ours(page):
    begin(page, "", reasoning=(".r",))
    page.add(f'<p class="r">old</p>{EARLIER}{ASKED}<p class="r">new</p>')
    page.add('<div class="a"><p class="r">inside</p>Rhine</div>')
    assert await page.value("ownReasoning(ownAnswer().parts)") == ["new"]


OURS = '<div class="a" id="ours">Rhine</div>'
COPY = '<button class="done">Copy</button>'


@pytest.mark.parametrize(
    ("html", "done"),
    [
        (OURS, False),
        (OURS + COPY, True),
        (f'<div class="a" id="ours">Rhine{COPY}</div>', True),
        (f'<div class="done">{OURS}</div>', True),
        (f'{OURS}<div style="opacity: 0">{COPY}</div>', True),
        (f"{OURS}<div hidden>{COPY}</div>", False),
        (EARLIER + COPY + ASKED + OURS, False),
        (f'<div class="a" id="ours"><pre>{COPY}x = 1</pre></div>', False),
    ],
    ids=["none", "after", "in", "around", "transparent", "hidden", "earlier turn", "code block"],
)
async def test_shows_done(page, html, done):
    page.open(html, done=(".done",))
    assert await page.value("showsDone([ours])") is done


async def test_only_the_last_part_shows_done(page):
    page.open(answer("Searching") + COPY + OURS, done=(".done",))
    assert await page.value("showsDone(allAnswers())") is False


async def test_on_a_slow_page_the_prompt_is_seen_before_an_answer_that_comes_at_once(page):
    page.open('<textarea id="box"></textarea>', question=())
    page.do("""
      globalThis.slowly = () => { for (const end = Date.now() + 20; Date.now() < end; ); };
      globalThis.watcher = kept.make("slowly").watch({ marks: [], mirror: true });
    """)
    await page.evaluate("""(async () => {
      watcher.evaluate("beginTurn('Hello'); look()");
      document.body.insertAdjacentHTML("beforeend", "<div>Hello</div>");
      await null;
      document.body.insertAdjacentHTML("beforeend", "<div class=a>Hi</div>");
    })()""")
    sure = await page.evaluate("watcher.evaluate('ownAnswer().sure')")
    await page.evaluate("void watcher.rest()")
    assert sure
