"""DeepSeek's decoder on made-up streams and a recording, and its hooks on made-up pages."""

import json
import time

import cattrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat_drivers import live_text
from cdpchat_drivers.catalog import builtin_site_tables
from cdpchat_drivers.deepseek import Decoder, citations
from cdpchat_drivers.events import (
    Continues,
    Finished,
    Located,
    Notice,
    Refused,
    Served,
    Source,
    TextReplace,
    WireEvent,
)
from cdpchat_drivers.markdown import read_saved_page
from cdpchat_drivers.site import PageHooks
from cdpchat_drivers.wire import Asked, Request, Upload, WireError
from tests.drivers.decoding import Seen, fractions, split

CHAT = "0b7e4c1a-52d3-4f6e-9a10-3c5d7e9f1b24"
LAST = "response/fragments/-1"


def request(action="completion", **body):
    body = {"chat_session_id": CHAT} | body
    return Request(f"https://chat.deepseek.com/api/v0/chat/{action}", json.dumps(body).encode())


def named(name, **data):
    return f"event: {name}\ndata: {json.dumps(data)}\n\n".encode()


def patch(v, p=None, o=None):
    return {key: value for key, value in {"p": p, "o": o}.items() if value is not None} | {"v": v}


def stream(*items):
    return b"".join(
        item if isinstance(item, bytes) else f"data: {json.dumps(item)}\n\n".encode()
        for item in items
    )


def fragment(content, type="RESPONSE", id=9, **fields):
    return {"id": id, "type": type, "content": content} | fields


def snapshot(*fragments, **fields):
    return patch({"response": {"message_id": 2, "status": "WIP", "fragments": fragments} | fields})


def more(text):
    return patch(text, f"{LAST}/content", "APPEND")


def add(*fragments):
    return patch(fragments, "response/fragments", "APPEND")


def status(word):
    return patch(word, "response/status", "SET")


def result(name, cite_index=None):
    return {"url": f"https://{name}.example/", "title": name.title(), "cite_index": cite_index}


def reply(code=0, biz_code=0, **details):
    data = {"biz_code": biz_code, "biz_msg": "", "biz_data": details or None}
    return json.dumps({"code": code, "msg": "", "data": None if code else data}).encode()


READY = named("ready", request_message_id=1, response_message_id=2, model_type="default")
CLOSE = named("close", click_behavior="none", auto_resume=False)
END = stream(status("FINISHED"), CLOSE)


def read(reader, *chunks):
    return [event for chunk in chunks for event in reader.feed(chunk)] + reader.close()


def decode(*items, **body):
    return Seen(read(Decoder().open(request(**body)), stream(*items)))


def replay(*items):
    return Seen(read(Decoder().open_recording(), stream(*items)))


RESEARCHED = stream(
    READY,
    snapshot(fragment("Owls", "THINK", 1)),
    more(" first."),
    b":\n\n",
    add(fragment(None, "TOOL_SEARCH", 2, results=[])),
    patch([result("barn"), result("snowy")], f"{LAST}/results", "SET"),
    add(
        fragment(None, "TOOL_OPEN", 3), fragment("Skimming", "TIP", 4), fragment("Ok.", "THINK", 5)
    ),
    patch(
        [patch(result("snowy"), "result"), patch("FINISHED", "status")], f"{LAST[:-1]}3", "BATCH"
    ),
    add(fragment("雪 owls", id=6, references=[])),
    more(" hunt[refer"),
    patch(
        [
            patch("ence:0][reference:1]", "content", "APPEND"),
            patch([{"id": 2, "type": "TOOL_SEARCH"}, {"id": 3, "type": "TOOL_OPEN"}], "references"),
        ],
        LAST,
        "BATCH",
    ),
    more(" "),
    patch("\ud83e"),
    patch("\udd89"),
    END,
)


def test_a_researched_answer():
    seen = decode(RESEARCHED)
    assert seen.deltas == ["雪 owls", " hunt", "[2]", " ", "🦉"]
    assert seen.reasoning == "Owls first.\n\nOk."
    assert seen.sources == [
        Source(1, "Barn", "https://barn.example/"),
        Source(2, "Snowy", "https://snowy.example/"),
    ]
    assert seen.phases == ["thinking", "searching", "thinking", "answering"]
    assert seen.verdict == Finished()


