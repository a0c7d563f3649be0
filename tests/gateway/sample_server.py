"""A stdio MCP server with what the conformance suite expects, and some ways to misbehave."""

import json
import os
import subprocess
import sys

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="  # noqa: E501
IMAGE = {"type": "image", "data": PIXEL, "mimeType": "image/png"}
AUDIO = {"type": "audio", "data": "UklGRiQAAABXQVZF", "mimeType": "audio/wav"}
EMBEDDED = {
    "type": "resource",
    "resource": {"uri": "test://in", "mimeType": "text/plain", "text": "In"},
}
SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "$defs": {"address": {"type": "object"}},
    "properties": {"address": {"$ref": "#/$defs/address"}},
    "additionalProperties": False,
}


def text(value):
    return {"type": "text", "text": str(value)}


CONTENT = {
    "test_simple_text": [text("Simple")],
    "test_image_content": [IMAGE],
    "test_audio_content": [AUDIO],
    "test_embedded_resource": [EMBEDDED],
    "test_multiple_content_types": [text("Mixed"), IMAGE, EMBEDDED],
}
OTHERS = "test_tool_with_logging test_tool_with_progress test_error_handling hang die grow"
tools = [*CONTENT, *OTHERS.split(), "json_schema_2020_12_tool", "cancelled", "touch", "spawn"]
PROMPTS = {
    "test_simple_prompt": text("Simple"),
    "test_prompt_with_arguments": None,
    "test_prompt_with_embedded_resource": EMBEDDED,
    "test_prompt_with_image": IMAGE,
}
RESOURCES = ["test://static-text", "test://static-binary", "test://watched-resource"]
cancelled = []


def write(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def notify(what, **params):
    write(method=f"notifications/{what}", params=params)


def call(name, token):
    for step in (0, 50, 100) if name in ("test_tool_with_progress", "hang") and token else ():
        notify("progress", progressToken=token, progress=step, total=100)
    for step in range(3) if name == "test_tool_with_logging" else ():
        notify("message", level="info", data=f"Step {step}")
    match name:
        case "hang":
            return None
        case "die":
            sys.exit(1)
        case "grow":
            tools.append("grown")
            notify("tools/list_changed")
        case "touch":
            notify("resources/updated", uri=RESOURCES[2])
        case "spawn":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
            return {"content": [text(f"{os.getpid()} {child.pid}")]}
    return {"content": CONTENT.get(name, [text(len(cancelled))]), "isError": "error" in name}


def described(names, **more):
    return [{"name": name, "description": "A sample", **more} for name in names]


def answer(method, params):
    match method:
        case "initialize":
            offers = {
                key: {} for key in ("tools", "prompts", "resources", "completions", "logging")
            }
            about = {"serverInfo": {"name": "sample", "version": "1"}, "capabilities": offers}
            return about | {"protocolVersion": params["protocolVersion"]}
        case "tools/list":
            return {"tools": [*described(tools, inputSchema=SCHEMA), {"name": "broken"}]}
        case "tools/call":
            return call(params["name"], params.get("_meta", {}).get("progressToken"))
        case "prompts/list":
            return {"prompts": described(PROMPTS)}
        case "prompts/get":
            content = PROMPTS[params["name"]] or text(params["arguments"])
            return {"messages": [{"role": "user", "content": content}]}
        case "resources/list":
            return {"resources": [each | {"uri": each["name"]} for each in described(RESOURCES)]}
        case "resources/templates/list":
            return {"resourceTemplates": described(["t"], uriTemplate="test://template/{id}/data")}
        case "resources/read":
            body = {"blob": PIXEL} if "binary" in params["uri"] else {"text": params["uri"]}
            return {"contents": [{"uri": params["uri"], "mimeType": "text/plain", **body}]}
        case "completion/complete":
            return {"completion": {"values": []}}
    return {}


print("A greeting that is no message", flush=True)
for line in sys.stdin:
    message = json.loads(line)
    if message["method"] == "notifications/cancelled":
        cancelled.append(message)
    elif "id" in message:
        result = answer(message["method"], message.get("params", {}))
        if result is not None:
            write(id=message["id"], result=result)
