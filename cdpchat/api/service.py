"""The routes of `cdpchat serve`."""

import json
import socket
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import trio
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from cdpchat._background import open_background_nursery
from cdpchat._process import EXIT_GRACE_S
from cdpchat._trace import Trace, internal_error
from cdpchat._values import TOO_DEEP, find_flaw
from cdpchat.api import chat_completions, messages, prompting, responses, simple
from cdpchat.api.asgi import AskingResponse
from cdpchat.api.asking import Asker
from cdpchat.api.dialect import Writer
from cdpchat.api.failures import TooLarge, error_response, json_response, refusal
from cdpchat.api.fields import Fields
from cdpchat.api.retries import Attempts
from cdpchat.chat.service import open_service
from cdpchat.errors import ChatError, InvalidRequest, ModelUnavailable
from cdpchat.mcp.server import build_server
from cdpchat.web.guard import Guard
from cdpchat.web.listen import listen
from cdpchat.web.tokens import Token
from cdpchat_policy import quoted

MAX_BODY_BYTES = 32 * 2**20
MAX_IN_FLIGHT = 200
BODY_LIMIT_S = 60.0

Read = Callable[[Fields], Writer]


async def serve_api(
    listener: socket.socket, token: Token, *, task_status: trio.TaskStatus[None]
) -> None:
    """Serve until cancelled, and then stop the running turns."""
    async with open_service(confined=True) as service:
        origins = (await service.config()).serve.allowed_origins
        tools = StreamableHTTPSessionManager(
            build_server(service), max_request_body_size=MAX_BODY_BYTES
        )
        routes = _routes(Asker(service), StreamableHTTPASGIApp(tools))
        handlers: Any = {ChatError: _chat_error, HTTPException: _no_route, Exception: _bug}
        app: ASGIApp = Starlette(routes=routes, exception_handlers=handlers)
        app = Guard(app, token, refusal, MAX_IN_FLIGHT, origins=origins, token_in_query=["/sse"])
        if origins:
            everything = ["*"]
            app = CORSMiddleware(app, origins, everything, everything, expose_headers=everything)

        async def serve(task_status: trio.TaskStatus[None]) -> None:
            async with tools.run():
                await listen(app, listener, task_status=task_status)

        async with open_background_nursery() as nursery:
            await nursery.start(serve)
            task_status.started()
            try:
                await trio.sleep_forever()
            finally:
                service.shut_down(within_s=EXIT_GRACE_S)


def _routes(asker: Asker, mcp: ASGIApp) -> list[Route]:
    attempts, read_response = Attempts(), partial(responses.read, responses.recent_items())

    def asking(read: Read) -> Callable[[Request], Awaitable[AskingResponse]]:
        async def endpoint(request: Request) -> AskingResponse:
            body = await _body(request)
            writer = await asker.service.offload(lambda: read(_parsed(body)))
            return AskingResponse(asker, attempts, writer, body)

        return endpoint

    async def sse(request: Request) -> Response | AskingResponse:
        if "last-event-id" in request.headers or request.method == "HEAD":
            return Response(status_code=204)  # An EventSource would otherwise ask again for ever.
        if request.method == "POST":
            return await asking(simple.read)(request)
        writer = simple.read(simple.from_query(request.query_params))
        return AskingResponse(asker, attempts, writer, request.scope["query_string"])

    async def tokens(request: Request) -> Response:
        body = await _body(request)
        count = await asker.service.offload(
            lambda: prompting.count_tokens(messages.read(_parsed(body)).question)
        )
        return json_response({"input_tokens": count})

    async def models(request: Request) -> Response:
        aliases = (await asker.service.config()).serve.models
        names = await asker.service.site_names()
        names += [alias for alias in aliases if "*" not in alias and alias not in names]
        if "id" not in request.path_params:
            ends = {"has_more": False, "first_id": names[0], "last_id": names[-1]}
            return json_response({"object": "list", "data": [*map(_model, names)], **ends})
        if (wanted := request.path_params["id"]) in names or wanted.partition("/")[0] in names:
            return json_response(_model(wanted))
        raise ModelUnavailable("There is no such model. GET /v1/models lists them.")

    async def health(request: Request) -> Response:
        return json_response({"status": "ok"})

    return [
        Route("/health", health),
        Route("/mcp", mcp),
        Route("/sse", sse, methods=["GET", "POST"]),
        Route("/v1/models", models),
        Route("/v1/models/{id:path}", models),
        Route("/v1/chat/completions", asking(chat_completions.read), methods=["POST"]),
        Route("/v1/responses", asking(read_response), methods=["POST"]),
        Route("/v1/messages", asking(messages.read), methods=["POST"]),
        Route("/messages", asking(messages.read), methods=["POST"]),  # As Vercel's SDK has it.
        Route("/v1/messages/count_tokens", tokens, methods=["POST"]),
    ]


def _model(name: str) -> dict[str, Any]:
    openai = {"object": "model", "created": 0, "owned_by": "cdpchat"}
    anthropic = {"type": "model", "display_name": name, "created_at": "1970-01-01T00:00:00Z"}
    return {"id": name, **openai, **anthropic, "lifecycle": "active"}


async def _body(request: Request) -> bytes:
    body = bytearray()
    with trio.move_on_after(BODY_LIMIT_S):
        size = 0
        async for chunk in request.stream():
            # A client that is still writing would see a broken connection, and not our answer.
            if (size := size + len(chunk)) <= MAX_BODY_BYTES:
                body += chunk
            elif size > 4 * MAX_BODY_BYTES:
                break
        if size > MAX_BODY_BYTES:
            raise TooLarge(f"The limit is {MAX_BODY_BYTES // 2**20} MB for a request. Send less.")
        return bytes(body)
    raise InvalidRequest(f"The body did not arrive within {BODY_LIMIT_S:g} s.")


def _parsed(body: bytes) -> Fields:
    try:
        value = json.loads(body)
    except (json.JSONDecodeError, UnicodeError):
        raise InvalidRequest("The body is not valid JSON.") from None
    except RecursionError:
        raise InvalidRequest(f"The body is not valid JSON, or {TOO_DEEP}.") from None
    except ValueError:
        raise InvalidRequest("The body holds a number of thousands of digits.") from None
    if flaw := find_flaw(value):
        place, problem = flaw
        raise InvalidRequest(f"{quoted(place) if place else 'The body'} {problem}.")
    return Fields(value)


async def _chat_error(request: Request, error: ChatError) -> Response:
    return error_response(error)


async def _no_route(request: Request, error: HTTPException) -> Response:
    advice = "There is no such route. OpenAI's base URL ends in /v1, and Anthropic's does not."
    if request.url.path.startswith("/v1beta/"):
        advice = (
            "Google's API is not served. `cdpchat register` adds cdpchat to Gemini CLI's tools."
        )
    if allowed := (error.headers or {}).get("Allow"):
        advice = f"This route takes only {allowed}."
    return refusal(error.status_code, "NOT_FOUND", advice)


async def _bug(request: Request, error: Exception) -> Response:
    return error_response(internal_error(error, Trace("http"), sent="unknown"))