@given(fractions)
def test_the_bytes_may_be_split_anywhere(cuts):
    assert read(Decoder().open(request()), *split(RESEARCHED, cuts)) == decode(RESEARCHED).events


@pytest.mark.parametrize("paste", [bytes, lambda body: body.replace(b"\n\n", b"\r\n")])
def test_the_recording(captures, paste):
    body = paste((captures / "deepseek" / "completion-plain-2025-11-22.sse").read_bytes())
    seen = Seen(read(Decoder().open_recording(), *(bytes([byte]) for byte in body)))
    assert (len(seen.text), seen.reasoning, seen.sources) == (157, "", [])
    assert seen.verdict == Finished()


# Patches


def test_path_and_operation_are_inherited_separately():
    seen = decode(
        snapshot(fragment("a", "THINK"), fragment("b")),
        patch("1", "response/fragments/0/content", "APPEND"),
        patch("2", f"{LAST}/content"),
        patch("  "),
        patch("c", o="SET"),
        patch("WIP", "response/status"),
        patch("FINISHED"),
    )
    assert (seen.reasoning, seen.deltas, seen.text) == ("a1", ["b", "2", "  "], "c")
    assert seen.verdict == Finished()


def test_a_batch_neither_inherits_nor_bequeaths():
    inner = patch([patch("!", "content", "APPEND"), patch("?")], "fragments/-1", "BATCH")
    seen = decode(
        snapshot(fragment("a")),
        more("b"),
        patch([inner], "response", "BATCH"),
        patch([patch("FINISHED", "status")]),
    )
    assert (seen.text, seen.verdict) == ("ab!?", Finished())


@pytest.mark.parametrize(
    "sign",
    [
        patch("FINISHED", f"{LAST}/status", "SET"),
        patch("FINISHED", "response/quasi_status", "SET"),
        named("finish"),
        b"data: [DONE]\n\n",
        stream(status("SOMETHING_NEW"), CLOSE),
    ],
)
def test_what_is_not_the_end(sign):
    assert decode(READY, snapshot(fragment("a")), sign).verdict is None


def test_every_answer_fragment_counts():
    parts = [fragment("On"), fragment("e."), fragment("Looking", "SEARCH"), fragment("Two.")]
    assert decode(snapshot(*parts), END).text == "One.\n\nTwo."


@pytest.mark.parametrize(
    "oddity",
    [
        patch("lost", "response/fragments/7/content", "APPEND"),
        {"delta": "elsewhere"},
    ],
)
def test_prose_in_an_unknown_place_raises_doubt(oddity):
    seen = decode(snapshot(fragment("a")), oddity, END)
    assert (seen.text, seen.verdict) == ("a", Finished(doubtful=True))


@pytest.mark.parametrize(
    "body",
    [
        stream(snapshot(), patch("x", f"{LAST}/content", "SPLICE")),
        stream(more("no snapshot")),
        stream({"choices": [1]}),
        b"data: secret words\n\n",
        b'{"secret": 1}',
        b"<html>secret</html>",
    ],
)
@pytest.mark.parametrize("how", [decode, replay])
def test_another_format_is_an_error_that_quotes_nothing(how, body):
    with pytest.raises(WireError) as caught:
        how(body)
    assert "secret" not in str(caught.value)


# Citations


def searched(*results):
    return fragment("Found pages", "SEARCH", 1, results=results)


@given(fractions)
def test_no_half_marker_shows_wherever_the_text_is_split(cuts):
    search = searched(result("a", 3), result("b", 1), result("a", 2))
    text = "x[citation:1][citation:2] y[citation:8] [c] `[citation:9]`[citation:3, 1]["
    seen = decode(snapshot(search, fragment("")), *map(more, split(text, cuts)), END)
    assert "".join(seen.deltas) == seen.text == "x[2][1] y [c] `[citation:9]`[1][2]["
    assert len(seen.sources) == 2


def test_a_search_sent_twice_lists_its_pages_once():
    search = searched(result("a", 1))
    assert len(decode(snapshot(search), add(search, fragment("x")), END).sources) == 1


