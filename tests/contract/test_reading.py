"""Reading a whole conversation, listing the chats, and collecting an answer from the history."""

import logging

import pytest

import cdpchat
from cdpchat.conversation import Message, RecentChat
from cdpchat.errors import ChatError
from tests.selection import matrix
from tests.standins import File, Gate, Source, Sources

from .support import by_wire, every_way, needs

CHAT, OTHER = "0a1b2c3d4e5f6071", "9f8e7d6c5b4a3928"
SOURCES = Sources([Source("One", "https://one.example/a"), Source("Two", "https://two.example/b")])
CITING = "Tea is **old**.[1] It is also `popular`.[2]\n\n- green\n- black"
PAGED = ("chatgpt", "claude", "gemini", "perplexity")


@pytest.fixture
def read(chat, site):
    yield lambda url=None: chat.read(url or site.address(CHAT))
    assert site.stray_presses == []


@pytest.fixture
def history(chat, site):
    needs(site, "known_chat_list")
    yield lambda: chat.history(site.name)
    assert site.stray_presses == []


def seed(site, count):
    """Most turns differ, but a run of them in the middle are all alike."""
    turns = [(f"Question {n}", f"Answer **{n}**.") for n in range(count)]
    turns[2:6] = [("yes", "Fine.")] * len(turns[2:6])
    for turn in turns:
        site.seed(CHAT, *turn)
    site.faults.scrolls = True
    return [Message(role, text) for t in turns for role, text in zip(("user", "assistant"), t)]  # noqa: B905


async def failure(attempt):
    with pytest.raises(ChatError) as caught:
        await attempt
    return caught.value


def codes(result):
    return [warning.code for warning in result.warnings]


@every_way("claude-wire", "chatgpt-page")
async def test_the_current_branch_is_read_whole_across_pages(site, read):
    expected = seed(site, 19)
    site.seed(OTHER, "Another chat", "Not this one.")
    site.faults.page_turns, site.faults.branches, site.faults.prefetches = 8, True, True
    conversation = await read()
    assert conversation.messages == expected
    assert (conversation.complete, conversation.warnings) == (True, [])
    title = "Question 0" if site.features.known_chat_list else ""
    assert (conversation.title, conversation.conversation_url) == (title, site.address(CHAT))
    assert site.prompts == []


@pytest.mark.parametrize(
    ("way", "option"),
    [
        pytest.param(("chatgpt", "wire"), "mapping", id="mapping"),
        matrix(("claude", "wire"), "legacy", id="legacy"),
        matrix(("perplexity", "wire"), "from_first", id="from-first"),
        matrix(("perplexity", "page"), "from_first", id="from-first-page"),
        matrix(("chatgpt", "page"), "classic", id="classic-page"),
        matrix(("deepseek", "wire"), "cached", id="cached"),
        matrix(("gemini", "wire"), "scrambled_wire", id="unknown-shape"),
        matrix(("claude", "wire"), "scrambled_wire", id="unknown-stream"),
        matrix(("chatgpt", "wire"), "service_worker", id="service-worker"),
        matrix(("perplexity", "wire"), "web_worker", id="web-worker"),
        matrix(("gemini", "page"), "reversed_thread", id="reversed"),
    ],
    indirect=["way"],
)
async def test_so_it_is_in_a_sites_other_forms(site, read, option):
    expected = seed(site, 19 if option.startswith("from") else 7)
    if hasattr(site.faults, option):
        setattr(site.faults, option, True)
    else:
        site.options |= {"layout": option} if option == "classic" else {option: True}
    site.faults.page_turns, site.faults.branches = 8, True
    conversation = await read()
    assert (conversation.messages, conversation.complete, codes(conversation)) == (
        expected,
        True,
        [],
    )


@by_wire("perplexity")
async def test_an_answer_reads_as_it_did_live_and_result_gives_the_same(
    site, ask, read, cdp_url, home
):
    needs(site, "known_history")
    site.reply(SOURCES, CITING)
    site.reply("A later answer.")
    prompt = "Tell me of tea.\n\n  Briefly, 日本語 😀"
    live = await ask(prompt, session="s")
    await ask(prompt, session="s")  # Only its id tells the first turn from this one.
    assert len(live.sources) == 2
    conversation = await read(live.conversation_url)
    assert conversation.messages[:2] == [
        Message("user", site.prompts[0]),
        Message("assistant", live.text, live.sources),
    ]
    assert (conversation.complete, conversation.warnings) == (True, [])

    for number in range(12):
        site.seed(site.generations[0].conversation, "More?", f"More {number}.")
    site.faults.page_turns, site.faults.scrolls = 6, True
    async with cdpchat.connect(cdp_url=cdp_url, home=home) as later:
        collected = await later.result(live.turn_id)
    assert (collected.text, collected.sources) == (live.text, live.sources)
    assert (collected.state, collected.capture, codes(collected)) == (
        "complete",
        "wire",
        ["READ_BACK"],
    )
    assert "history" in collected.warnings[0].message


