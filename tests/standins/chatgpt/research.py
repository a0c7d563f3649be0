"""Deep Research. The turn only acknowledges; the reply is played on the server, as the report.

Each `Thinking` is a step of the plan, and a `Fail` ends the run.
"""

import json
import re

from ..script import Thinking
from .wire import DONE, Encoder, message

APP = "connector_openai_deep_research"
HINT = f"plugin:{APP}"
MENTION = f"[$deep-research](app://{APP}) "
ACKNOWLEDGEMENT = "Deep Research has started, and its report will appear here."
_PLANNED = {"status": "waiting_for_user_response_on_plan"}


class ResearchEncoder(Encoder):
    def acknowledgement(self):
        opening = self.opening()
        added = [self._add(each["id"], each) for each in self._launch(_PLANNED)]
        return b"".join([opening, *added, self._typed("message_stream_complete"), DONE])

    def stored(self):
        return [self._prompt(), *self._launch(self._state())]

    def _launch(self, state):
        app = {
            "html_asset_pointer": "internal://deep-research",
            "attribution_id": APP,
            "tool_response_metadata": {"venus_widget_state": _PLANNED},
            "widget_state": json.dumps(state),
        }
        name, tool = self.generation.id, "api_tool.call_tool"
        call = {"content_type": "code", "text": json.dumps({"path": f"/{APP}/start"})}
        ended = {"status": "finished_successfully", "end_turn": True}
        return [
            message(f"{name}-call", "assistant", call, recipient=tool),
            message(f"{name}-app", "tool", "", {"chatgpt_sdk": app}, name=tool),
            self._answer(ACKNOWLEDGEMENT) | ended,
        ]

    def _state(self):
        generation, content = self.generation, self.generation.content()
        planned = [step for step in generation.reply.steps if isinstance(step, Thinking)]
        steps = [
            {"text": step.text, "status": "in_progress" if step in generation.played else "pending"}
            for step in planned
        ]
        state = {"plan": {"title": "The plan", "steps": steps}, "report_message": None}
        if content.failure:
            limited = content.failure == "rate_limit"
            return state | {"status": "rate_limited" if limited else "failed"}
        if generation.running:
            return state | {"status": "researching"}
        return state | {"status": "completed", "report_message": self._report(content)}

    def _report(self, content):
        text = self._marked(content.text)
        references = [
            {
                "type": "grouped_webpages",
                "matched_text": marker,
                "items": [
                    {"title": source.title, "url": source.url}
                    for number in re.findall(r"search(\d+)", marker)
                    for source in [content.sources[int(number)]]
                ],
            }
            for marker in re.findall("\ue200.*?\ue201", text)
        ]
        return message("report", "assistant", text, {"content_references": references})
