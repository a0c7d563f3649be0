"""Deep Research, an app that keeps its plan and its report in the state of its widget."""

import re
from typing import Literal

from cdpchat_drivers.chatgpt import messages
from cdpchat_drivers.chatgpt.patches import text
from cdpchat_drivers.chatgpt.prose import Passage, render
from cdpchat_drivers.chatgpt.references import References
from cdpchat_drivers.loose_json import Object, array, at, parse_or_none
from cdpchat_drivers.wire import Research

# The editor writes the research mode's chip into the prompt.
_MENTION = re.compile(r"\[[^][\n]{1,60}\]\(app://connector_openai_deep_research\)(?: |&#x20;)?")
_STAGES: dict[str, Literal["planned", "failed", "limited"]] = {
    "waiting_for_user_response_on_plan": "planned",
    "rate_limited": "limited",
    **dict.fromkeys(("failed", "error", "cancelled", "canceled", "stopped", "expired"), "failed"),
}


def research_in(conversation: object, message_id: str | None) -> Research | None:
    return research_of(messages.turn_around(conversation, message_id))


def without_mention(prompt: str) -> str:
    return _MENTION.sub("", prompt, count=1)


def research_of(turn: list[Object]) -> Research | None:
    if not any(map(messages.starts_research, turn)):
        return None
    state = _state(turn)
    if (report := report_in(turn)) is None:
        return Research(_STAGES.get(text(state, "status"), "running"), _progress(state))
    rendering = render([Passage.of(report, messages.prose(report))], References([report]))
    return Research("done", _progress(state), rendering.text, tuple(rendering.sources))


def report_in(turn: list[Object]) -> Object | None:
    """The finished report, as the message that ends the turn."""
    state = _state(turn)
    report = at(state, "report_message")
    if text(state, "status") != "completed" or not isinstance(report, dict):
        return None
    ending = {"author": {"role": "assistant"}, "status": "finished_successfully", "end_turn": True}
    return report | ending if "".join(map(text, messages.prose(report))).strip() else None


def _state(turn: list[Object]) -> object:
    """The newest. The copy in `tool_response_metadata` stays as it was at the start."""
    apps = [at(m, "metadata", "chatgpt_sdk") for m in reversed(turn) if messages.starts_research(m)]
    live = (parse_or_none(text(app, "widget_state")) or at(app, "widget_state") for app in apps)
    first = (at(app, "tool_response_metadata", "venus_widget_state") for app in apps)
    return next((state for state in (*live, *first) if text(state, "status")), None)


def _progress(state: object) -> str:
    """The plan's title, and the steps that have been begun."""
    plan = at(state, "plan")
    statuses = at(state, "step_statuses_by_plan", text(plan, "plan_id"))
    begun = [
        f"- {text(step, 'text') or text(step)}"
        for step in array(plan, "steps")
        if (text(statuses, text(step, "id")) or text(step, "status")) != "pending"
    ]
    return "\n\n".join(filter(None, (text(plan, "title"), "\n".join(begun))))
