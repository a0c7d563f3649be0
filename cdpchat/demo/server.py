"""The stand-in's server, on a free loopback port."""

import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.resources import files
from typing import Any

import trio
from hypercorn.config import Config
from hypercorn.trio import serve
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from cdpchat._background import open_background_nursery

OPENING = (
    "This is the **cdpchat demo**, a local stand-in and not a real assistant.[1] You said:\n\n"
)
SOURCE = {"title": "Chrome DevTools Protocol", "url": "https://chromedevtools.github.io/"}
PIECE_CHARS = 8
PIECE_INTERVAL_S = 0.015
MAX_PIECES = 400


@asynccontextmanager
async def serve_demo() -> AsyncIterator[str]:
    page = files(__package__).joinpath("page.html").read_text("utf-8")

    async def show_page(request: Request) -> Response:
        return HTMLResponse(page)

    app: Any = Starlette(
        routes=[
            Route("/", show_page),
            Route("/c/{conversation}", show_page),
            Route("/chat", _chat, methods=["POST"]),
        ]
    )
    config = Config()
    config.bind = ["127.0.0.1:0"]
    config.errorlog = logging.Logger(__name__)  # The library prints nothing.
    config.errorlog.addHandler(logging.NullHandler())
    async with open_background_nursery() as nursery:
        urls = await nursery.start(partial(serve, app, config))
        yield f"{urls[0]}/"


async def _chat(request: Request) -> Response:
    prompt = (await request.json())["messages"][-1]["content"]
    return StreamingResponse(_echo(OPENING + prompt), media_type="text/event-stream")


async def _echo(text: str) -> AsyncIterator[str]:
    yield _chunk({"annotations": [{"type": "url_citation", "url_citation": SOURCE}]})
    size = max(PIECE_CHARS, len(text) // MAX_PIECES)
    for start in range(0, len(text), size):
        yield _chunk({"content": text[start : start + size]})
        await trio.sleep(PIECE_INTERVAL_S)
    yield _chunk({}, finish_reason="stop") + "data: [DONE]\n\n"


def _chunk(delta: dict[str, Any], finish_reason: str | None = None) -> str:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return f"data: {json.dumps({'model': 'echo', 'choices': [choice]})}\n\n"
