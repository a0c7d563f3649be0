"""Deep Research on ChatGPT, as its send, its stream and its stored conversation tell it."""

import json

import pytest

from cdpchat_drivers import events as ev
from cdpchat_drivers.chatgpt import Decoder
from cdpchat_drivers.wire import Research
from tests.drivers.test_chatgpt import (
    COMPLETE,
    ENDED,
    TEA,
    add,
    decode,
    mark,
    message,
    replay,
    send,
    stored,
)

CITE = mark("cite", "turn3view0")
REFERENCES = [{"matched_text": CITE, "items": [{"url": TEA, "title": "Tea"}]}]
REPORT = message(f"# Tea\n\nHot.{CITE}", id="r", metadata={"content_references": REFERENCES})
STEPS = [{"id": name, "text": name.title(), "status": "pending"} for name in ("read", "write")]
PLAN = {
    "plan": {"plan_id": "p", "title": "On tea", "steps": STEPS},
    "step_statuses_by_plan": {"p": {"read": "in_progress"}},
}
MENTION = "[$deep-research](app://connector_openai_deep_research) "


def app(status, **state):
    sdk = {
        "html_asset_pointer": "internal://deep-research",
        "tool_response_metadata": {"venus_widget_state": {"status": "researching"}},
        "widget_state": json.dumps({"status": status, **PLAN, **state}),
    }
    return {"role": "tool", "metadata": {"chatgpt_sdk": sdk}, "status": "finished_successfully"}


def turn(name, status=None, **state):
    widget = [message(id=f"{name}-app", **app(status, **state))] if status else []
    return [message("?", id=f"{name}?", role="user"), *widget, message("On it.", id=name, **ENDED)]


def look(messages, message_id="a", shape="messages"):
    return Decoder().research_in(json.dumps(stored(shape, *messages)).encode(), message_id)


@pytest.mark.parametrize("shape", ["messages", "mapping"])
def test_the_report_comes_with_numbered_sources(shape):
    run = look(turn("a", "completed", report_message=REPORT), shape=shape)
    assert (run.stage, run.report) == ("done", "# Tea\n\nHot.[1]")
    assert run.sources == (ev.Source(1, "Tea", TEA),)


@pytest.mark.parametrize(
    ("status", "report", "stage"),
    [
        ("waiting_for_user_response_on_plan", None, "planned"),
        ("researching", REPORT, "running"),
        ("a_new_status", None, "running"),
        ("completed", message(""), "running"),
        ("failed", None, "failed"),
        ("cancelled", None, "failed"),
        ("rate_limited", None, "limited"),
    ],
)
def test_a_run_with_no_finished_report(status, report, stage):
    assert look(turn("a", status, report_message=report)) == Research(stage, "On tea\n\n- Read")


def test_only_the_run_of_our_own_turn_counts():
    chat = [*turn("a", "completed", report_message=REPORT), *turn("b", "failed"), *turn("c")]
    runs = [look(chat, name) for name in ("a", "b", "c", "absent", None)]
    assert [run and run.stage for run in runs] == ["done", "failed", None, None, None]
    assert look(chat[:6], None).stage == "failed"


@pytest.mark.parametrize("body", [b"", b"<html>", b'{"detail": "Too many requests"}', b"[1]"])
def test_a_body_that_is_no_conversation_tells_of_no_research(body):
    assert Decoder().research_in(body, None) is None


def test_a_launch_with_no_acknowledgement_ends_the_turn():
    seen = decode(add(0, id="w", **app("researching")), COMPLETE)
    assert (seen.verdict, seen.all(ev.Located)) == (ev.Finished(), [ev.Located("/c/c-1", "w")])
    assert "Not captured: a research report" in seen.text


def test_a_recorded_conversation_gives_the_report_and_not_the_acknowledgement():
    chat = stored("mapping", *turn("a", "completed", report_message=REPORT))
    seen = replay(json.dumps(chat).encode())
    assert (seen.text, seen.all(ev.Notice), seen.verdict) == ("# Tea\n\nHot.[1]", [], ev.Finished())


@pytest.mark.parametrize("text", [f"{MENTION}Tea?", f"Tea?{MENTION}"])
def test_the_modes_chip_is_no_part_of_the_prompt(text):
    def prompt(*hints):
        request = send(messages=[message(text, role="user")], system_hints=hints)
        return Decoder().asked(request).prompt

    assert (prompt("plugin:connector_openai_deep_research"), prompt()) == ("Tea?", text)
