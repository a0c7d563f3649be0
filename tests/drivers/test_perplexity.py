"""The decoder on made-up streams."""

import json
from contextlib import suppress
from functools import reduce
from operator import getitem

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from cdpchat_drivers import live_text
from cdpchat_drivers.catalog import builtin_site_tables
from cdpchat_drivers.events import (
    Finished,
    Located,
    Notice,
    Refused,
    Served,
    Source,
    TextDelta,
    TextReplace,
)
from cdpchat_drivers.perplexity import Decoder
from cdpchat_drivers.wire import Asked, Request, Upload, WireError
from tests.drivers.decoding import ASK, Seen, decode, fractions, split, sse

TOKEN = "tok-5ecre7"
WALL = {"name": "fraud_authwall_upsell", "upsell_type": "LOGIN"}
QUOTA = {"name": "advanced_models_quota_low", "title": "Running low", "description": "2 left"}


def frame(*blocks, **fields):
    envelope = {"backend_uuid": "b1", "read_write_token": TOKEN, "status": "PENDING"}
    return envelope | {"final_sse_message": False, "blocks": blocks} | fields


def last(*blocks, **fields):
    return frame(*blocks, **{"status": "COMPLETED", "final_sse_message": True} | fields)


def item(*chunks, text="", variant="answer"):
    payload = {"text_payload": {"chunks": chunks, "text": text, "variant": variant}}
    return {"type": "WORKFLOW_ITEM_TEXT", "payload": payload}


def workflow(*items):
    return {"intended_usage": "workflow_root", "workflow_block": {"steps": [{"items": items}]}}


def diff(op, path, value=None, usage="workflow_root", field="workflow_block"):
    patches = [{"op": op, "path": path, "value": value}]
    return {"intended_usage": usage, "diff_block": {"field": field, "patches": patches}}


def chunk(index, text, of=0, op="add"):
    return diff(op, f"/steps/0/items/{of}/payload/text_payload/chunks/{index}", text)


def ask_text(*chunks, usage="ask_text", **fields):
    return {"intended_usage": usage, "markdown_block": {"chunks": chunks} | fields}


def results(*entries):
    return {"intended_usage": "web_results", "web_result_block": {"web_results": entries}}


def streamed(first, *rest):
    return [frame(workflow(item(first))), *(frame(chunk(i, c)) for i, c in enumerate(rest, 1))]


def reconnect(turn_id):
    return Request(f"{ASK.url}/reconnect/{turn_id}")


def test_a_whole_turn():
    about = {"thread_url_slug": "tea", "display_model": "turbo", "user_selected_model": "big"}
    tea = {"name": "Tea", "url": "https://example.org/tea"}
    seen = decode(
        sse(
            frame(workflow(), results(tea), **about),
            frame(workflow(item("Hm", variant="thinking")), **about),
            frame(chunk(1, "m."), **about),
            frame(diff("add", "/steps/0/items/1", item("Tea is")), **about),
            frame(chunk(1, " hot.[1]", of=1), text_completed=True, final=True, **about),
            last(workflow(item(text="Hmm.", variant="thinking"), item(text="Tea is hot.[1]"))),
        )
    )
    assert seen.deltas == ["Tea is", " hot.[1]"]
    assert seen.reasoning == "Hmm."
    assert seen.phases == ["searching", "thinking", "answering"]
    assert seen.sources == [Source(1, "Tea", "https://example.org/tea")]
    assert seen.all(Served | Located) == [Located("/search/tea", "b1"), Served("turbo", "big")]
    assert seen.verdict == Finished()


def test_the_older_place_is_read_once():
    both = [ask_text("One"), ask_text("One", usage="ask_text_0_markdown")]
    more = diff("add", "/chunks/1", " two", "ask_text", "markdown_block")
    offset = ask_text(" three", chunk_starting_offset=2)
    seen = decode(sse(frame(*both), frame(more), frame(offset), last()))
    assert (seen.deltas, seen.verdict) == (["One", " two", " three"], Finished())


def test_several_answers_are_joined_and_narration_is_left_out():
    narration = {"type": "WORKFLOW_ITEM_CONTENT", "payload": {"text": "Let me look. " * 9}}
    seen = decode(sse(frame(workflow(item("A"))), last(workflow(item("A"), narration, item("B")))))
    assert (seen.deltas, seen.verdict) == (["A", "\nB"], Finished())


