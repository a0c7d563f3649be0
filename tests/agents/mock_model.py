"""A scripted model on loopback, in the streamed forms of Anthropic's, OpenAI's and Google's APIs.

It makes one call of a cdpchat tool, then each call that a result names, and then says DONE.
"""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DONE = "All read."


class MockModel:
    """`results` and `images` are what the agent's last request held of the tools' results."""

    def __init__(self, **question):
        self.question = question
        self.requests, self.results, self.images = [], [], []
        self.port = self.url = None

    def reply(self, path, request):
        self.requests.append(request)
        if "/responses" in path:
            return _responses(self._next(*_read_responses(request)))
        if "/messages" in path:
            return _messages(self._next(*_read_messages(request)))
        return _gemini(self._next(*_read_gemini(request)))

    def _next(self, tools, results, images):
        """The call to make, as an id, a tool and its arguments. None when there is none."""
        if not any(tool["name"].endswith("ask_web_chat") for tool in tools):
            return None  # A side request, or the agent has not seen the tools.
        self.results, self.images = results, images
        name, arguments = "ask_web_chat", self.question
        if results:
            if not (named := re.findall(r"get_chat_result\((.*?)\)", results[-1])):
                return None
            pairs = re.findall(r"(\w+)=([^,]+)", named[-1].replace('\\"', '"'))
            name, arguments = "get_chat_result", {key: json.loads(value) for key, value in pairs}
        (tool,) = (tool for tool in tools if tool["name"].endswith(name))
        return f"call_{len(results)}", tool, arguments


@contextmanager
def serving(model):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "count" in self.path.lower():
                kind, body = "application/json", '{"input_tokens": 1, "totalTokens": 1}'
            else:
                kind, body = (
                    "text/event-stream",
                    "".join(map(_event, model.reply(self.path, request))),
                )
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.port = server.server_address[1]
        model.url = f"http://127.0.0.1:{model.port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()


def _event(data):
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text_of(blocks):
    return "".join(block.get("text", "") for block in blocks)


def _read_messages(request):
    blocks = [block for message in request["messages"] for block in _blocks(message["content"])]
    results = [_blocks(block["content"]) for block in blocks if block["type"] == "tool_result"]
    images = [b["source"]["data"] for result in results for b in result if b["type"] == "image"]
    return request.get("tools", []), list(map(_text_of, results)), images


def _messages(call):
    if call:
        block = {"type": "tool_use", "id": call[0], "name": call[1]["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[2])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call and call[0]}", "type": "message", "role": "assistant"}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {
            "type": "message_start",
            "message": message | {"model": "mock", "content": [], "usage": usage},
        },
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _read_responses(request):
    items = request["input"]
    declared = [tool for holder in (request, *items) for tool in holder.get("tools") or []]
    tools = [
        tool | {"namespace": group["name"]} for group in declared for tool in group.get("tools", [])
    ]
    if "Deferred tool namespaces" in json.dumps(items) and "mcp__cdpchat" in json.dumps(items):
        tools = [{"name": f"mcp__cdpchat__{name}"} for name in ("ask_web_chat", "get_chat_result")]
    results = [_blocks(item["output"]) for item in items if "output" in item]
    images = [b["image_url"].split(",")[1] for each in results for b in each if "image_url" in b]
    return tools, list(map(_text_of, results)), images


def _responses(call):
    if call and "namespace" not in call[1]:  # Codex's own models call tools from a script.
        script = (
            f"const result = await tools.{call[1]['name']}({json.dumps(call[2])});"
            "for (const part of result.content) part.text ? text(part.text) : image(part);"
        )
        item = {"type": "custom_tool_call", "call_id": call[0], "name": "exec", "input": script}
        item["namespace"] = "functions"
    elif call:
        item = {"type": "function_call", "call_id": call[0], "arguments": json.dumps(call[2])}
        item |= {"name": call[1]["name"], "namespace": call[1]["namespace"]}
    else:
        said = [{"type": "output_text", "text": DONE}]
        item = {"type": "message", "role": "assistant", "content": said}
    return [
        {"type": "response.created", "response": {"id": "resp"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp"}},
    ]


def _read_gemini(request):
    tools = [t for group in request.get("tools", []) for t in group["functionDeclarations"]]
    parts = [part for content in request["contents"] for part in content["parts"]]
    replies = [part["functionResponse"] for part in parts if "functionResponse" in part]
    parts += [part for reply in replies for part in reply.get("parts", [])]
    images = [part["inlineData"]["data"] for part in parts if "inlineData" in part]
    return tools, ["".join(reply["response"].values()) for reply in replies], images


def _gemini(call):
    part = {"functionCall": {"name": call[1]["name"], "args": call[2]}} if call else {"text": DONE}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]
