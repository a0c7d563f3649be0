"""Nothing is typed into another conversation, and nothing is returned from one."""

import pytest

from tests.library.support import Live, codes, failure
from tests.selection import matrix
from tests.standins import Gate

from .support import HANGS_AFTER_S, PRIVATE, PRIVATE_CHAT, REST, START, conversations, every_way

TEMPLATE = (
    "You are a careful reviewer. Read the notes that follow, and say briefly what they show: "
)
PROMPT = TEMPLATE + "rivers"

other_question = pytest.mark.parametrize(
    "question", [TEMPLATE + "my health", matrix(PROMPT)], ids=["same-opening", "identical"]
)


@every_way("plain", "chatgpt-wire", "claude-page")
@other_question
async def test_a_chat_that_the_user_opens_mid_reply_is_not_taken_for_ours(
    chat, way, site, question
):
    site.faults.late_address = True
    site.seed(PRIVATE_CHAT, question, PRIVATE)
    site.reply(START, gate := Gate(), REST)

    async with chat.stream(site.name, PROMPT, timeout_s=HANGS_AFTER_S) as turn:
        live = Live(turn)
        await live.until(START[:20])
        await (await way.user()).open_chat(PRIVATE_CHAT)
        gate.open()
        answer = await live.finish()
    await chat.ask(site.name, "And then?", session=answer.session)

    ours, next_turn = conversations(site)
    assert (answer.state, answer.text) == ("complete", START + REST)
    assert not any(PRIVATE[:20] in text for text in live.states)
    assert (answer.conversation_url, next_turn) == (site.address(ours), ours)


@every_way("plain", "gemini-page")
@other_question
async def test_a_chat_that_the_user_opens_before_any_reply_is_not_taken_for_ours(
    chat, way, site, question
):
    site.faults.late_address = True
    site.seed(PRIVATE_CHAT, question, PRIVATE)
    site.reply(gate := Gate(), START, REST)

    turn = await chat.start(site.name, PROMPT, timeout_s=HANGS_AFTER_S)
    await gate.reached()
    await (await way.user()).until_busy()
    await (await way.user()).open_chat(PRIVATE_CHAT)
    gate.open()
    if (site.name, way.capture) == ("grok", "page"):  # No response's end tells when to look for it.
        error = await failure(Live(turn).finish())
        assert (error.code, error.sent, error.partial_text or "") == ("NOT_FOUND", "yes", "")
        return
    answer = await Live(turn).finish()

    assert (answer.state, answer.text) == ("complete", START + REST)
    assert answer.conversation_url == site.address(conversations(site)[0])


@every_way("plain", "deepseek-wire")
@other_question
async def test_a_follow_up_finds_its_chat_though_the_user_opened_another(chat, way, site, question):
    site.seed(PRIVATE_CHAT, question, PRIVATE)
    first = await chat.ask(site.name, PROMPT)
    await (await way.user()).open_chat(PRIVATE_CHAT)

    answer = await chat.ask(site.name, "And then?", session=first.session)

    assert (answer.text, codes(answer)) == ("Echo: And then?", [])
    assert conversations(site)[1] == conversations(site)[0] != PRIVATE_CHAT


@every_way("plain", "perplexity-page")
async def test_a_user_who_looks_away_and_comes_back_costs_the_turn_nothing(chat, way, site):
    site.seed(PRIVATE_CHAT, "What did the clinic say?", PRIVATE)
    first = await chat.ask(site.name, "Hello")
    site.reply(START, gate := Gate(), REST)

    async with chat.stream(
        site.name, PROMPT, timeout_s=HANGS_AFTER_S, session=first.session
    ) as turn:
        live = Live(turn)
        await live.until(START[:20])
        await (await way.user()).open_chat(PRIVATE_CHAT)
        await (await way.user()).open_chat(conversations(site)[0])
        gate.open()
        answer = await live.finish()

    assert (answer.state, answer.text) == ("complete", START + REST)
    assert not any(PRIVATE[:20] in text for text in live.states)


@every_way("plain", "gemini-wire")
@pytest.mark.parametrize("how", ["redirect", "in-page"])
async def test_a_front_page_that_reopens_the_last_chat_is_left_for_an_empty_one(chat, site, how):
    site.faults.reopens_last = how
    site.faults.reopen_delay_s = 0
    site.faults.history_delay_s = 0.5
    site.seed(PRIVATE_CHAT, "What did the clinic say?", PRIVATE)

    answer = await chat.ask(site.name, "Hello")

    assert (answer.text, codes(answer)) == ("Echo: Hello", [])
    assert PRIVATE_CHAT not in conversations(site)


async def test_with_no_way_to_an_empty_chat_nothing_is_sent(chat, plain, site_file):
    site = plain
    site.faults.reopens_last = "redirect"
    site.seed(PRIVATE_CHAT, "What did the clinic say?", PRIVATE)
    hooks = site.hooks() | {"new_chat": ["#thread"]}
    site_file("plain", url=site.url, settle_s=0, page=hooks)

    error = await failure(chat.ask("plain", "Hello"))

    assert (error.code, error.sent, site.prompts) == ("INPUT_REQUIRED", "no", [])
    assert "page.new_chat" in error.message


@every_way("plain", "claude-page", "chatgpt-wire")
@pytest.mark.parametrize("between", [False, True], ids=["at-once", "after-another-chat"])
async def test_a_chat_that_is_renamed_after_its_reply_is_continued(chat, way, site, between):
    site.faults.renames_after_s = 0.5
    first = await chat.ask(site.name, "Hello")
    (ours,) = conversations(site)
    await (await way.user()).until(f"location.href === '{site.address(ours)}'")
    if between:
        await chat.ask(site.name, "Something else")

    answer = await chat.ask(site.name, "And then?", session=first.session)

    assert (answer.text, codes(answer)) == ("Echo: And then?", [])
    assert (answer.conversation_url, conversations(site)[-1]) == (site.address(ours), ours)


@every_way("plain")
async def test_a_chat_may_be_renamed_while_its_follow_up_is_under_way(chat, way, site):
    site.faults.renames_after_s = 2.5
    first = await chat.ask(site.name, "Hello")
    (ours,) = conversations(site)
    site.reply(START, gate := Gate(), REST)

    turn = await chat.start(site.name, "And then?", session=first.session)
    await (await way.user()).until(f"location.href === '{site.address(ours)}'")
    gate.open()
    answer = await Live(turn).finish()

    assert (answer.text, codes(answer)) == (START + REST, [])
    assert (answer.conversation_url, conversations(site)) == (site.address(ours), [ours, ours])


@every_way("plain", "deepseek-page")
async def test_a_thread_with_the_newest_message_first_is_read_as_it_is_on_screen(chat, site):
    site.faults.reversed_thread = True
    prompts = ["One", "Two", "Two", "Three"]
    texts = [f"Answer number {number}." for number in range(len(prompts))]
    for text in texts:
        site.reply(text[:6], text[6:])

    answers = [
        await chat.ask(site.name, prompt, session="reversed", timeout_s=HANGS_AFTER_S)
        for prompt in prompts
    ]

    assert [(answer.text, codes(answer)) for answer in answers] == [(text, []) for text in texts]