@pytest.mark.parametrize("in_item", [False, True])
def test_a_research_report_comes_before_its_cover_note(in_item):
    def report(text):
        assets = {"assets": [{"research_report": {"source_content": text}}]}
        if in_item:
            return workflow(
                {"type": "WORKFLOW_ITEM_SOURCES", "payload": {"sources_payload": assets}}
            )
        return {"intended_usage": "unified_assets", "unified_assets_block": assets}

    seen = decode(sse(frame(report("# Te")), frame(report("# Tea")), last(ask_text("Done."))))
    assert (seen.deltas, seen.verdict) == (["# Te", "a", "\n\nDone."], Finished())


def test_the_steps_are_a_last_resort():
    steps = [{"step_type": "FINAL", "content": {"answer": json.dumps({"answer": "Yes"})}}]
    assert decode(sse(last(text=json.dumps(steps)))).text == "Yes"


def test_a_result_with_no_address_keeps_its_number():
    seen = decode(sse(frame(results({"name": "notes.pdf"}, None, {"url": "https://c.test/"}))))
    assert seen.sources == [Source(1, "notes.pdf", ""), Source(3, *["https://c.test/"] * 2)]


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (last(workflow(item("a[2]", "b", text="a[1]b"))), "a[1]b"),
        (last(workflow(item(text="a[2]"))), "a[2]"),
        (frame(chunk(0, "x", op="replace")), "xb"),
        (frame(chunk(0, "x")), "xa[2]b"),
        (frame(chunk(0, None, op="remove")), "b"),
    ],
)
def test_a_rewrite_is_not_passed_off_as_an_addition(change, text):
    seen = decode(sse(*streamed("a[2]", "b"), change))
    assert seen.all(TextDelta | TextReplace)[2:] == [TextReplace(text)]


def test_half_a_marker_or_character_is_held_back():
    seen = decode(sse(*streamed("a[", "1", "2][", "x \ud83c", "\udf75 [3")))
    assert seen.deltas == ["a", "[12]", "[x ", "🍵 ", "[3"]


@pytest.mark.parametrize(
    "frames",
    [
        [last(ask_text(answer="Inscrivez-vous."), upsell_information=WALL)],
        [*streamed("Sign up and ", "repeat your request."), last(upsell_information=WALL)],
        [last(upsell_information={"upsell_type": "LOGIN"})],
    ],
)
def test_the_login_wall_is_no_answer(frames):
    seen = decode(sse(*frames))
    assert (seen.text, seen.verdict.code) == ("", "AUTH_REQUIRED")


@pytest.mark.parametrize("chunks", [("Sign", " up"), ("Sign up and", " win")])
def test_an_answer_may_start_like_the_wall(chunks):
    seen = decode(sse(*streamed(*chunks), last(upsell_information={"upsell_type": "LOGIN"})))
    assert (seen.text, seen.verdict) == ("".join(chunks), Finished())


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"error_code": "PRO_TIER_RATE_LIMITED"}, "RATE_LIMITED", "PRO_TIER"),
        ({"error_code": "INVALID_MODEL_SELECTION"}, "MODEL_UNAVAILABLE", "INVALID_MODEL"),
        ({"status": "failed", "text": "It broke."}, "SITE_ERROR", "It broke."),
        ({"error_message": f"bad token {TOKEN}"}, "SITE_ERROR", "bad token"),
        ({"upsell_information": QUOTA}, "RATE_LIMITED", "2 left"),
    ],
)
def test_refusals(fields, code, words):
    seen = decode(sse(frame(), last(**fields)))
    assert seen.verdict.code == code
    assert words in seen.verdict.reason
    assert TOKEN not in repr(seen)


def test_a_low_quota_is_one_warning():
    seen = decode(
        sse(frame(upsell_information=QUOTA), last(ask_text("Hi"), upsell_information=QUOTA))
    )
    assert seen.all(Notice) == [Notice("QUOTA_LOW", "Running low: 2 left")]
    assert seen.verdict == Finished()


def test_only_a_completed_stream_finishes():
    end = b"event: end_of_stream\ndata: {}\n\n"
    assert decode(sse(frame(ask_text("Hi"), final_sse_message=True)), end).verdict is None
    completed = sse(frame(ask_text("Hi"), status="completed"))
    assert decode(completed).verdict is None
    assert decode(completed, end).verdict == Finished()
    assert decode(sse(last(ask_text("Hi"), text_completed=False))).verdict == Finished(
        truncated=True
    )


PROSE = "A whole sentence that the page is going to show its reader."


@pytest.mark.parametrize("oddity", [frame(chunk(7, "lost")), {"postscript": PROSE}])
def test_prose_that_has_no_place_raises_doubt(oddity):
    seen = decode(sse(frame(), oddity, last(ask_text("Hi"))))
    assert (seen.text, seen.verdict) == ("Hi", Finished(doubtful=True))


