"""The routes of claude.ai that its page uses during a chat.

It speaks the timeline, or with `options["legacy"]` server-sent events. `options["effort_ids"]`
says whether the rows of the effort menu have test ids, and `options["download"]` whether a
file is saved from a `"blob"` or by following a `"link"`. Where a real request's layout is unknown
(files and modes in a send, all of the request for a timeline), fields are numbered from 90.
"""

from collections import defaultdict
from mimetypes import guess_type
from urllib.parse import quote

from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from ..account import Features, File
from ..standin import ABANDONED, StandIn
from ..streaming import Stream
from ..uploads import read_form
from . import legacy, proto
from .steps import Presented, is_citation, spans
from .timeline import ROOT, Log, TimelineResponse, records_of

RPC = "/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService"
CHAT = "/api/organizations/{org}/chat_conversations/{chat}"
SEND, STOP = 2, 3


class Claude(StandIn):
    name = "claude"
    host = "claude.ai"
    new_chat_path = "/new"
    chat_prefix = "/chat/"
    project_path = "/cowork/project/{id}"
    features = Features(
        modes=("thinking", "no-thinking", "low", "medium", "high", "extra", "max"),
        temporary=True,
        saves_model=True,
        projects=True,
    )

    def __init__(self):
        super().__init__()
        self.options |= {"legacy": False, "effort_ids": True, "download": "blob"}
        # The top-level field of each action, and the version that each timeline was opened at.
        self.actions = []
        self.timelines = []
        self.downloads = []  # The name of each file that was fetched.
        self._logs = defaultdict(Log)

    def forget(self, conversation):
        super().forget(conversation)
        self._logs.pop(conversation, None)

    def routes(self):
        return [
            Route("/", lambda request: RedirectResponse("/new")),
            Route("/new", self.page),
            Route("/chat/{chat}", self.page),
            Route("/project/{project}", self.project_page),
            Route("/cowork/project/{project}", self.project_page),
            Route(f"{RPC}/PerformAction", self._act, methods=["POST"]),
            Route(f"{RPC}/StreamTimeline", self._timeline, methods=["POST"]),
            Route(f"{RPC}/ReadConversationHistory", self._older, methods=["POST"]),
            Route(CHAT, self._tree),
            Route(f"{CHAT}/completion", self._complete, methods=["POST"]),
            Route(f"{CHAT}/stop_response", self._stop_response, methods=["POST"]),
            Route("/api/organizations/{org}/conversations/{chat}/wiggle/download-file", self._file),
            Route("/api/{org}/upload", self._upload, methods=["POST"]),
        ]

    def refusal_response(self, refusal):
        if refusal.status != 429:
            return super().refusal_response(refusal)
        error = legacy.limit_error(refusal.retry_after_s or 60)
        if self.options["legacy"]:
            return JSONResponse({"type": "error", "error": error}, 429)
        return JSONResponse({"code": "resource_exhausted", "message": error["message"]}, 429)

    async def _act(self, request):
        action = proto.decode(await request.body())
        chat = proto.string(proto.decode(action.pop(1)[0]), 2)
        ((kind, [body]),) = action.items()
        self.actions.append(kind)
        if kind == SEND:
            self._send(chat, proto.decode(body))
        elif kind == STOP:
            self._stop_last(chat)
        return Response(b"", media_type="application/proto")

    def _send(self, chat, send):
        earlier = self._conversations.get(chat)
        model = proto.string(proto.decode(send[7][0]), 2) if 7 in send else proto.string(send, 90)
        texts = [proto.decode(each) for each in send.get(93, [])]
        generation = self.accept(
            proto.string(send, 3),
            chat,
            generation_id=proto.string(send, 2),
            model=model,
            modes=[mode.decode() for mode in send[91]],
            temporary=earlier[0].message.temporary if earlier else 10 in send,
            project=proto.string(send, 9) or None,
            files=[
                *self.uploads.files(each.decode() for each in send.get(92, [])),
                *(File(proto.string(text, 1), text[2][0]) for text in texts),
            ],
        )
        log = self._logs[chat]
        self._nursery.start_soon(
            log.record, generation, log.begin(generation, proto.string(send, 1))
        )

    async def _timeline(self, request):
        asked = proto.decode((await request.body())[5:])
        chat, (seen,) = proto.string(asked, 90), asked.get(91, [0])
        self.timelines.append(seen)
        self._signal.notify()
        log = self._logs[chat]
        for seeded in (await self.history(chat)) if not seen else ():
            if not seeded.running and not log.has(seeded):
                await log.record(seeded, log.begin(seeded, f"prompt-{seeded.id}"))
        return TimelineResponse(log, seen, lambda: self._snapshot(chat))

    def _snapshot(self, chat):
        turns, cursor = self.window(self._logs[chat].turns, None)
        about = [turn.chat | {2: self.title(chat), 7: turn.answer[1]} for turn in turns[-1:]]
        return {1: 1, 2: about or {1: chat}, 29: cursor, **records_of(turns, self.faults.branches)}

    async def _older(self, request):
        asked = proto.decode(await request.body())
        turns = self._logs[proto.string(asked, 90)].turns
        turns, cursor = self.window(turns, proto.string(asked, 91))
        reply = {1: records_of(turns, self.faults.branches), 2: cursor}
        return Response(proto.encode(reply), media_type="application/proto")

    async def _complete(self, request):
        body = await request.json()
        texts = [File(a["file_name"], a["extracted_content"].encode()) for a in body["attachments"]]
        generation = self.accept(
            body["prompt"],
            request.path_params["chat"],
            generation_id=body["turn_message_uuids"]["assistant_message_uuid"],
            model=body["model"],
            modes=[body["effort"], "no-thinking" if body["thinking_mode"] == "off" else "thinking"],
            temporary=body["is_temporary"],
            files=[*self.uploads.files(body["files"]), *texts],
        )
        return Stream(generation, legacy.Encoder(generation), "text/event-stream; charset=utf-8")

    async def _tree(self, request):
        chat, messages, leaf = request.path_params["chat"], [], ROOT

        def add(uuid, parent, sender, block, **more):
            ids = {"uuid": uuid, "parent_message_uuid": parent}
            messages.append(
                {**ids, "sender": sender, "content": [{"type": "text", **block}], **more}
            )

        for generation in await self.history(chat):
            asked, files = f"prompt-{generation.id}", generation.message.files
            names = [{"file_name": file.name} for file in files]
            add(asked, leaf, "human", {"text": generation.prompt}, attachments=names)
            if not generation.running:
                reason = "user_canceled" if generation.stopped else "end_turn"
                add(generation.id, asked, "assistant", _cited(generation), stop_reason=reason)
            leaf = messages[-1]["uuid"]
            if self.faults.branches:
                add(f"old-{generation.id}", asked, "assistant", {"text": ABANDONED})
            self.turns_served += 1
        about = {"uuid": chat, "name": self.title(chat), "current_leaf_message_uuid": leaf}
        return JSONResponse(about | {"chat_messages": messages}, 200 if messages else 404)

    async def _stop_response(self, request):
        self._stop_last(request.path_params["chat"])
        return JSONResponse({})

    def _stop_last(self, chat):
        for generation in self._conversations.get(chat, [])[-1:]:
            self.stop(generation.id)

    async def _file(self, request):
        for generation in self._conversations.get(request.path_params["chat"], []):
            for step in generation.reply.steps:
                if isinstance(step, Presented) and step.path == request.query_params["path"]:
                    self.downloads.append(step.name)
                    disposition = f"attachment; filename*=UTF-8''{quote(step.name)}"
                    return Response(
                        step.data,
                        media_type=guess_type(step.name)[0],
                        headers={"content-disposition": disposition},
                    )
        return Response(status_code=404)

    async def _upload(self, request):
        upload = self.uploads.receive((await read_form(request))["file"])
        return JSONResponse({"file_uuid": upload.id}, 200 if await upload.settled() else 400)


def _cited(generation):
    """A stored block of text, whose citations say where they end."""
    content, text, citations = generation.content(), "", []
    for span in spans(content.text, content.sources):
        if is_citation(span):
            page = {"title": span.title, "url": span.url}
            citations.append({"uuid": f"k{len(citations)}", "end_index": len(text), **page})
        else:
            text += span
    return {"text": text, "citations": citations}
