"""DeepSeek's answer stream: a snapshot of the message, then patches that omit what they repeat."""

import json
import re

from ..script import Fail, Flicker, Garble, Painted, Rewrite, Sources, Text, Thinking, Unlisted

# The site's filter takes the answer back once it is written.
WITHDRAWN = Fail("withdrawn")

_HINTS = {
    "rate_limit": ("rate_limit_reached", "Messages too frequent. Try again later."),
    "error": ("server_busy", "The server is busy."),
}
_OPENED_PAGES = 100


class Encoder:
    """With `start`, the stream opens with a snapshot of the message after so many steps."""

    def __init__(self, generation, number, start=0):
        self.garbled = False
        self._generation = generation
        self._number = number
        self._fragments = []
        self._failure = None
        self._held = ""
        self._inherited = None  # Until the snapshot is out.
        lists = [step.sources for step in generation.reply.steps if isinstance(step, Sources)]
        self._sources = lists[-1] if lists else ()
        # With DeepThink the model opens pages and refers to those; without, it cites results.
        self._opens_pages = "thinking" in generation.message.modes
        if generation.reply.opening:
            self.step(Text(generation.reply.opening))
        for step in generation.played[:start]:
            self.step(step)
        self._inherited = None

    def message(self):
        """The message as the history gives it."""
        if self._generation.running:
            return self._message("WIP")
        self._write("", last=True)
        return self._message(self._last_status())

    def opening(self):
        ready = {
            "request_message_id": self._number - 1,
            "response_message_id": self._number,
            "model_type": self._generation.served.id,
        }
        opening = _event("ready", ready) + _event("update_session", {"updated_at": 1.5}) + b":\n\n"
        return opening + (self._snapshot() if self._fragments else b"")

    def step(self, step):
        match step:
            case Text(text):
                return self._write(text)
            case Rewrite(text):
                self._fragments = [f for f in self._fragments if f["type"] != "RESPONSE"]
                self._held, self._inherited = "", None
                return self._write(text)
            case Thinking(text):
                return self._extend("THINK", text)
            case Unlisted(text):
                return self._extend("POSTSCRIPT", text)
            case Sources():
                return self._search()
            case Garble():
                self.garbled = True
            case Fail(kind):
                self._failure = kind
            # Comments, which the page takes as cues and any other reader ignores.
            case Flicker(footer_s):
                return f": flicker {footer_s}\n\n".encode()
            case Painted():
                return b": painted\n\n"
        return b""

    def closing(self):
        if self._failure == "sign_in":
            return _event(None, {"code": 40003, "msg": "Authorization Failed", "data": None})
        if self._failure in _HINTS:
            reason, words = _HINTS[self._failure]
            hint = {"type": "error", "content": words, "finish_reason": reason}
            return _event("hint", hint) + _close("retry")
        rest = self._write("", last=True) + (b"" if self._inherited else self._snapshot())
        if not self._generation.reply.end_signal:
            return rest + _event("settled", {})
        status = self._last_status()
        usage = [{"p": "accumulated_token_usage", "v": 9}, {"p": "quasi_status", "v": status}]
        rest += self._patch("response", "BATCH", usage)
        if self._failure == WITHDRAWN.kind:
            refusal = {"id": 99, "type": "TEMPLATE_RESPONSE", "content": "Let us change the topic."}
            swap = [{"p": "status", "v": "CONTENT_FILTER"}, {"p": "fragments", "v": [refusal]}]
            return rest + self._patch("response", "BATCH", swap) + _close("none")
        return rest + self._patch("response/status", "SET", status) + _close("none")

    def _last_status(self):
        return "INCOMPLETE" if self._generation.stopped else "FINISHED"

    def _write(self, text, last=False):
        """Put the site's markers for `[n]`, which may come in two steps."""
        text, self._held = self._held + text, ""
        if self._sources and not last and (half := re.search(r"\[\d*\Z", text)):
            text, self._held = text[: half.start()], half[0]
        answer = self._find("RESPONSE")
        known = len(answer["references"]) if answer else 0
        references = []

        def marker(match):
            if not 0 < int(match[1]) <= len(self._sources):
                return match[0]
            if not self._opens_pages:
                return f"[citation:{match[1]}]"
            references.append({"id": _OPENED_PAGES + int(match[1]), "type": "TOOL_OPEN"})
            return f"[reference:{known + len(references) - 1}]"

        text = re.sub(r"\[(\d+)\]", marker, text)
        return self._extend("RESPONSE", text, references) if text else b""

    def _extend(self, kind, text, references=()):
        fragment = self._find(kind)
        if fragment is None:
            return self._add({"type": kind, "content": text, "references": list(references)})
        fragment["content"] += text
        fragment["references"] += references
        path = f"response/fragments/{self._fragments.index(fragment) - len(self._fragments)}"
        if references:
            both = [
                {"p": "content", "o": "APPEND", "v": text},
                {"p": "references", "v": references},
            ]
            return self._patch(path, "BATCH", both)
        if kind == "RESPONSE" and (cut := text.find("[citation:")) >= 0:
            halves = text[: cut + 4], text[cut + 4 :]
            return b"".join(self._patch(f"{path}/content", "APPEND", half) for half in halves)
        return self._patch(f"{path}/content", "APPEND", text)

    def _search(self):
        kind = "TOOL_SEARCH" if self._opens_pages else "SEARCH"
        if self._find(kind):
            return b""
        results = [
            {"url": source.url, "title": source.title, "snippet": "", "cite_index": index}
            for index, source in enumerate(self._sources, 1)
        ]
        data = self._add({"type": kind, "content": "Found some pages", "results": results})
        data += self._patch("response/fragments/-1/status", "SET", "FINISHED")
        for index, result in enumerate(results if self._opens_pages else (), _OPENED_PAGES + 1):
            data += self._add({"id": index, "type": "TOOL_OPEN", "content": None, "result": result})
        return data

    def _find(self, kind):
        return next((f for f in self._fragments if f["type"] == kind), None)

    def _add(self, fragment):
        self._fragments.append({"id": len(self._fragments) + 1} | fragment)
        if self._inherited is None:
            return self._snapshot()
        return self._patch("response/fragments", "APPEND", self._fragments[-1:])

    def _message(self, status):
        fields = {"message_id": self._number, "role": "ASSISTANT", "model": "", "status": status}
        return fields | {"fragments": self._fragments}

    def _snapshot(self):
        self._inherited = {"p": "", "o": "SET"}
        return self._frame({"v": {"response": self._message("WIP")}})

    def _patch(self, path, operation, value):
        before, self._inherited = self._inherited, {"p": path, "o": operation}
        changed = {key: now for key, now in self._inherited.items() if now != before[key]}
        return self._frame(changed | {"v": value})

    def _frame(self, patch):
        return _event(None, [patch] if self.garbled else patch)


def _close(click_behavior):
    return _event("close", {"click_behavior": click_behavior, "auto_resume": False})


def _event(name, data):
    head = f"event: {name}\n" if name else ""
    return f"{head}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()