@pytest.mark.parametrize("op", ["copy", "move"])
def test_patches_cannot_multiply_the_state(op):
    patches = [{"op": op, "from": "", "path": f"/steps/0/items/0/{n}"} for n in range(60)]
    entry = {"intended_usage": "workflow_root"}
    entry["diff_block"] = {"field": "workflow_block", "patches": patches}
    seen = decode(sse(*streamed("a"), last(entry)))
    assert (seen.text, seen.verdict) == ("a", Finished(doubtful=True))


def test_an_empty_answer_is_doubtful():
    assert decode(sse(last())).verdict == Finished(doubtful=True)


@pytest.mark.parametrize("known", [1, 2, 3])
def test_a_reconnect_repeats_nothing(known):
    chunks = ["a", "b", "c", "d"]
    decoder = Decoder()
    first, second = decoder.open(ASK), decoder.open(reconnect("b1"))
    events = first.feed(sse(*streamed("a", "b")))
    events += second.feed(b": hello\n\n" + sse(frame(workflow(item(*chunks[:known])))))
    for index in range(known, 4):
        for reader in (first, second):
            events += reader.feed(sse(frame(chunk(index, chunks[index]))))
    assert Seen(events).deltas == chunks
    assert first.close() + second.feed(sse(last())) == [Finished()]


def test_a_reconnect_to_another_answer_is_ignored():
    decoder = Decoder()
    other = sse(last(ask_text("Other"), backend_uuid="b2"))
    ours = decoder.open(ASK)
    assert decoder.open(reconnect("b2")).feed(other) == []
    ours.feed(sse(*streamed("a")))
    assert decoder.open(reconnect("b2")).feed(other) == []
    assert decoder.open(reconnect("b1")).feed(other) == []
    assert ours.feed(sse(frame(chunk(1, "b")))) == [TextDelta("b")]


def test_a_thread_gives_its_last_entry():
    entries = [last(ask_text("Old")), frame(ask_text("New"), backend_uuid="b2")]
    seen = decode(b"\xef\xbb\xbf\n", json.dumps({"entries": entries}).encode())
    assert (seen.text, seen.verdict) == ("New", None)


def test_an_error_may_be_a_whole_document():
    assert decode(b'{"error_code": "RATE_LIMITED"}').verdict == Refused(
        "RATE_LIMITED", "RATE_LIMITED"
    )


def test_a_cut_frame_is_dropped_and_a_whole_one_is_used():
    stream = sse(*streamed("a", "b")).rstrip()
    assert (decode(stream).text, decode(stream[:-1]).text) == ("ab", "a")


@pytest.mark.parametrize(
    "body",
    [b"<html>", b"{}", b"[" * 100_000, sse({"v": "hi"}), f'data: {{"t": "{TOKEN}\n\n'.encode()],
    ids=lambda body: repr(body[:9]),
)
def test_an_unknown_format_is_an_error_that_quotes_nothing(body):
    with pytest.raises(WireError) as caught:
        decode(body)
    assert TOKEN not in str(caught.value)
    assert caught.value.__cause__ is None


def test_text_before_a_fault_is_not_lost():
    reader = Decoder().open(ASK)
    assert Seen(reader.feed(sse(*streamed("a")) + b"data: ?\n\n")).text == "a"
    with pytest.raises(WireError):
        reader.close()


def test_the_prompt_is_found():
    bodies = [b'{"query_str": "a\\nb"}', b"\xff", b"[]", None]
    prompts = [Decoder().asked(Request(ASK.url, body)).prompt for body in bodies]
    assert prompts == ["a\nb", None, None, None]


@pytest.mark.parametrize(
    ("params", "temporary", "files"),
    [
        ({"is_incognito": True, "attachments": ["https://a.test/1", "https://a.test/2"]}, True, 2),
        ({"is_incognito": False, "attachments": []}, False, 0),
        ({"is_incognito": "yes", "attachments": "two"}, None, None),
        ({}, None, None),
    ],
)
def test_a_request_says_whether_it_is_incognito_and_counts_its_files(params, temporary, files):
    body = json.dumps({"query_str": "Hi", "params": params}).encode()
    assert Decoder().asked(Request(ASK.url, body)) == Asked("Hi", temporary, files, False)


def test_only_a_whole_verdict_on_a_file_counts():
    body = b"data: ?\n\n" + sse(
        {"file_uuid": "waiting"},
        {"success": True},
        {"file_uuid": "good", "success": True},
        {"file_uuid": "bad", "success": False},
    )
    assert Decoder().uploads_in(body) == [Upload("good", True), Upload("bad", False)]
    assert Decoder().uploads_in(body[:-8]) == [Upload("good", True)]