def test_a_marker_that_is_explained_late_is_put_back():
    seen = decode(
        snapshot(searched(result("a")), fragment("x[citation:1] y")),
        patch(1, "response/fragments/0/results/0/cite_index", "SET"),
        END,
    )
    assert (seen.deltas, seen.all(TextReplace)) == (["x y"], [TextReplace("x[1] y")])


def test_references_are_counted_in_their_own_fragment():
    opened = [fragment(None, "TOOL_OPEN", n, result=result(f"p{n}")) for n in (1, 2)]
    cites = [fragment("x[reference:0]", references=[{"id": n}]) for n in (2, 1)]
    assert decode(snapshot(*opened, *cites), END).text == "x[2]x[1]"


# Endings


@pytest.mark.parametrize("word", ["INCOMPLETE", "TIMEOUT", "CONTEXT_LENGTH_EXCEEDED"])
def test_an_answer_cut_short(word):
    seen = decode(snapshot(fragment("half[cita")), status(word), CLOSE)
    assert (seen.text, seen.verdict) == ("half", Finished(truncated=True))


@pytest.mark.parametrize("word", ["INCOMPLETE", "FINISHED"])
def test_reasoning_alone_is_no_answer(word):
    assert (
        decode(snapshot(fragment("Hm", "THINK")), status(word), CLOSE).verdict.code == "SITE_ERROR"
    )


@pytest.mark.parametrize("how", [decode, replay])
def test_a_withdrawn_answer_is_taken_back(how):
    refusal = fragment("Not this topic.", "TEMPLATE_RESPONSE")
    seen = how(
        snapshot(searched(result("a", 1)), fragment("Hm", "THINK"), fragment("It was")),
        patch([patch("FINISHED", "quasi_status")], "response", "BATCH"),
        patch([patch("CONTENT_FILTER", "status"), patch([refusal], "fragments")]),
    )
    assert (seen.deltas, seen.text, seen.reasoning, seen.sources) == (["It was"], "", "", [])
    assert seen.verdict.code == "SITE_ERROR"
    assert seen.verdict.reason.endswith("Not this topic.")


def test_a_hint_can_clear_the_answer_and_let_it_go_on():
    hint = named("hint", type="warning", content="Trying again", clear_response=True)
    seen = decode(snapshot(fragment("old")), hint, more("new"), END)
    assert (seen.text, seen.all(Notice)) == ("new", [Notice("SITE_NOTICE", "Trying again")])


@pytest.mark.parametrize("name", ["hint", "toast"])
@pytest.mark.parametrize(
    ("reason", "code"),
    [
        ("rate_limit_reached", "RATE_LIMITED"),
        ("parallel_chat_limit", "RATE_LIMITED"),
        ("input_exceeds_limit", "INVALID_REQUEST"),
        ("context_length_exceeded", "INVALID_REQUEST"),
        ("expert_busy_use_default", "MODEL_UNAVAILABLE"),
        ("server_busy", "SITE_ERROR"),
        ("unheard_of", "SITE_ERROR"),
    ],
)
def test_errors_in_the_stream(name, reason, code):
    verdict = decode(READY, named(name, type="error", content="稍后", finish_reason=reason)).verdict
    assert (verdict.code, verdict.reason[-2:]) == (code, "稍后")


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (reply(40003), "AUTH_REQUIRED"),
        (reply(40012), "AUTH_REQUIRED"),
        (reply(40303), "AUTH_REQUIRED"),
        (reply(40029), "RATE_LIMITED"),
        (reply(50006), "RATE_LIMITED"),
        (reply(40301), "SITE_ERROR"),
        (reply(biz_code=3), "INVALID_REQUEST"),
        (reply(biz_code=11), "RATE_LIMITED"),
        (reply(biz_code=15), "RATE_LIMITED"),
        (reply(biz_code=99), "SITE_ERROR"),
    ],
)
def test_refusals_as_json(body, code):
    assert decode(body).verdict.code == replay(body).verdict.code == code


