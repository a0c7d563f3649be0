"""The plain site's stream: one JSON array per line, an operation and its argument."""

import json

import attrs

from ..script import Flicker, Handoff, Painted, Rewrite, Sources, Text, Thinking

_NOTICES = {
    "rate_limit": "You have reached your usage limit. Try again later.",
    "sign_in": "Sign in to continue.",
    "error": "The model fell over.",
}


class Encoder:
    def __init__(self, generation, content):
        self._generation = generation
        self._content = content

    def state(self):
        return {
            "id": self._generation.id,
            "conversation": self._generation.conversation,
            "prompt": self._generation.prompt,
            "text": self._content.text,
            "reasoning": self._content.reasoning,
            "sources": [attrs.asdict(source) for source in self._content.sources],
            "running": self._generation.running,
        }

    def opening(self):
        return _record("set", self.state())

    def step(self, step):
        self._content.apply(step)
        match step:
            case Text(text):
                return _record("add", text)
            case Rewrite() | Thinking() | Sources():
                return _record("set", self.state())
            case Flicker(footer_s):
                return _record("flicker", footer_s)
            case Painted():
                return _record("painted")
            case Handoff():
                return _record("moved")
        return b""

    def closing(self):
        return _record("end", _NOTICES.get(self._content.failure))


def _record(operation, argument=None):
    return (json.dumps([operation, argument], ensure_ascii=False) + "\n").encode()
