"""The routes of gemini.google.com that its page uses during a chat."""

import json
import secrets
from urllib.parse import parse_qs, quote, unquote

from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from ..account import Features, File, Model
from ..standin import StandIn
from ..streaming import Stream
from . import channel, wire
from .research import START

JSON = "application/json; charset=utf-8"
DATA = "/_/BardChatUi/data"
_LEVELS = {1: "low", 2: "medium", 3: "high"}
_TOOLS = {1: "research", 2: "thinking"}


class Gemini(StandIn):
    name = "gemini"
    host = "gemini.google.com"
    extra_hosts = (
        "push.clients6.google.com",
        "accounts.google.com",
        wire.IMAGE_HOST,
        wire.FILE_HOST,
        channel.HOST,
    )
    new_chat_path = "/app"
    chat_prefix = "/app/"
    sign_in_url = "https://accounts.google.com/v3/signin/identifier"
    content_security_policy = "require-trusted-types-for 'script'"
    features = Features(
        modes=(*_LEVELS.values(), *_TOOLS.values()),
        temporary=True,
        images=True,
        saves_model=True,
        guests=True,
    )
    models = (
        Model("3.5 Flash-Lite", "8c46e95b1a07cecc"),
        Model("3.5 Flash", "56fdd199312815e2"),
        Model("3.1 Pro", "e6fa609c3fa255c0"),
        Model("4 Argon", "upsell_95a4c0abcba24364", locked=True),
    )

    def __init__(self):
        # The page uses it if `options["channel"]` is set. See channel.js.
        self.channel = channel.Channel(self._begin, lambda *task: self._nursery.start_soon(*task))
        super().__init__()
        # With this set, the site moves a visitor to /u/N.
        self.account = None
        self.stopped_phase = wire.GENERATING
        self.send_paths = []
        # With a `Research` here, a prompt in that mode gets its plan, and not a queued reply.
        self.research = None
        self._researches = {}
        self._files = {}

    def file_tag(self, name, data):
        """What a reply says to offer a generated file. With None for `data`, it has expired."""
        id_ = f"code-generated-file-{secrets.token_hex(8)}"
        self._files[id_] = File(name, data)
        return f"[file-tag: {id_}]"

    def address(self, conversation):
        account = "" if self.account is None else f"/u/{self.account}"
        return f"https://{self.host}{account}{self.chat_prefix}{conversation}"

    def account_prefix(self, request):
        return request.url.path.partition(self.new_chat_path)[0]

    def routes(self):
        own = [
            ("/app", self._app, ["GET"]),
            ("/app/{id}", self._app, ["GET"]),
            (f"{DATA}/assistant.lamda.BardFrontendService/StreamGenerate", self._ask, ["POST"]),
            (f"{DATA}/batchexecute", self._call, ["POST"]),
        ]
        return [
            *(
                Route(prefix + path, endpoint, methods=methods)
                for prefix in ("", "/u/{account}")
                for path, endpoint, methods in own
            ),
            Route("/v1/processSession", self.channel.serve, methods=["GET", "POST"]),
            Route("/download", self._download),
            Route("/upload/", self._upload, methods=["POST"]),
            Route("/v3/signin/identifier", self.sign_in),
        ]

    def refusal_response(self, refusal):
        response = super().refusal_response(refusal)
        headers = {k: v for k, v in response.headers.items() if k != "content-length"}
        if refusal.wall:
            headers["x-reload"] = "1"
        return Response(wire.whole(["er", *[None] * 4, refusal.status]), refusal.status, headers)

    async def _app(self, request):
        if self.account is not None and request.url.path == "/app":
            return RedirectResponse(f"/u/{self.account}/app")
        return await self.page(request)

    async def _ask(self, request):
        fields = json.loads((await _envelope(request))[1])
        self.send_paths.append(request.url.path)
        generation, encoder = self._begin(
            fields[0][0],
            fields[2][0],
            model=json.loads(request.headers["x-goog-ext-525001261-jspb"])[4],
            level=fields[80],
            tool=fields[49],
            temporary=fields[45] == 1,
            files=[file[0][0] for file in fields[0][3] or []],
        )
        return Stream(generation, encoder, JSON)

    def _begin(self, prompt, conversation, *, level, tool, files, **asked):
        id_ = secrets.token_hex(8)
        if self.research and (_TOOLS.get(tool) == "research" or prompt == START):
            self._researches[id_] = self.research
            self.replies.appendleft(self.research.reply(prompt))
        generation = self.accept(
            prompt,
            conversation.removeprefix("c_") or secrets.token_hex(8),
            generation_id=id_,
            modes=filter(None, [_LEVELS[level], _TOOLS.get(tool)]),
            files=self.uploads.files(files),
            **asked,
        )
        return generation, self._encoder(generation, generation.content(0))

    def _encoder(self, generation, content):
        research = self._researches.get(generation.id)
        return wire.Encoder(generation, content, self.stopped_phase, self._files, research)

    async def _download(self, request):
        file = self._files[request.query_params["c"]]
        disposition = f"attachment; filename*=UTF-8''{quote(file.name)}"
        status = 404 if file.data is None else 200
        return Response(file.data, status, {"content-disposition": disposition})

    async def _call(self, request):
        name, arguments, *_ = (await _envelope(request))[0][0]
        subject = json.loads(arguments)[0][2:]
        result = []
        if name == "NkpXw":
            self.stop(subject)
        else:
            page, cursor = self.window(await self.history(subject), json.loads(arguments)[2])
            turns = [self._encoder(each, each.content()).saved_turn() for each in reversed(page)]
            result = [turns, cursor]
        return Response(wire.whole(["wrb.fr", name, json.dumps(result)]), media_type=JSON)

    async def _upload(self, request):
        file = File(unquote(request.headers["x-goog-upload-file-name"]), await request.body())
        upload = self.uploads.receive(file, request.query_params["upload_id"])
        return Response(upload.id, 200 if await upload.settled() else 400)


async def _envelope(request):
    return json.loads(parse_qs((await request.body()).decode())["f.req"][0])
