"""Any web page can aim requests at a local port, so each is checked before it is read."""

from collections.abc import Callable, Collection, Iterator
from urllib.parse import urlsplit

from attrs import define
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from cdpchat.web.tokens import Token

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_WHICH_TOKEN = (
    "Give the one that this service named as it started, as `Authorization: Bearer TOKEN`."
)


@define
class Guard:
    """ASGI middleware that checks each request's host, origin and token.

    `refuse` makes a response from a status, a code and a message.

    The paths in `open_paths` need no token, and find in `scope["admitted"]` whether one was given.
    """

    app: ASGIApp
    token: Token
    refuse: Callable[[int, str, str], Response]
    max_in_flight: int
    hosts: Collection[str] = ()
    origins: Collection[str] = ()
    open_paths: Collection[str] = ("/health",)
    token_in_query: Collection[str] = ()  # Paths, for clients that can set no header.
    _in_flight: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        scope["admitted"] = any(map(self.token.matches, self._offered(connection)))
        if objection := self._objection(connection):
            if scope["type"] == "websocket":
                await send({"type": "websocket.close"})  # Before the handshake, this is a 403.
            else:
                response = self.refuse(*objection)
                if response.status_code == 401:
                    response.headers["www-authenticate"] = 'Bearer realm="cdpchat"'
                await response(scope, receive, send)
            return
        self._in_flight += 1
        try:
            await self.app(scope, receive, send)
        finally:
            self._in_flight -= 1

    def _objection(self, connection: HTTPConnection) -> tuple[int, str, str] | None:
        headers = connection.headers
        if _host_name(headers.get("host", "")) not in (*LOOPBACK, *self.hosts):
            return 403, "FORBIDDEN", "This Host is not served. Use 127.0.0.1."
        own = [f"{scheme}://{headers['host']}" for scheme in ("http", "https")]
        if "origin" in headers and headers["origin"] not in (*own, *self.origins):
            return 403, "FORBIDDEN", "This page's origin is not in config.toml's allowed_origins."
        if connection.scope["path"] in self.open_paths:
            return None
        # MCP clients look there for OAuth, and only a 404 tells them that there is none.
        if "/.well-known/" in connection.scope["path"]:
            return 404, "NOT_FOUND", f"This service has no OAuth, but a token. {_WHICH_TOKEN}"
        if not connection.scope["admitted"]:
            fault = "wrong" if any(self._offered(connection)) else "missing"
            return 401, "UNAUTHORIZED", f"The token is {fault}. {_WHICH_TOKEN}"
        if self._in_flight >= self.max_in_flight:
            return 429, "TOO_MANY_REQUESTS", f"{self.max_in_flight} requests are open. Try later."
        return None

    def _offered(self, connection: HTTPConnection) -> Iterator[str]:
        scheme, _, credentials = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            yield credentials.strip()
        yield connection.headers.get("x-api-key", "")
        yield connection.headers.get("x-goog-api-key", "")
        if connection.scope["path"] in self.token_in_query:
            yield connection.query_params.get("token", "")


def _host_name(authority: str) -> str | None:
    try:
        return None if "@" in authority else urlsplit(f"//{authority}").hostname
    except ValueError:
        return None
