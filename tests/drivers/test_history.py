"""Each site's history, from recordings and from bodies in the shapes that its notes give."""

import json
import sys
from urllib.parse import urlencode

import pytest

from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.claude.protobuf import from_tree
from cdpchat_drivers.wire import Request, WireError
from tests.selection import matrix
from tests.standins import Source
from tests.standins.gemini.research import START, Research

ID = "0a1b2c3d"
RPC = "https://claude.ai/claudeai-rpc/a.ConversationService"


def read(site, *responses, conversation=ID):
    history = new_decoder(site).history(conversation)
    for request, body in responses:
        if sink := history.open(request):
            sink(body if isinstance(body, bytes) else json.dumps(body).encode())
    return history


def said(history):
    return [(turn.prompt, turn.text) for turn in history.turns()]


def framed(tree):
    payload = from_tree(tree)
    return b"\0" + len(payload).to_bytes(4) + payload


def test_perplexitys_recorded_thread(captures):
    body = (captures / "perplexity/thread-multiturn-2026-08-01.json").read_bytes()
    history = read("perplexity", (Request(f"https://p.ai/rest/thread/{ID}"), body))
    first, second = history.turns()
    assert (history.lacks, history.title[:32]) == (None, "what is the capital of Australia")
    assert second.prompt == "and what is the capital of New Zealand"
    assert [(len(t.text), len(t.sources), t.end) for t in (first, second)] == [
        (1467, 15, "whole"),
        (1017, 10, "whole"),
    ]
    assert first.text.endswith("whole federation.[13][4][2]")


def test_claudes_recorded_timeline(captures):
    recording = json.loads((captures / "claude/timeline-two-turns-2026-10.json").read_bytes())
    stream = Request(f"{RPC}/StreamTimeline"), b"".join(map(framed, recording["frames"]))
    updates = [dict(dict(frame)[1]).get(1, []) for frame in recording["frames"] if frame]
    named = next(dict(value)[2] for update in updates for field, value in update if field == 3)
    history = read("claude", stream, conversation=named)
    expected = recording["expectTurns"]
    assert said(history)[-2:] == [(turn["promptText"], turn["outputText"]) for turn in expected]
    assert history.turns()[-1].ids == (expected[-1]["messageId"],)
    assert read("claude", stream).pages == 0


def windows(count):
    """The turns of each page, newest first, with its own cursor and the next."""
    for end in range(count, 0, -5):
        yield range(end - 5, end), f"at{end}" * (end < count), f"at{end - 5}" * (end > 5)


def chatgpt_message(id_, role, text, **more):
    content = {"content_type": "text", "parts": [text]}
    return {"id": id_, "author": {"role": role}, "content": content, **more}


def chatgpt(count, chat=ID):
    for turns, cursor, older in windows(count):
        sides = (("user", "Q"), ("tool", "T"), ("assistant", "A"))
        messages = [chatgpt_message(f"{s}{n}", role, f"{s}{n}") for n in turns for role, s in sides]
        more = {"has_previous_page": bool(older), "start_cursor": older}
        path = f"/backend-api/conversations/{chat}" + f"/messages?before={cursor}" * bool(cursor)
        yield Request(path), {"messages": messages, "page_info": more}


def claude(count, chat=ID):
    for turns, cursor, older in windows(count):
        update = []
        for n in turns:
            for key, role, parent in ((f"Q{n}", 1, f"A{n - 1}" * bool(n)), (f"A{n}", 2, f"Q{n}")):
                update += [
                    [3, [[1, key], [2, chat], [3, role], [6, 1], [7, 1], [11, parent]]],
                    [4, [[1, key], [2, key], [4, 1]]],
                    [5, [[1, key], [2, key], [4, 1], [9, key]]],
                ]
        if cursor:
            reply = [[1, update], *[[2, older]] * bool(older)]
            yield Request(f"{RPC}/ReadConversationHistory"), from_tree(reply)
        else:
            update += [[1, 1], [2, [[1, chat], [7, f"A{count - 1}"]]], *[[29, older]] * bool(older)]
            yield Request(f"{RPC}/StreamTimeline"), framed([[1, [[1, update]]]])


def gemini(count, chat=ID):
    for turns, cursor, older in windows(count):
        saved = [[[f"c_{chat}", f"r_{n}"], 0, [[f"Q{n}"]], [[["rc", [f"A{n}"]]]]] for n in turns]
        call = ["hNvQHb", json.dumps([f"c_{chat}", 5, cursor or None])]
        request = Request("/data/batchexecute", urlencode({"f.req": json.dumps([[call]])}).encode())
        yield request, [["wrb.fr", "hNvQHb", json.dumps([saved[::-1], older or None])]]