@pytest.mark.parametrize("automatic", ["turbo", "pplx_pro"])
def test_an_automatic_choice_requests_no_model(automatic):
    seen = decode(sse(frame(display_model="big", user_selected_model=automatic)))
    assert seen.all(Served) == [Served("big")]


REPORT = {
    "intended_usage": "unified_assets",
    "unified_assets_block": {"assets": [{"research_report": {"source_content": "# Tea"}}]},
}


@pytest.mark.parametrize(
    ("mode", "blocks", "codes"),
    [
        ("RESEARCH", [ask_text("The report is ready.")], ["REPORT_NOT_CAPTURED"]),
        ("RESEARCH", [ask_text("The report is ready."), REPORT], []),
        ("RESEARCH", [ask_text("The report itself. " * 200)], []),
        ("SEARCH", [ask_text("Yes.")], []),
    ],
)
def test_research_that_ends_with_no_report_says_so(mode, blocks, codes):
    seen = decode(sse(frame(search_mode=mode), last(*blocks)))
    assert ([notice.code for notice in seen.all(Notice)], seen.verdict) == (codes, Finished())


@pytest.mark.parametrize(
    ("hook", "found"),
    [
        ("page.composer", "What is the capital of France?"),
        ("page.send", "Submit"),
        ("page.stop", None),
        ("models.open", "Model"),
        ("modes.search.open", "Search"),
        ("modes.research.open", "Search"),
        ("upload.input", "input"),
    ],
)
@pytest.mark.parametrize("in_bar", [False, True], ids=["as captured", "in its container"])
def test_the_captured_controls_are_found(captures, in_bar, hook, found):
    html = (captures / "perplexity" / "composer-typed-2026-09-26.html").read_text(encoding="utf-8")
    page = BeautifulSoup(f"<div {'data-ask-input-container' * in_bar}>{html}</div>", "html.parser")
    selectors = reduce(getitem, hook.split("."), builtin_site_tables()["perplexity"])

    matches = next(filter(None, map(page.select, selectors)), [])

    names = [tag.get("aria-label") or tag.get_text(strip=True) or tag.name for tag in matches]
    assert names == ([found] if found else [])


def test_a_long_answer_is_not_joined_again_for_each_frame(monkeypatch):
    joined = []
    join = live_text.join
    monkeypatch.setattr(live_text, "join", lambda parts: joined.append(join(parts)) or joined[-1])
    frames = streamed(*["0123456789"] * 1000)
    for each in frames[1:]:
        each["blocks"] += (diff("replace", "/status", "WORKFLOW_EXECUTING_STEPS"),)
    assert len(decode(sse(*frames, last())).text) == 10_000
    assert sum(map(len, joined)) < 50_000


@given(st.lists(st.text("S[1]é🍵\n ", max_size=4), min_size=1, max_size=8), fractions)
def test_splits_make_no_difference(chunks, cuts):
    frames = (json.dumps(f, ensure_ascii=False) for f in (*streamed(*chunks), last()))
    stream = "".join(f"event: message\r\ndata: {f}\r\n\r\n" for f in frames).encode()
    seen = decode(*split(stream, cuts))
    assert seen == decode(stream)
    assert "".join(seen.deltas) == "".join(chunks)


junk = st.sampled_from(
    [None, True, -1, 7, 1.5, "", "x", "\ud800", "/", "/steps", "/steps/0/items/-", "move", "copy"]
) | st.sampled_from([[], {}, [[]], [None], {"chunks": 1}, {"steps": "abc"}]).map(
    lambda value: json.loads(json.dumps(value))
)


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 999), junk), min_size=1, max_size=6), st.booleans())
def test_damaged_frames_give_events_or_a_wire_error(damage, whole):
    moved = diff("move", "/steps/0/items/0")
    moved["diff_block"]["patches"][0]["from"] = "/steps/0/items/0"
    frames = [*streamed("a", "b"), frame(moved, chunk(0, "c", op="replace"), thread_url_slug="s")]
    frames += [
        frame(ask_text("d", chunk_starting_offset=1), results({"url": "u"})),
        last(text="[]"),
    ]
    frames = json.loads(json.dumps(frames))
    for index, value in damage:
        places = list(slots(frames))
        holder, key = places[index % len(places)]
        holder[key] = value
    with suppress(WireError):
        seen = decode(json.dumps(frames).encode() if whole else sse(*frames))
        assert TOKEN.encode() not in (repr(seen) + seen.text).encode()
