"""Qwen's stream: unnamed server-sent events, with no `[DONE]`."""

import json
import re

from ..script import Fail, Flicker, Garble, Painted, Rewrite, Sources, Text, Thinking, Unlisted

ERRORS = {
    "rate_limit": {"code": "RateLimited", "details": "You have reached the daily usage limit."},
    "sign_in": {"code": "Unauthorized", "details": "Your session has expired."},
    "error": {"code": "Internal", "details": "Something went wrong."},
}


class Encoder:
    """A resumed stream `repeats` so many steps first. `rival` is the text of a second answer."""

    def __init__(self, generation, rival="", repeats=0):
        self._generation, self._rival, self._repeats = generation, rival, repeats
        self._thought = ""
        self._cites = self._garbled = self._failed = False

    def stored(self):
        return self._so_far(len(self._generation.played))

    def opening(self):
        generation = self._generation
        records = [self._created("rival", 1)] if self._rival else []
        records += [self._created(generation.id, 0), {"response.info": {"action": "keep_alive"}}]
        if generation.served != generation.message.model:
            records.append({"selected_model_id": generation.served.id})
        return _events(records + self._so_far(self._repeats))

    def step(self, step):
        records = self._records(step)
        if self._rival and isinstance(step, Text):
            records.insert(0, self._delta("answer", self._rival) | {"response_id": "rival"})
        return _events(records)

    def closing(self):
        if self._failed:
            return b""
        if self._generation.stopped:
            return _events([{"response.stopped": {"response_id": self._generation.id}}])
        if self._garbled or not self._generation.reply.end_signal:
            return _events([{"standin": {"over": True}}])
        last = self._delta("answer", status="finished")
        return _events([last | {"response_id": "rival"}, last] if self._rival else [last])

    def _so_far(self, count):
        opening = self._generation.reply.opening
        steps = [Text(opening)] * bool(opening) + self._generation.played[:count]
        return [record for step in steps for record in self._records(step)]

    def _records(self, step):
        match step:
            case Text(text) if not self._garbled:
                return self._answer(text)
            case Text(text) | Unlisted(text):
                return [{"standin": {"add": text}}]
            case Rewrite(text):  # The real stream has no way to do that.
                self._garbled = True
                return [{"standin": {"set": text}}]
            case Thinking(text):
                self._thought += text
                extra = {"summary_thought": {"content": [self._thought]}}
                summary = self._delta("thinking_summary", extra=extra)
                return [summary, summary, self._delta("thinking_summary", status="finished")]
            case Sources(sources):
                self._cites = True
                docs = [{"url": source.url, "title": source.title} for source in sources]
                extra = {"tool_result": {"docs": docs, "used_id": len(docs) + 1}}
                return [self._delta("web_search", status="finished", extra=extra)]
            case Fail(kind):
                self._failed = True
                return [{"error": ERRORS[kind]}]
            case Flicker(footer_s):
                return [{"standin": {"flicker": footer_s}}]
            case Painted():
                return [{"standin": {"painted": True}}]
            case Garble():
                self._garbled = True
        return []

    def _answer(self, text):
        """Each citation is split between two events."""
        pieces = re.sub(r"\[(\d+)\]", "[[\\1]\0]", text).split("\0") if self._cites else [text]
        return [self._delta("answer", piece) for piece in pieces]

    def _created(self, response_id, index):
        about = {"chat_id": self._generation.conversation, "response_id": response_id}
        return {"response.created": about | {"response_index": str(index)}}

    def _delta(self, phase, content="", status="typing", **more):
        delta = {"role": "assistant", "content": content, "phase": phase, "status": status, **more}
        return {"choices": [{"delta": delta}], "response_id": self._generation.id}


def _events(records):
    return "".join(
        f"data: {json.dumps(each, ensure_ascii=False)} \n\n" for each in records
    ).encode()
