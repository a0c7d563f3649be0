"""A mock model server, for the apps that are only a front end.

python backend.py PORT [FRONT]

FRONT serves whatever else is asked for: it is the address of another server, or a folder.
"""

import json
import sys
from contextlib import closing
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, islice
from pathlib import Path
from threading import Event

from replies import THOUGHT, pieces_of_reply

PORT, FRONT = int(sys.argv[1]), "".join(sys.argv[2:])
MODEL = {"id": "mock", "object": "model", "name": "mock", "model": "mock", "owned_by": "tests"}
FACTS = {
    "/v1/models": {"object": "list", "data": [MODEL], "models": [MODEL]},
    "/props": {
        "role": "model",
        "model_path": "mock",
        "modalities": {"vision": False, "audio": False},
        "default_generation_settings": {"n_ctx": 8192, "params": {}},
    },
}


def chunk(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {"id": "mock-1", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments):
        super().__init__(*arguments, directory=FRONT)

    def log_message(self, *_):
        pass

    def begin(self, kind, status=200, encoding=None):
        self.send_response(status)
        self.send_header("content-type", kind)
        if encoding:
            self.send_header("content-encoding", encoding)
        self.end_headers()

    def send_json(self, value):
        self.begin("application/json")
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        path = self.path.partition("?")[0]
        page = Path(__file__).with_name(f"{Path(FRONT).name}.html")
        if path in FACTS:
            self.send_json(FACTS[path])
        elif FRONT.startswith("127.0.0.1:"):
            with closing(HTTPConnection(FRONT)) as front:
                front.request("GET", self.path, headers={"accept-encoding": "gzip"})
                reply = front.getresponse()
                kind, encoding = map(reply.getheader, ("content-type", "content-encoding"))
                self.begin(kind, reply.status, encoding)
                self.wfile.write(reply.read())
        elif not FRONT:
            self.send_error(404)
        elif path == "/":
            self.begin("text/html; charset=utf-8")
            self.wfile.write(page.read_bytes())
        else:
            super().do_GET()

    def do_POST(self):
        if self.path not in ("/chat", "/v1/chat/completions"):
            return self.send_error(404)
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        asked = [m.get("content") or m["text"] for m in request["messages"] if m["role"] == "user"]
        pieces = pieces_of_reply(asked[-1], len(asked))
        if self.path == "/chat":
            return self.stream({"text": piece} for piece in pieces)
        if not request.get("stream"):  # A title, or tags.
            message = {"role": "assistant", "content": "{}"}
            return self.send_json({"choices": [{"message": message, "finish_reason": "stop"}]})
        thoughts = [chunk({"reasoning_content": f"{word} "}) for word in THOUGHT.split()]
        records = chain(thoughts * (asked[-1] == "think"), (chunk({"content": p}) for p in pieces))
        if asked[-1] == "fail":
            return self.stream(
                [*islice(records, 9), {"error": {"message": "It ran out of memory"}}]
            )
        if asked[-1] == "limit":
            return self.stream([*islice(records, 9), chunk({}, "length")], "[DONE]")
        return self.stream(records, json.dumps(chunk({}, "stop")), "[DONE]")

    def stream(self, records, *ending):
        self.begin("text/event-stream")
        try:
            for record in records:
                self.wfile.write(f"data: {json.dumps(record)}\n\n".encode())
                Event().wait(0.05)
            self.wfile.write("".join(f"data: {line}\n\n" for line in ending).encode())
        except ConnectionError:
            pass  # It was stopped.


ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
