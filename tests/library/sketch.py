"""A chat page that a test sketches in a few lines of script."""

import json

import trio
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route, WebSocketRoute

HOOKS = {"composer": ["#box"], "answer": [".bot"], "stop": ["#stop"], "send": ["#send"]}

PAGE = """<!doctype html><meta charset="utf-8"><main></main>%s
<button id="send">Send</button><button id="stop" hidden>Stop</button>
<script type="module">
const [thread, box, send, stop] = document.querySelectorAll("main, #box, #send, #stop");
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const add = (className, textContent) =>
  thread.appendChild(Object.assign(document.createElement("div"), { className, textContent }));
const busy = (on) => (stop.hidden = !on);
const post = (prompt, reply = {}) =>
  fetch("/post", { method: "POST", body: JSON.stringify({ prompt, ...reply }) });
stop.onclick = async () => { await post("STOP"); busy(false) };
send.onclick = () => {
  const prompt = box.value ?? box.innerText;
  box[box.value === undefined ? "textContent" : "value"] = "";
  answer(prompt);
};
%s
</script>"""

TEXTAREA = '<textarea id="box"></textarea>'


class Sketch:
    """A site of one page, whose `answer(prompt)` the test writes."""

    host = "sketch.example.test"
    extra_hosts = ()
    url = f"https://{host}/"

    def __init__(self):
        self.posts = []
        self.html = ""
        self.status = 200
        self.headers = {}
        self.files = {}  # The bytes and the headers of each, by name.
        routes = [
            ("/", self._page, "GET"),
            ("/c/{chat}", self._page, "GET"),
            ("/post", self._post, "POST"),
            ("/stream", self._stream, "POST"),
            ("/rest", self._rest, "GET"),
            ("/file/{name}", self._file, "GET"),
        ]
        routes = [Route(path, f, methods=[verb]) for path, f, verb in routes]
        self.app = Starlette(routes=[*routes, WebSocketRoute("/socket", self._socket)])

    def draw(self, script, box=TEXTAREA):
        self.html = PAGE % (box, script)

    def attach(self, nursery): ...

    def detach(self): ...

    async def _page(self, request):
        return HTMLResponse(self.html, self.status, self.headers)

    async def _file(self, request):
        data, headers = self.files.get(request.path_params["name"], (None, {}))
        return HTMLResponse("Gone", 404) if data is None else Response(data, headers=headers)

    async def _post(self, request):
        asked = json.loads(await request.body())
        self.posts.append(asked["prompt"])
        await trio.sleep(asked.get("after_s", 0))
        receipt = {"id": "0123456789abcdef" * 4, "text": asked.get("text")}
        return JSONResponse(receipt, asked.get("status", 200))

    async def _stream(self, request):
        """Writes each of the `steps` that is a text, and is silent for each that is a number."""
        asked = json.loads(await request.body())
        if "prompt" in asked:
            self.posts.append(asked["prompt"])

        async def pieces():
            for step in asked["steps"]:
                if "STOP" in self.posts:
                    return
                if isinstance(step, str):
                    yield step
                else:
                    await trio.sleep(step)

        await trio.sleep(asked.get("after_s", 0))
        headers = {"x-content-type-options": "nosniff"}
        return StreamingResponse(pieces(), 200, headers, asked.get("type", "text/event-stream"))

    async def _rest(self, request):
        async def pieces():
            yield "First sentence."
            await trio.sleep(3)
            yield " The rest."

        headers = {"x-content-type-options": "nosniff"}
        return StreamingResponse(pieces(), media_type="text/plain", headers=headers)

    async def _socket(self, socket):
        """Says back each frame's `text`, and then hangs up if the frame says so."""
        await socket.accept()
        async for asked in socket.iter_json():
            self.posts.append(asked["prompt"])
            await socket.send_text(asked["text"])
            if asked.get("hang_up"):
                await socket.close(1011)
                break
