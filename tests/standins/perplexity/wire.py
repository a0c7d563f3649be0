"""Perplexity's answer stream: server-sent events that hold block snapshots and JSON patches."""

import json

from attrs import frozen

from ..script import Flicker, Garble, Painted, Rewrite, Sources, Text, Thinking, Unlisted

_FAILURES = {
    "rate_limit": {"status": "FAILED", "error_code": "FREE_TIER_RATE_LIMITED"},
    "error": {"status": "FAILED", "text": "Error in processing query."},
    "sign_in": {"upsell_information": {"name": "fraud_authwall_upsell", "upsell_type": "LOGIN"}},
}


@frozen
class Report:
    """A research report, which the page shows in a card above the answer."""

    text: str


class Encoder:
    def __init__(self, generation, content, *, resumed=False):
        self._generation = generation
        self._content = content
        self._resumed = resumed
        self._garbled = False
        self._assets = []

    def opening(self):
        return (b": hello\n\n" if self._resumed else b"") + self._message(self._blocks())

    def step(self, step):
        self._content.apply(step)
        if isinstance(step, Garble):
            self._garbled = True
        if self._garbled and isinstance(step, Text | Rewrite):
            return self._event("v2", [int(isinstance(step, Rewrite)), step.text])
        match step:
            case Text(text):
                return self._message([self._append(text)])
            case Rewrite():
                return self._message([_snapshot(*self._workflow())])
            case Thinking():
                return self._message([_replacement(*self._workflow())])
            case Sources():
                return self._message([_replacement(*self._results())])
            case Unlisted():
                return self._event("postscript", {"body": self._content.unlisted})
            case Report(text):
                report = {"research_report": {"source_content": text}}
                self._assets = [("unified_assets", "unified_assets_block", {"assets": [report]})]
                return self._message([_snapshot(*self._assets[0])])
            # Comments, which the page takes as cues and any other reader ignores.
            case Flicker(footer_s):
                return self._lines(f": flicker {footer_s}")
            case Painted():
                return self._lines(": painted")
        return b""

    def closing(self):
        if self._garbled:
            return self._event("v2", [2])
        if not self._generation.reply.end_signal:
            return self._message([], settled=True)
        if self._content.failure == "sign_in":
            self._content.chunks = ["Sign up and repeat your request."]
        last = self._event("message", self._final()) + self._event("end_of_stream", {})
        if self._content.failure:
            return last
        # The site announces completion twice before the frame that really is the last.
        done = {"op": "replace", "path": "/status", "value": "WORKFLOW_COMPLETED"}
        return (
            self._message([_diff("workflow_root", "workflow_block", done)])
            + self._message([], text_completed=True)
            + last
        )

    def entry(self):
        """This turn as the thread's history gives it."""
        return self._envelope(self._blocks()) if self._generation.running else self._final()

    def _final(self):
        ending = {
            "status": "COMPLETED",
            "message_mode": "FULL",
            "text_completed": not self._generation.stopped,
            "final_sse_message": True,
        }
        failure = _FAILURES.get(self._content.failure, {})
        return self._envelope(self._blocks(final=True)) | ending | failure

    def _envelope(self, blocks):
        return {
            "backend_uuid": self._generation.id,
            "context_uuid": self._generation.conversation[::-1],
            "thread_url_slug": self._generation.conversation,
            "query_str": self._generation.prompt,
            "attachments": [f"https://files.test/{f.name}" for f in self._generation.message.files],
            "display_model": self._generation.served.id,
            "user_selected_model": self._generation.message.model.id,
            "search_mode": "RESEARCH" if "research" in self._generation.message.modes else "SEARCH",
            "read_write_token": "stand-in-write-token",
            "status": "PENDING",
            "message_mode": "STREAMING",
            "text_completed": False,
            "final_sse_message": False,
            "blocks": blocks,
        }

    def _blocks(self, final=False):
        blocks = [self._workflow(final), ("pending_followups", "pending_followups_block", {})]
        if self._content.sources:
            blocks.append(self._results(final))
        return [_snapshot(*block) for block in blocks + self._assets]

    def _workflow(self, final=False):
        status = "WORKFLOW_COMPLETED" if final else "WORKFLOW_EXECUTING_STEPS"
        return "workflow_root", "workflow_block", {"status": status, "steps": self._steps(final)}

    def _steps(self, final=False):
        queries = {"queries_payload": {"queries": ["a search"]}}
        search = {"type": "WORKFLOW_ITEM_QUERIES", "payload": queries}
        steps = [{"title": "Searching the web", "items": [search]}]
        if self._content.reasoning:
            steps.append(_text_step("thinking", [self._content.reasoning], final))
        if self._content.chunks:
            steps.append(_text_step("answer", self._content.chunks, final))
        return steps

    def _append(self, text):
        steps = self._steps()
        path, value = f"/steps/{len(steps) - 1}", steps[-1]
        if index := len(self._content.chunks) - 1:
            path, value = f"{path}/items/0/payload/text_payload/chunks/{index}", text
        return _diff("workflow_root", "workflow_block", {"op": "add", "path": path, "value": value})

    def _results(self, final=False):
        results = [{"name": s.title, "url": s.url, "snippet": ""} for s in self._content.sources]
        state = {"progress": "DONE" if final else "IN_PROGRESS", "web_results": results}
        return "web_results", "web_result_block", state

    def _message(self, blocks, **fields):
        return self._event("message", self._envelope(blocks) | fields)

    def _event(self, name, data):
        space = "" if self._resumed else " "
        body = json.dumps(data, ensure_ascii=False)
        return self._lines(f"event:{space}{name}", f"data:{space}{body}")

    def _lines(self, *lines):
        end = "\n" if self._resumed else "\r\n"
        return (end.join(lines) + end + end).encode()


def _text_step(variant, chunks, final):
    text = {
        "text": "".join(chunks) if final else "",
        "chunks": chunks,
        "variant": variant,
        "is_streaming": not final,
    }
    item = {"type": "WORKFLOW_ITEM_TEXT", "variant": variant, "payload": {"text_payload": text}}
    return {"title": "", "items": [item]}


def _snapshot(usage, field, state):
    return {"intended_usage": usage, field: state}


def _replacement(usage, field, state):
    return _diff(usage, field, {"op": "replace", "path": "", "value": state})


def _diff(usage, field, patch):
    return {"intended_usage": usage, "diff_block": {"field": field, "patches": [patch]}}