@every_way("chatgpt-wire")
@pytest.mark.parametrize("status", [429, matrix(403)])
async def test_refused_paging_gives_what_came_and_says_so(site, read, status):
    if site.name not in PAGED:
        pytest.skip("the site sends its history at once")
    expected = seed(site, 19)
    site.faults.page_turns, site.faults.paging_status = 8, status
    conversation = await read()
    assert (conversation.messages, conversation.complete) == (expected[-16:], False)
    assert codes(conversation) == ["HISTORY_INCOMPLETE"]
    assert "beginning" in conversation.warnings[0].message
    assert f"HTTP {status}" in conversation.warnings[0].message


@every_way("deepseek-wire")
async def test_an_answer_that_is_still_being_written_is_said_to_be(site, chat, read):
    site.reply("The first half", gate := Gate(), " and the second.")
    async with chat.stream(site.name, "Go on") as turn:
        await gate.reached()
        conversation = await read(site.address(site.generations[0].conversation))
        gate.open()
        async for _ in turn:
            pass
    assert (conversation.complete, codes(conversation)) == (False, ["STILL_ANSWERING"])
    assert conversation.messages[0] == Message("user", "Go on")
    assert turn.answer.text == "The first half and the second."


@pytest.mark.parametrize(
    "way",
    [("chatgpt", "wire"), matrix(("deepseek", "wire")), matrix(("perplexity", "wire"))],
    indirect=True,
)
async def test_an_attachment_leaves_a_note_at_its_place(site, read):
    site.seed(CHAT, "Sum this up", "Done.", files=[File("plan.pdf", b"")])
    conversation = await read()
    note = f"[Not captured: the attachment plan.pdf. See <{site.address(CHAT)}>]"
    assert conversation.messages[0].text == f"Sum this up\n\n{note}"
    assert (conversation.complete, codes(conversation)) == (True, ["REPORT_NOT_CAPTURED"])


@every_way("chatgpt-wire")
async def test_what_is_no_conversation_gives_its_own_error(site, read):
    site.seed(OTHER, "Another chat", "Not this one.")
    assert (await failure(read(site.url))).code == "INVALID_REQUEST"
    assert site.page_loads == []
    assert (await failure(read())).code == "NOT_FOUND"
    site.faults.history_status = 429
    limited = await failure(read(site.address(OTHER)))
    assert (limited.code, limited.retry_after_s) == ("RATE_LIMITED", 50)
    site.faults.wall = "sign_in"
    assert (await failure(read(site.address(OTHER)))).code == "AUTH_REQUIRED"


@by_wire("chatgpt")
async def test_the_chats_are_listed_in_the_sites_order_and_nothing_said_is_kept(
    site, history, read, home, caplog
):
    caplog.set_level(logging.DEBUG, "cdpchat")
    ids = [f"{number}a1b2c3d4e5f6071" for number in range(4)]
    for number, each in enumerate(ids):
        site.seed(each, f"Zebra <{number}> & co", "Zebras are striped.")
    expected = [RecentChat(f"Zebra <{n}> & co", site.address(ids[n])) for n in (3, 2, 1, 0)]
    assert await history() == expected
    assert (await read(expected[0].conversation_url)).title == expected[0].title
    kept = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert caplog.text
    assert not any(b"Zebra" in each for each in (*kept, caplog.text.encode()))


@by_wire("deepseek")
@pytest.mark.parametrize(
    "sidebar", ["folded", *map(matrix, ("late", "empty", "changed", "missing", "signed-out"))]
)
async def test_only_a_list_that_is_found_empty_gives_no_chats(way, site, history, sidebar):
    site.faults.sidebar, site.faults.history_delay_s = sidebar, 3
    site.faults.signed_out = sidebar == "signed-out"
    if sidebar == "empty":
        assert await history() == []
        return
    site.seed(CHAT, "Tea", "Yes.")
    if sidebar == "changed":
        way.configure(recent={"item": [".gone"]})
    if sidebar in ("folded", "late"):
        assert await history() == [RecentChat("Tea", site.address(CHAT))]
    elif sidebar == "signed-out":
        assert (await failure(history())).code == "AUTH_REQUIRED"
    else:
        error = await failure(history())
        assert (error.code, "recent.item" in error.message) == ("SITE_CHANGED", True)
