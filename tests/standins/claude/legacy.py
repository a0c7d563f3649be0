"""The legacy transport: server-sent events in the response to the send."""

import json

from ..script import Fail, Sources, Text, Thinking
from .steps import Presented, Report, Tool, is_citation, reset_time, spans


def limit_error(after_s):
    """The message is JSON itself."""
    limit = {"type": "exceeded_limit", "resetsAt": reset_time(after_s), "windows": {}}
    return {"type": "rate_limit_error", "message": json.dumps(limit)}


class Encoder:
    def __init__(self, generation):
        self._generation = generation
        self._sources = ()
        self._index = -1
        self._kind = None
        self._failed = False
        self._count = 0

    def opening(self):
        generation = self._generation
        message = {"uuid": generation.id, "model": generation.served.id, "content": []}
        start = self._event("ping") + self._event("message_start", message=message)
        return start + self.step(Text(generation.reply.opening))

    def step(self, step):
        match step:
            case Text(text):
                return b"".join(map(self._span, spans(text, self._sources)))
            case Thinking(text):
                summary = {"summary": text}
                return self._open("thinking") + self._delta("thinking_summary", summary=summary)
            case Tool(name, arguments):
                self._kind = self._kind and "an earlier block"
                call = self._open("tool_use", name=name)
                return call + self._delta("input_json", partial_json=json.dumps(arguments))
            case Presented():
                return self.step(Tool("present_files", {"filepaths": [step.path]}))
            case Report(text):
                return self.step(Tool("artifacts", {"type": "text/markdown", "content": text}))
            case Sources(sources):
                self._sources = sources
            case Fail(kind):
                self._failed = True
                other = {"type": "authentication_error" if kind == "sign_in" else "api_error"}
                error = limit_error(3600) if kind == "rate_limit" else other
                return self._event("error", error=error)
        return b""

    def closing(self):
        if self._failed or self._generation.stopped:
            return b""  # It just breaks off.
        return (
            self._event("content_block_stop", index=self._index)
            + self._event("message_delta", delta={"stop_reason": "end_turn"})
            + self._event("message_limit", message_limit={"type": "within_limit"})
            + self._event("message_stop")
        )

    def _span(self, span):
        opened = self._open("text")
        if not is_citation(span):
            return opened + self._delta("text", text=span)
        citation = {"uuid": f"k{self._count}", "title": span.title, "url": span.url}
        start = self._delta("citation_start", citation=citation)
        return opened + start + self._delta("citation_end", citation_uuid=citation["uuid"])

    def _open(self, kind, **fields):
        if kind == self._kind:
            return b""
        closed = self._event("content_block_stop", index=self._index) if self._kind else b""
        self._kind, self._index = kind, self._index + 1
        block = {"type": kind, **fields}
        return closed + self._event("content_block_start", index=self._index, content_block=block)

    def _delta(self, kind, **fields):
        delta = {"type": f"{kind}_delta", **fields}
        return self._event("content_block_delta", index=self._index, delta=delta)

    def _event(self, kind, **fields):
        self._count += 1
        data = json.dumps({"type": kind, **fields})[:-1] + " " * (self._count % 7) + "}"
        return f"event: {kind}\r\ndata: {data}\r\n\r\n".encode()
