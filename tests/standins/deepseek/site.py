"""The routes of chat.deepseek.com that its page uses during a chat.

`options` for the page: `radios` (False: no model picker), `old_buttons`, `parse_lag_s` (Send stays
disabled this long after a file is accepted), `resume_delay_s` and `cached` (the page has the
messages already, and the history holds none).
"""

import time
import uuid

from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Route

from ..account import Features, Model
from ..standin import ABANDONED, StandIn
from ..streaming import Stream
from ..uploads import read_form
from .wire import Encoder

EVENT_STREAM = "text/event-stream; charset=utf-8"
_FILE_STATES = {"pending": "PARSING", "accepted": "SUCCESS", "rejected": "FAILED"}


def reply(details=None, biz_code=0, biz_msg=""):
    data = {"biz_code": biz_code, "biz_msg": biz_msg, "biz_data": details}
    return JSONResponse({"code": 0, "msg": "", "data": data})


class DeepSeek(StandIn):
    name = "deepseek"
    host = "chat.deepseek.com"
    chat_prefix = "/a/chat/s/"
    sign_in_url = "/sign_in"
    features = Features(modes=("search", "no-search", "thinking", "no-thinking"))
    models = (
        Model("Instant", "default"),
        Model("Expert", "expert"),
        Model("Vision", "vision", locked=True),
    )

    def __init__(self):
        super().__init__()
        self.resumes = 0

    def routes(self):
        posts = {
            "chat_session/create": self._create,
            "chat/create_pow_challenge": self._challenge,
            "chat/completion": self._complete,
            "chat/resume_stream": self._resume,
            "chat/stop_stream": self._stop,
            "file/upload_file": self._upload,
        }
        return [
            Route("/", self.page),
            Route("/a/chat/s/{id}", self.page),
            Route("/sign_in", self.sign_in),
            Route("/api/v0/chat/history_messages", self._history),
            Route("/api/v0/cache", self._history),  # In place of the page's IndexedDB.
            Route("/api/v0/file/fetch_files", self._files),
            *(Route(f"/api/v0/{path}", to, methods=["POST"]) for path, to in posts.items()),
        ]

    def refusal_response(self, refusal):
        if refusal.wall == "challenge":
            return HTMLResponse("<!doctype html>", 202, {"x-amzn-waf-action": "challenge"})
        if refusal.status == 429:
            until = refusal.retry_after_s and time.time() + refusal.retry_after_s
            return reply({"is_muted": 1, "mute_until": until}, 5, "user is muted")
        if refusal.status in (401, 403):
            return JSONResponse({"code": 40003, "msg": "Authorization Failed", "data": None})
        return super().refusal_response(refusal)

    async def _create(self, request):
        return reply({"id": str(uuid.uuid4())})

    async def _challenge(self, request):
        return reply({"challenge": {"difficulty": 1}})

    async def _complete(self, request):
        body = await request.json()
        session = body["chat_session_id"]
        earlier = self._conversations.get(session, [])
        number = 2 * len(earlier) + 2
        generation = self.accept(
            body["prompt"],
            session,
            generation_id=f"{session}/{number}",
            model=earlier[0].message.model.id if earlier else body["model_type"],
            modes=[
                mode if body[f"{mode}_enabled"] else f"no-{mode}" for mode in ("search", "thinking")
            ],
            files=self.uploads.files(body["ref_file_ids"]),
        )
        return Stream(generation, Encoder(generation, number), EVENT_STREAM)

    async def _resume(self, request):
        body = await request.json()
        self.resumes += 1
        generation = self.find("{chat_session_id}/{message_id}".format(**body))
        start = len(generation.played)
        encoder = Encoder(generation, body["message_id"], start)
        if generation.running or encoder.garbled:
            return Stream(generation, encoder, EVENT_STREAM, start=start)
        return reply({"response": encoder.message()}, 22, "message is finished")

    async def _stop(self, request):
        self.stop("{chat_session_id}/{message_id}".format(**await request.json()))
        return reply()

    async def _history(self, request):
        messages, session = [], request.query_params["chat_session_id"]
        for generation in await self.history(session):
            number = len(messages) + 2
            files = [{"file_name": file.name} for file in generation.message.files]
            question = [{"id": 1, "type": "REQUEST", "content": generation.prompt}]
            question += [{"id": 2, "type": "FILE", "files": files}] if files else []
            asked = {"message_id": number - 1, "role": "USER", "fragments": question}
            answer = Encoder(generation, number, len(generation.played)).message()
            messages += [
                asked | {"parent_id": number - 2 or None},
                answer | {"parent_id": number - 1},
            ]
        about = {"title": self.title(session), "current_message_id": len(messages) or None}
        for asked in messages[::2] if self.faults.branches else ():
            old = {"role": "ASSISTANT", "status": "FINISHED", "parent_id": asked["message_id"]}
            old["fragments"] = [{"id": 1, "type": "RESPONSE", "content": ABANDONED}]
            messages.append(old | {"message_id": len(messages) + 1})
        self.turns_served += len(messages) // 2
        cached = "cache_version" in request.query_params
        return reply({"chat_session": about, "chat_messages": [] if cached else messages})

    async def _upload(self, request):
        upload = self.uploads.receive((await read_form(request))["file"])
        return reply({"id": upload.id, "status": "PENDING", "file_name": upload.file.name})

    async def _files(self, request):
        uploads = map(self.uploads.find, request.query_params["file_ids"].split(","))
        return reply({"files": [{"id": u.id, "status": _FILE_STATES[u.state]} for u in uploads]})
