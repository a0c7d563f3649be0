"""What every stand-in site has: a queue of replies, faults, and a record of what it received."""

import json
from collections import deque

import attrs
import trio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from . import walls
from .account import MODELS, Features, Message
from .bundle import KIT, bundle
from .faults import Faults
from .generation import Generation
from .scrambling import Scrambling
from .script import Image, Refusal, Reply
from .uploads import Uploads
from .waiting import Signal, patiently

TITLE_CHARS = 30
ABANDONED = "An answer on another branch."


class Refused(Exception):
    """Carries a `Refusal` from `StandIn.accept` to the HTTP response."""


class StandIn:
    """A subclass sets `name` (its folder, which holds `page.js`) and `host`, and gives `routes`."""

    name: str
    host: str
    # Other names that reach the same routes, such as an upload or socket host.
    extra_hosts = ()
    new_chat_path = "/"
    # A conversation's path is this, and then its id.
    chat_prefix = "/c/"
    # A project's path, with its `{id}` and its `{name}`. A site leads the bare one to this.
    project_path = None
    sign_in_url = "/login"
    features = Features()
    # The account's. The first is its default.
    models = MODELS
    content_security_policy = None

    def __init__(self):
        self.faults = Faults()
        # Settings of one site's page, beyond the faults that all share.
        self.options = {}
        self.replies = deque()
        self.usual_reply = lambda prompt: Reply("Echo: ", prompt)
        self.draft = ""
        self.projects = {}  # Their names, by id.
        self.extra_markup = ""
        # What a page starts with.
        self.model = self.models[0]
        self.uploads = Uploads(lambda *task: self._nursery.start_soon(*task))

        self.messages = []
        self.prompts = []
        # On the server's own clock: compare them only with one another.
        self.prompt_times = []
        self.generations = []
        self.stops = []
        # Labels of the controls pressed that no client should touch.
        self.stray_presses = []
        self.page_loads = []
        self.turns_served = 0  # By the history, counting each time.

        self._conversations = {}
        self._draft_stamp = 0
        self._signal = Signal()
        self._nursery = None
        self.app = Starlette(
            routes=[
                Mount("/assets", StaticFiles(directory=bundle(self.name))),
                Route("/generated/{id}", self.image),
                Route("/{kind}-worker.js", self._worker),
                Route("/analytics/{kind}", self._analytics, methods=["POST"]),
                Route("/standin/chats", self._late_chats),
                Route("/standin/{kind}", self._report, methods=["POST"]),
                *self.routes(),
                Route("/login", self.sign_in),
            ],
            middleware=[
                Middleware(Scrambling, faults=lambda: self.faults),
                Middleware(
                    CORSMiddleware,
                    allow_origins=[f"https://{self.host}"],
                    allow_methods=["*"],
                    allow_headers=["*"],
                    allow_credentials=True,
                ),
            ],
            exception_handlers={Refused: self._refuse},
        )

    # For tests. Safe to call from any thread.

    @property
    def url(self):
        return f"https://{self.host}{self.new_chat_path}"

    def address(self, conversation):
        return f"https://{self.host}{self.chat_prefix}{conversation}"

    def project_address(self, project, name=None):
        path = self.project_path.format(id=project, name=name or self.projects.get(project, "x"))
        return f"https://{self.host}{path}"

    @property
    def running(self):
        return [generation for generation in self.generations if generation.running]

    def reply(self, *steps, **options):
        """Queue the reply to the next prompt. With none queued, the site says `Echo: PROMPT`."""
        self.queue(Reply(*steps, **options))

    def queue(self, *replies):
        self.replies.extend(replies)

    def seed(self, conversation, prompt, text, *steps, files=()):
        """Add a finished turn to a conversation, as if made on another device."""
        message = Message(prompt, self.model, files=files)
        reply = Reply(*steps, text) if steps else Reply(opening=text)
        generation = Generation(message, reply, self.model, conversation, None)
        generation.running, generation.played = False, list(reply.steps)
        self._conversations.setdefault(conversation, []).append(generation)

    def forget(self, conversation):
        """Delete a conversation, as if on another device."""
        del self._conversations[conversation]

    async def until(self, condition, what="the stand-in's record to change"):
        with patiently(what):
            await self._signal.until(condition)

    async def asked(self, count=1):
        await self.until(lambda: len(self.prompts) >= count, f"prompt number {count}")

    async def idle(self):
        await self.until(lambda: not self.running, "every generation to end")

    # For the server and for subclasses, in the server's thread.

    def routes(self):
        raise NotImplementedError

    def account_prefix(self, request):
        """What comes before each of the page's paths, on a site that has several accounts."""
        return ""

    def attach(self, nursery):
        self._nursery = nursery

    def detach(self):
        for generation in self.running:
            generation.stop()

    def find_model(self, name_or_id):
        return next(model for model in self.models if name_or_id in (model.name, model.id))

    def accept(self, prompt, conversation, *, model=None, generation_id=None, **asked):
        """Record a prompt and start its reply. `asked` holds the other fields of a `Message`."""
        message = Message(prompt, self.find_model(model) if model else self.model, **asked)
        self.messages.append(message)
        reply = self.replies.popleft() if self.replies else self.usual_reply(prompt)
        self.prompt_times.append(trio.current_time())
        if isinstance(reply, Refusal):
            self.prompts.append(prompt)
            self._signal.notify()
            raise Refused(reply)
        served = self.find_model(reply.served_by) if reply.served_by else message.model
        generation = Generation(
            message, reply, served, conversation, self._signal.notify, generation_id
        )
        self.generations.append(generation)
        self._conversations.setdefault(generation.conversation, []).append(generation)
        self.prompts.append(prompt)
        self._nursery.start_soon(generation.play)
        self._signal.notify()
        return generation

    def find(self, generation_id):
        for generations in list(self._conversations.values()):
            for generation in generations:
                if generation.id == generation_id:
                    return generation
        return None

    def stop(self, generation_id):
        self.stops.append(generation_id)
        generation = self.find(generation_id)
        if generation and not self.faults.ignores_stop:
            generation.stop(self.faults.stop_lag_s)
        self._signal.notify()

    async def history(self, conversation):
        # Taken before the delay, so that a late reply is also a stale one.
        generations = list(self._conversations.get(conversation, []))
        await trio.sleep(self.faults.history_delay_s)
        if self.faults.history_status:
            raise HTTPException(self.faults.history_status, headers={"retry-after": "50"})
        return generations

    def window(self, turns, cursor, *, from_first=False):
        """One page of a history, oldest first, and the cursor for the next if there is one."""
        if cursor and self.faults.paging_status:
            raise HTTPException(self.faults.paging_status, headers={"retry-after": "50"})
        size = self.faults.page_turns or len(turns)
        edge = int(cursor.removeprefix("at-")) if cursor else 0 if from_first else len(turns)
        start, end = (edge, edge + size) if from_first else (max(0, edge - size), edge)
        self.turns_served += len(turns[start:end])
        edge = end if from_first else start
        return turns[start:end], f"at-{edge}" if 0 < edge < len(turns) else None

    def title(self, conversation):
        firsts = self._conversations.get(conversation, [])[:1]
        return "".join(first.prompt[:TITLE_CHARS] for first in firsts)

    async def project_page(self, request):
        project = next((each for each in self.projects if each in request.url.path), None)
        if project is None:
            return await self.missing_project(request)
        if request.url.path not in (address := self.project_address(project)):
            return RedirectResponse(address)
        return await self.page(request, project=None if self.faults.loses_project else project)

    async def missing_project(self, request):
        return RedirectResponse(self.new_chat_path)

    async def page(self, request, project=None, more=""):
        self.page_loads.append(request.url.path)
        self._signal.notify()
        if self.faults.wall == "sign_in" or (self.faults.signed_out and not self.features.guests):
            return RedirectResponse(self.sign_in_url)
        if self.faults.wall == "challenge":
            return HTMLResponse(walls.CHALLENGE, 403, {"cf-mitigated": "challenge"})
        chats = self._chats(request)
        reopens = self.faults.reopens_last == "redirect" and chats["listed"]
        if reopens and request.url.path == chats["new_path"]:
            return RedirectResponse(chats["prefix"] + chats["listed"][0]["id"])
        settings = {
            "chats": chats,
            "faults": attrs.asdict(self.faults),
            "draft": self.draft,
            "project": project,
            "models": [attrs.asdict(model) for model in self.models],
            "model": self.model.id,
            **self.options,
        }
        headers = {"cache-control": "no-store"}
        if self.content_security_policy:
            headers["content-security-policy"] = self.content_security_policy
        language = self.faults.language
        embedded = json.dumps(settings).replace("<", "\\u003c")
        return HTMLResponse(
            f"""<!doctype html><html lang="{language}" dir="{"rtl" if language == "ar" else "ltr"}">
            <meta charset="utf-8">
            <title>{self.name.title()}</title>
            <link rel="stylesheet" href="/assets/{self.name}.css">
            <script id="settings" type="application/json">{embedded}</script>
            <script defer src="/assets/{self.name}.js"></script>
            <body>{walls.TALK if self.faults.talks_of_walls else ""}<main></main>
            {self.extra_markup}{more}""",
            headers=headers,
        )

    async def sign_in(self, request):
        return HTMLResponse(walls.sign_in(self.faults.language))

    async def image(self, request):
        for generation in self.generations:
            for step in generation.played:
                if isinstance(step, Image) and step.path == request.url.path:
                    return Response(step.data, media_type=step.media_type)
        return Response(status_code=404)

    def refusal_response(self, refusal):
        """A site that refuses a send in a form of its own overrides this."""
        headers = {}
        if refusal.retry_after_s is not None:
            headers["retry-after"] = str(refusal.retry_after_s)
        if refusal.wall == "challenge":
            headers["cf-mitigated"] = "challenge"
        return JSONResponse({"reload": bool(refusal.wall)}, refusal.status, headers)

    def _chats(self, request):
        """The list of chats, with the one that was last written to first."""
        threads = sorted(self._conversations.values(), key=lambda thread: thread[-1].asked_at)
        account = self.account_prefix(request)
        return {
            "new_path": account + self.new_chat_path,
            "prefix": account + self.chat_prefix,
            "listed": [
                {"id": first.conversation, "title": first.prompt[:TITLE_CHARS]}
                for first, *_ in reversed(threads)
                if not first.message.temporary
            ],
        }

    async def _late_chats(self, request):
        await trio.sleep(self.faults.history_delay_s)
        return JSONResponse({})

    async def _refuse(self, request, refused):
        (refusal,) = refused.args
        self.faults.wall = refusal.wall
        return self.refusal_response(refusal)

    async def _worker(self, request):
        source = KIT / "web" / f"{request.path_params['kind']}-worker.js"
        return Response(source.read_bytes(), media_type="text/javascript")

    async def _analytics(self, request):
        headers = {"cache-control": "no-store"}
        if request.path_params["kind"] == "chunked":
            return StreamingResponse(iter(['{"ok": true}']), 200, headers, "application/json")
        return JSONResponse({"ok": True}, 200, headers)

    async def _report(self, request):
        report = await request.json()
        match request.path_params["kind"]:
            case "press":
                self.stray_presses.append(report["label"])
            case "model" if self.features.saves_model:
                self.model = self.find_model(report["id"])
            case "painted":
                self.find(report["id"]).painted()
            # Saves travel on separate connections, and can overtake one another.
            case "draft" if report["stamp"] > self._draft_stamp:
                self.draft, self._draft_stamp = report["text"], report["stamp"]
        self._signal.notify()
        return Response(status_code=204)