def perplexity(count, chat=ID):
    for turns, cursor, older in windows(count):
        entries = [
            {
                "backend_uuid": str(n),
                "query_str": f"Q{n}",
                "status": "COMPLETED",
                "blocks": [{"intended_usage": "ask_text", "markdown_block": {"answer": f"A{n}"}}],
            }
            for n in turns
        ]
        page = {"entries": entries, "has_next_page": bool(older), "next_cursor": older}
        yield Request(f"/rest/thread/{chat}?from_first=false&cursor={cursor}"), page


def deepseek(count, chat=ID):
    messages = [
        {
            "message_id": 2 * n + side,
            "parent_id": 2 * n + side - 1 or None,
            "role": role,
            "status": "FINISHED",
            "fragments": [{"type": kind, "content": f"{letter}{n}"}],
        }
        for n in range(count)
        for side, role, kind, letter in (
            (1, "USER", "REQUEST", "Q"),
            (2, "ASSISTANT", "RESPONSE", "A"),
        )
    ]
    details = {"chat_session": {"current_message_id": 2 * count}, "chat_messages": messages}
    yield Request(f"/history_messages?chat_session_id={chat}"), {"data": {"biz_data": details}}


PAGED = [chatgpt, claude, gemini, perplexity]


@pytest.mark.parametrize("site", [*PAGED, deepseek])
@pytest.mark.parametrize("quarter", [25, matrix(125)])
def test_the_steps_are_in_proportion_to_the_turns(site, quarter):
    def steps(count):
        responses, lines = [*site(count)], 0

        def trace(frame, event, argument):
            nonlocal lines
            lines += 1
            return trace

        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            turns = said(history := read(site.__name__, *responses))
        finally:
            sys.settrace(earlier)
        assert (turns, history.lacks) == ([(f"Q{n}", f"A{n}") for n in range(count)], None)
        return lines

    steps(5)  # The decoder is imported.
    assert steps(4 * quarter) < 4.1 * steps(quarter)


@pytest.mark.parametrize("site", [*PAGED, deepseek])
def test_another_chat_and_a_repeated_page_add_nothing(site):
    ours = [*site(10)]
    history = read(site.__name__, *site(20, "another"), *ours, *ours[-1:], *site(15, "another"))
    assert (said(history), history.lacks) == ([(f"Q{n}", f"A{n}") for n in range(10)], None)


@pytest.mark.parametrize("site", PAGED)
def test_a_page_after_a_missed_one_does_not_make_it_whole(site):
    newest, _, oldest = site(15)
    history = read(site.__name__, newest, oldest)
    if site is claude:  # Its pages are tied only by their messages' parents.
        with pytest.raises(WireError):
            history.turns()
    else:
        assert (len(history.turns()), history.lacks) == (5, "older")


@pytest.mark.parametrize(("site", "key"), [(chatgpt, "page_info"), (perplexity, "has_next_page")])
def test_a_page_that_does_not_say_if_there_is_more_is_not_taken_for_all(site, key):
    request, page = next(site(10))
    page["renamed"] = page.pop(key)
    with pytest.raises(WireError):
        read(site.__name__, (request, page))


def test_what_deepseek_sends_beyond_its_cache_is_not_taken_for_all():
    [(request, reply)] = deepseek(5)
    del reply["data"]["biz_data"]["chat_messages"][:4]
    with pytest.raises(WireError):
        read("deepseek", (request, reply)).turns()


def test_chatgpts_research_gives_its_report_and_not_its_acknowledgement():
    def history(state):
        app = {
            "attribution_id": "connector_openai_deep_research",
            "widget_state": json.dumps(state),
        }
        messages = [
            chatgpt_message(
                "q", "user", "[$deep-research](app://connector_openai_deep_research) Tea"
            ),
            chatgpt_message("t", "tool", "", metadata={"chatgpt_sdk": app}),
            chatgpt_message("a", "assistant", "I have begun.", end_turn=True),
        ]
        page = {"messages": messages, "page_info": {"has_previous_page": False}}
        return read("chatgpt", (Request(f"/backend-api/conversations/{ID}"), page))

    report = chatgpt_message("r", "assistant", "# Tea")
    assert said(history({"status": "completed", "report_message": report})) == [("Tea", "# Tea")]
    assert history({"status": "researching"}).turns()[0].end == "open"


def test_geminis_research_gives_its_report_with_its_sources():
    def turn(run):
        rich, documents = run.slots(START)
        rich = [{str(slot + 1): value for slot, value in rich.items()}]
        candidate = ["rc", ["I am on it."], {"13": rich, "31": documents}]
        page = [[[[f"c_{ID}", "r_1"], None, [[START]], [[candidate]]]]]
        reply = [["wrb.fr", "hNvQHb", json.dumps(page)]]
        return read("gemini", (next(gemini(5))[0], reply)).turns()[0]

    run = Research("Tea is old. [cite: 4]", {4: Source("Tea", "https://tea.example/")})
    assert turn(run).end == "open"
    run.done = True
    done = turn(run)
    assert (done.text, done.end) == ("Tea is old.[1]", "whole")
    assert [source.url for source in done.sources] == ["https://tea.example/"]