@pytest.mark.parametrize("biz_code", [5, 14])
def test_a_mute_says_how_long_it_lasts(biz_code, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    verdict = decode(reply(biz_code=biz_code, is_muted=1, mute_until=1_800_000_600.5)).verdict
    assert (verdict.code, verdict.retry_after_s) == ("RATE_LIMITED", 601)


# Several responses

WHOLE = snapshot(fragment("one two three"), status="FINISHED")["v"]["response"]


@pytest.mark.parametrize(
    "rest",
    [
        stream(READY, snapshot(fragment("one two th")), more("ree"), END),
        stream(snapshot(fragment("o")), more("ne two three"), END),
        reply(biz_code=22, **WHOLE),
        reply(biz_code=22, response=WHOLE),
    ],
)
@pytest.mark.parametrize("action", ["resume_stream", "continue"])
def test_a_resumed_answer_repeats_nothing(action, rest):
    decoder = Decoder()
    events = read(decoder.open(request()), stream(READY, snapshot(fragment("one two")), b"data: {"))
    assert events[-1] == Continues()
    seen = Seen(events + read(decoder.open(request(action, message_id=2)), rest))
    assert ("".join(seen.deltas), seen.all(TextReplace)) == ("one two three", [])
    assert seen.verdict == Finished()


def test_a_close_that_announces_a_resume_is_not_the_end():
    seen = decode(snapshot(fragment("a")), status("INCOMPLETE"), named("close", auto_resume=True))
    assert (seen.verdict, seen.events[-1]) == (None, Continues())


def test_the_response_that_was_replaced_is_not_heard():
    decoder = Decoder()
    first = decoder.open(request())
    first.feed(stream(snapshot(fragment("a"))))
    decoder.open(request("resume_stream")).feed(stream(snapshot(fragment("ab"))))
    assert read(first, stream(more("b"), status("INCOMPLETE"), CLOSE)) == []


def test_resumes_of_other_answers_are_not_read():
    decoder, other = Decoder(), stream(snapshot(fragment("theirs")), END)
    assert read(decoder.open(request("resume_stream")), other) == []
    decoder.open(request()).feed(READY)
    for body in ({"message_id": 8}, {"chat_session_id": "another"}):
        assert read(decoder.open(request("resume_stream", **body)), other) == []


def test_a_recording_of_several_responses_gives_the_last():
    broke_off = stream(READY, snapshot(fragment("Hm", "THINK")), status("INCOMPLETE"), CLOSE)
    for seen in (replay(broke_off), replay(broke_off, READY)):
        assert (seen.reasoning, seen.verdict) == ("Hm", None)
    seen = replay(broke_off, READY, snapshot(fragment("Hm.", "THINK"), fragment("So")), END)
    assert (seen.reasoning, seen.text, seen.verdict) == ("Hm.", "So", Finished())
    seen = replay(RESEARCHED, named("ready", response_message_id=4), snapshot(fragment("B")), END)
    assert (seen.reasoning, seen.text, seen.sources) == ("", "B", [])


# Requests


def test_the_conversation_and_the_model_asked_for_come_from_the_request():
    seen = decode(READY, model_type="expert")
    assert seen.all(Located) == [Located(f"/a/chat/s/{CHAT}", "2")]
    assert seen.all(Served) == [Served("default", "expert")]
    assert decode(READY, model_type=None).all(Served) == [Served("default")]
    assert decode(READY, chat_session_id="../../x").all(Located) == []


def test_what_a_send_asks():
    assert Decoder().asked(request(prompt="Hi", ref_file_ids=["f"])) == Asked("Hi", False, 1)
    assert Decoder().asked(Request("", b"\xff")) == Asked(None, False, None)


def test_only_a_parsed_file_is_accepted():
    states = ["PENDING", "PARSING", "SUCCESS", "FAILED"]
    polled = reply(files=[{"id": state.lower(), "status": state} for state in states])
    uploads_in = Decoder().uploads_in
    assert uploads_in(polled) == [Upload("success", True), Upload("failed", False)]
    assert uploads_in(polled[:-9]) == uploads_in(reply(id="f", status="PENDING")) == []
    assert uploads_in(reply(biz_code=9)) == [Upload("", False)]


# Any input

WORDS = "response fragments content status type id references results result url cite_index"
KEYS = st.sampled_from([*WORDS.split(), "-1", "0", "model", "message_id"])
VALUES = st.recursive(
    st.sampled_from([None, 0, 2, 1.5, "", "RESPONSE", "FINISHED", "[reference:0]", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
PATHS = st.tuples(st.sampled_from(["", "response/", f"{LAST}/"]), KEYS).map("".join)
PATCHES = st.builds(
    patch, VALUES, st.none() | PATHS, st.sampled_from([None, "SET", "APPEND", "APPEND", "BATCH"])
)


@settings(max_examples=200)
@given(st.lists(PATCHES | st.binary(max_size=9), max_size=5), st.sampled_from([decode, replay]))
def test_junk_gives_events_or_a_wire_error(junk, how):
    try:
        seen = how(snapshot(fragment("a")), *junk, END)
    except WireError as error:
        assert error.__cause__ is None  # A cause would hold the bytes, which can hold a token.
    else:
        assert all(isinstance(event, WireEvent) for event in seen.events)
        assert isinstance(seen.verdict, Finished | Refused | None)
        assert not any("\ud800" <= letter <= "\udfff" for letter in seen.text + seen.reasoning)


def test_a_megabyte_is_handled_a_fixed_number_of_times(monkeypatch):
    handled = []

    def counting(function, measure):
        def counted(argument):
            outcome = function(argument)
            handled.append(len(measure(argument, outcome)))
            return outcome

        return counted

    monkeypatch.setattr(live_text, "join", counting(live_text.join, lambda _, text: text))
    scan = counting(citations._unfinished_from, lambda text, _: text)
    monkeypatch.setattr(citations, "_unfinished_from", scan)
    piece = [patch("w" * 500 + "[citation:1]", "content", "APPEND"), patch([{}], "references")]
    head = snapshot(searched(result("a", 1)), fragment("[citation:7]", references=[]))
    seen = decode(head, *[patch(piece, LAST, "BATCH")] * 2000, END)
    assert len(seen.text) == 2000 * 503
    assert sum(handled) < 6 * len(seen.text)


# The page

CITE = '<span class="ds-markdown-cite"><span style="opacity:0">-</span><span>7</span></span>'
BODY = f"""<p>Use this<a href="https://a.example/">{CITE}</a>:</p>
<div class="md-code-block"><div><div class="md-code-block-banner"><div><span>python</span></div>
<div><div role="button"><span>复制</span></div></div></div></div><pre><span>if x:</span>
<span>    y()</span></pre></div>
<div class="ds-scroll-area"><table><tr><th>k</th></tr><tr><td>v</td></tr></table></div>"""


def saved(html):
    hooks = cattrs.structure(builtin_site_tables()["deepseek"]["page"], PageHooks)
    return read_saved_page(html, hooks, "https://chat.deepseek.com/")


def exchange(body, question="fbb737a4", answer="ds-assistant-message-main-content"):
    return f"""<div class="ds-message"><div class="{question}">Q</div></div>
    <div class="ds-message"><div>已思考</div>
    <div class="ds-think-content"><div class="ds-markdown"><p>Hm.</p></div></div>
    <div class="ds-markdown {answer}">{body}</div></div>"""


@pytest.mark.parametrize("question", ["ds-collapsible-text", "fbb737a4", "_0a1b2c3"])
@pytest.mark.parametrize("answer", ["ds-assistant-message-main-content", ""])
def test_a_saved_page(question, answer):
    page = saved(exchange("<p>Old</p>", question, answer) + exchange(BODY, question, answer))
    assert page.text.startswith("Use this[1]:\n\n```python\nif x:\n    y()\n```\n\n| k")
    assert (page.reasoning, [s.url for s in page.sources]) == ("Hm.", ["https://a.example/"])


@pytest.mark.parametrize("classes", ["ds-button--primary ds-button--circle", "ds-icon-button"])
@pytest.mark.parametrize(("icon", "generating"), [("M8.3125 1", False), ("M2 4.88C2", True)])
def test_only_the_icon_tells_stop_from_send(classes, icon, generating):
    control = f'<div role="button" class="{classes}"><svg><path d="{icon}"></path></svg></div>'
    assert saved(exchange("<p>A</p>") + control).generating is generating
