"""A reply as ChatGPT's deltas. One encoder serves a turn over all its transports."""

import json
import re

from ..script import Fail, Flicker, Handoff, Image, Painted, Rewrite, Sources, Text, Thinking

TEXT = "/message/content/parts/0"
DONE = b"data: [DONE]\n\n"
HIDDEN = {"is_visually_hidden_from_conversation": True}
_FAILURES = {
    "rate_limit": ("model_cap_exceeded", "You have used up this model for now."),
    "sign_in": ("token_expired", "Your session has run out."),
    "error": (None, "Error in message stream"),
}
_RUNNING = {"status": "in_progress", "end_turn": None}
_ENDED = {"status": "finished_successfully", "end_turn": True}


def event(value, name=None):
    head = f"event: {name}\n" if name else ""
    return f"{head}data: {json.dumps(value)}  \n\n".encode()


def message(message_id, role, content, metadata=(), **fields):
    if isinstance(content, str):
        content = {"content_type": "text", "parts": [content]}
    return {
        "id": message_id,
        "author": {"role": role, "name": fields.pop("name", None)},
        "content": content,
        "status": "finished_successfully",
        "end_turn": None,
        "metadata": dict(metadata),
        "recipient": "all",
        "channel": None,
        **fields,
    }


class Encoder:
    def __init__(self, generation, prompt_id, *, components=False):
        self.generation = generation
        self.topic = f"conversation-turn-{generation.id}"
        # How many steps have been written.
        self.position = 0
        self._prompt_id = prompt_id
        self._components = components
        self._slots = {}
        self._last = {}
        self._opened = self._failed = False

    def opening(self):
        if self._opened:
            return b""
        self._opened = True
        opening = self.generation.reply.opening
        return b"".join(
            [
                event("v1", "delta_encoding"),
                self._typed("resume_conversation_token", token="made-up"),
                self._add("rules", message("rules", "system", "", HIDDEN, **_ENDED)),
                self._add("prompt", self._prompt()),
                self._write(opening) if opening else b"",
            ]
        )

    def handoff(self):
        kinds = ("resume_sse_endpoint", "subscribe_ws_topic")
        options = [{"type": kind, "topic_id": self.topic} for kind in kinds]
        frame = self._typed("stream_handoff", turn_exchange_id=self.generation.id, options=options)
        return frame + DONE

    def step(self, step):
        self.position += 1
        match step:
            case Text(text):
                return self._write(self._marked(text))
            case Rewrite(text):
                return self._write("") + self._delta("answer", TEXT, "replace", self._marked(text))
            case Thinking(text) if "thoughts" in self._slots:
                return self._delta(
                    "thoughts", "/message/content/thoughts/0/content", "append", text
                )
            case Thinking(text):
                return self._add("thoughts", self._thoughts(text))
            case Sources(sources):
                return self._add("search", self._search(sources))
            case Image():
                return self._add(step.path, self._picture(step))
            case Handoff():
                return self.handoff()
            case Fail(kind):
                self._failed = True
                code, words = _FAILURES[kind]
                return event({"message": None, "error": words, "error_code": code})
            case Flicker(seconds):
                return f": flicker {seconds}\n\n".encode()
            case Painted():
                return b": painted\n\n"
        return b""

    def closing(self):
        if self._failed:
            return DONE
        reason = "interrupted" if self.generation.stopped else "stop"
        patches = [{"p": f"/message/{key}", "o": "replace", "v": v} for key, v in _ENDED.items()]
        details = {"finish_details": {"type": reason}, "is_complete": True}
        patches.append({"p": "/message/metadata", "o": "append", "v": details})
        ending = self._delta("answer", "", "patch", patches) if "answer" in self._slots else b""
        return ending + self._typed("message_stream_complete") + DONE

    def stored(self):
        """The turn's messages as a conversation holds them."""
        content = self.generation.content()
        state = _RUNNING if self.generation.running else _ENDED
        return [
            self._prompt(),
            *([self._thoughts(content.reasoning)] if content.reasoning else []),
            *([self._search(content.sources)] if content.sources else []),
            *map(self._picture, content.images),
            {**self._answer(self._marked(content.text)), **state},
        ]

    def _write(self, text):
        """The text goes out twice, as in a thinking turn, and each marker in two deltas."""
        if "answer" not in self._slots:
            about = {"is_message_fragment": True, "merged_message_id": self.generation.id, **HIDDEN}
            fragment = message("fragment", "assistant", text, about, channel="final")
            return self._add("fragment", fragment) + self._add("answer", self._answer(text))
        halves = re.split("(?<=\ue202)|(?<=<Ci)", text)
        slots = ("fragment", "answer")
        return b"".join(self._delta(s, TEXT, "append", half) for s in slots for half in halves)

    def _marked(self, text):
        def marker(run):
            refs = [f"turn0search{int(n) - 1}" for n in re.findall(r"\d+", run[0])]
            if self._components:
                return f"<Cite refs={{{json.dumps(refs)}}}/>"
            return "\ue200cite\ue202" + "\ue202".join(refs) + "\ue201"

        return re.sub(r"(\[\d+\])+", marker, text) if self.generation.content().sources else text

    def _prompt(self):
        files = [{"name": file.name} for file in self.generation.message.files]
        return message(self._prompt_id, "user", self.generation.prompt, {"attachments": files})

    def _answer(self, text):
        metadata = {
            "model_slug": self.generation.message.model.id,
            "resolved_model_slug": self.generation.served.id,
            "is_merged_message": True,
        }
        return message(self.generation.id, "assistant", text, metadata, channel="final", **_RUNNING)

    def _thoughts(self, text):
        content = {"content_type": "thoughts", "thoughts": [{"summary": "", "content": text}]}
        return message(f"{self.generation.id}-thoughts", "assistant", content)

    def _search(self, sources):
        entries = [
            {
                "title": source.title,
                "url": f"{source.url}?utm_source=chatgpt.com",
                "ref_id": {"turn_index": 0, "ref_type": "search", "ref_index": index},
            }
            for index, source in enumerate(sources)
        ]
        found = {"search_result_groups": [{"entries": entries}]}
        return message(f"{self.generation.id}-search", "tool", "", found, name="web.run")

    def _picture(self, image):
        name = image.path.rpartition("/")[2]
        pointer = {
            "content_type": "image_asset_pointer",
            "asset_pointer": f"sediment://{name}",
            "metadata": {"generation": {"gen_id": name}},
        }
        return message(name, "tool", {"content_type": "multimodal_text", "parts": [pointer]})

    def _add(self, slot, added):
        document = {
            "message": added,
            "conversation_id": self.generation.conversation,
            "error": None,
        }
        return self._delta(slot, "", "add", document)

    def _delta(self, slot, path, operation, value):
        fields = {"c": self._slots.setdefault(slot, len(self._slots)), "p": path, "o": operation}
        changed = {key: v for key, v in fields.items() if self._last.get(key) != v}
        self._last = fields
        return event({**changed, "v": value}, "delta")

    def _typed(self, kind, **fields):
        return event({"type": kind, "conversation_id": self.generation.conversation, **fields})
