"""Grok's frames, one to a line. The socket sends each line as a message."""

import json
import re
import uuid

from ..script import (
    Fail,
    Flicker,
    Garble,
    Painted,
    Rewrite,
    Sources,
    Text,
    Thinking,
    Unlisted,
)

_ERRORS = {
    "rate_limit": ("usage_limit_reached", "18 hours 49 minutes before limit is gone"),
    "sign_in": ("unauthenticated", "Sign in to continue."),
    "error": ("internal", "Grok was unable to reply."),
}


def frame(session, kind, **fields):
    event = {"type": kind, "event_id": f"evt_{uuid.uuid4().hex}", **fields}
    return json.dumps({"session_id": session, "event": event}).encode() + b"\n"


def stream_error(session, cause, kind):
    """A whole response that holds nothing but a failure."""
    response = str(uuid.uuid4())
    return (
        frame(session, "response.created", client_event_id=cause, response={"id": response})
        + _failure(session, response, kind)
        + frame(session, "response.done", response={"id": response, "status": "failed"})
    )


def _failure(session, response, kind):
    error = dict(zip(("kind", "message"), _ERRORS[kind], strict=True))
    return frame(
        session, "response.grok.output", response_id=response, output={"stream_error": error}
    )


class Encoder:
    """`cause` is the id of the frame that asked for the response."""

    def __init__(self, generation, cause):
        self._generation, self._cause = generation, cause
        self._sources = ()
        self._answering = self._garbled = self._failed = False

    def stored(self):
        steps = self._answer(self._generation.reply.opening)
        steps += b"".join(map(self.step, self._generation.played))
        return [json.loads(line) for line in steps.splitlines()]

    def opening(self):
        about = {"status": "in_progress", "x_grok": {"model": self._generation.served.id}}
        return (
            self._frame("response.created", client_event_id=self._cause, response=self._with(about))
            + self._chunk(ui_layout={"reasoning_ui_layout": "UNIFIED"})
            + self._say("NOTETAKER_HEADER", "Thinking about your request")
            + self._chunk(phase_marker={"kind": "KIND_THINKING_START"})
            + self._answer(self._generation.reply.opening)
        )

    def step(self, step):
        match step:
            case Text(text):
                return self._answer(text)
            case Rewrite(text):
                self._answering = False
                return self._answer(text)
            case Unlisted(text):
                return self._frame("standin.text", text=text)
            case Thinking(text):
                return self._say("THINKING", text)
            case Sources(sources):
                self._sources = sources
                pages = [{"url": source.url, "title": source.title} for source in sources]
                return (
                    self._chunk(tool_usage_card={"web_search": {"args": {"query": "tea"}}})
                    + self._chunk(tool_result={"web_search": {"webpages": pages}})
                    + self._frame("response.output_text.done", text="")
                )
            case Fail(kind):
                self._failed = True
                return _failure(self._generation.conversation, self._generation.id, kind)
            case Flicker(footer_s):
                return self._frame("standin.flicker", seconds=footer_s)
            case Painted():
                return self._frame("standin.painted")
            case Garble():
                self._garbled = True
        return b""

    def closing(self):
        about = {"status": "failed" if self._failed else "completed"}
        if self._generation.stopped:
            about = {"status": "cancelled", "status_details": {"reason": "client_cancelled"}}
        signals = self._generation.reply.end_signal and not self._garbled
        return (
            self._frame("response.done" if signals else "standin.done", response=self._with(about))
            + self._say("NOTETAKER_HEADER", "Summing up", response_id="")
            + self.suggestions()
        )

    def suggestions(self):
        return self._chunk(follow_up_suggestions={"suggestions": [{"label": "Tell me more"}]})

    def _answer(self, text):
        if not text:
            return b""
        if self._garbled:
            return self._frame("standin.text", text=text)
        frames = b""
        if not self._answering:
            self._answering = True
            frames += self._chunk(phase_marker={"kind": "KIND_RESPONSE_START"})
            frames += self._frame("conversation.live.updated", streaming=False)  # Too early.
        for index, piece in enumerate(re.split(r"\[(\d+)\]", text) if self._sources else [text]):
            if index % 2:
                frames += self._chunk(render_citation={"url": self._sources[int(piece) - 1].url})
            elif piece:
                frames += self._say("RESPONSE", piece)
        return frames

    def _with(self, about):
        return {"id": self._generation.id, **about}

    def _say(self, channel, text, **fields):
        return self._chunk(**fields, text={"text": text, "channel": f"CHANNEL_ASSISTANT_{channel}"})

    def _chunk(self, response_id=None, **parts):
        ids = {} if response_id is None else {"response_id": response_id}
        return self._frame("response.chunk", chunk={"metadata": {"step_id": 0}, **parts}, **ids)

    def _frame(self, kind, **fields):
        ids = {} if "response" in fields else {"response_id": self._generation.id}
        return frame(self._generation.conversation, kind, **ids | fields)
