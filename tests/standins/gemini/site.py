"""The routes of gemini.google.com that its page uses during a chat."""

import json
import secrets
from urllib.parse import parse_qs, unquote

from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from ..account import Features, File, Model
from ..standin import StandIn
from ..streaming import Stream
from . import wire

JSON = "application/json; charset=utf-8"
DATA = "/_/BardChatUi/data"
_LEVELS = {1: "low", 2: "medium", 3: "high"}
_TOOLS = {1: "research", 2: "thinking"}


class Gemini(StandIn):
    name = "gemini"
    host = "gemini.google.com"
    extra_hosts = ("push.clients6.google.com", "accounts.google.com", wire.IMAGE_HOST)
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
        super().__init__()
        # With this set, the site moves a visitor to /u/N.
        self.account = None
        self.stopped_phase = wire.GENERATING
        self.send_paths = []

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
        generation = self.accept(
            fields[0][0],
            fields[2][0].removeprefix("c_") or secrets.token_hex(8),
            generation_id=secrets.token_hex(8),
            model=json.loads(request.headers["x-goog-ext-525001261-jspb"])[4],
            modes=filter(None, [_LEVELS[fields[80]], _TOOLS.get(fields[49])]),
            temporary=fields[45] == 1,
            files=self.uploads.files(file[0][0] for file in fields[0][3] or []),
        )
        encoder = wire.Encoder(generation, generation.content(0), self.stopped_phase)
        return Stream(generation, encoder, JSON)

    async def _call(self, request):
        name, arguments, *_ = (await _envelope(request))[0][0]
        subject = json.loads(arguments)[0][2:]
        result = []
        if name == "NkpXw":
            self.stop(subject)
        else:
            generations = reversed(await self.history(subject))
            result = [[wire.Encoder(each, each.content()).saved_turn() for each in generations]]
        return Response(wire.whole(["wrb.fr", name, json.dumps(result)]), media_type=JSON)

    async def _upload(self, request):
        file = File(unquote(request.headers["x-goog-upload-file-name"]), await request.body())
        upload = self.uploads.receive(file, request.query_params["upload_id"])
        return Response(upload.id, 200 if await upload.settled() else 400)


async def _envelope(request):
    return json.loads(parse_qs((await request.body()).decode())["f.req"][0])
