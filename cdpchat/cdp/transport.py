"""From an address to an open WebSocket. Socket, HTTP and handshake errors end here."""

import json
import math

import h11
import trio
from trio_websocket import ConnectionRejected, WebSocketConnection, wrap_client_stream

from cdpchat.cdp.address import Address, check_address
from cdpchat.cdp.errors import AddressError, Disconnected, NotAdmitted

CONNECT_TIMEOUT = 10.0
MAX_MESSAGE_BYTES = 256 * 2**20
_MAX_VERSION_BYTES = 2**16
_RECEIVE_BYTES = 2**16


async def find_websocket(address: Address) -> Address:
    """Return a ws:// address as it is; ask an http:// one for its browser's."""
    if address.scheme == "ws":
        return address
    try:
        with trio.fail_after(CONNECT_TIMEOUT):
            async with await _dial(address) as stream:
                body = await _get(stream, address.authority, "/json/version")
        url = json.loads(body)["webSocketDebuggerUrl"]
        found = check_address(url)
    except trio.TooSlowError:
        raise Disconnected(f"{address.url} did not answer in {CONNECT_TIMEOUT:g} s") from None
    except (trio.BrokenResourceError, h11.ProtocolError, KeyError, TypeError, ValueError) as error:
        message = f"{address.url} is not a browser's debugging address"
        hung_up = isinstance(error, trio.BrokenResourceError | h11.ProtocolError)
        raise Disconnected(message) if hung_up else NotAdmitted(message, "unlisted") from error
    if found.scheme != "ws":
        raise AddressError(f"{address.url} names {url}, which is not a ws:// address")
    return found


async def hold_websocket(
    address: Address, timeout_s: float, *, task_status: trio.TaskStatus[WebSocketConnection]
) -> None:
    """Open a WebSocket, pass it to `task_status`, and serve it until it ends or is cancelled.

    There is no closing handshake: the browser needs none, and a hung one would never finish it.
    """
    scope = trio.move_on_after(timeout_s)
    opened = False
    cause = None

    async def shake_hands(reader: trio.Nursery, *, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        announce(
            await wrap_client_stream(
                reader,
                stream,
                address.authority,
                address.path,
                max_message_size=MAX_MESSAGE_BYTES,
                receive_buffer_size=_RECEIVE_BYTES,
            )
        )

    def announce(websocket: WebSocketConnection) -> None:
        nonlocal opened
        opened = True
        scope.deadline = math.inf
        task_status.started(websocket)

    try:
        with scope:
            async with await _dial(address) as stream, trio.open_nursery() as nursery:
                # If the peer hangs up, trio-websocket's reader just returns and the handshake waits
                # for ever. A nursery of the reader's own lets us see that.
                async with trio.open_nursery() as reader:
                    await nursery.start(shake_hands, reader)
                nursery.cancel_scope.cancel()
    except ExceptionGroup as refusal:
        if opened:
            raise
        cause = refusal
    if not opened and scope.cancelled_caught:
        raise NotAdmitted(f"{address.url} did not answer in {timeout_s:g} s", "unanswered")
    if cause and cause.subgroup(_is_denial):
        raise NotAdmitted(f"{address.url} refused the connection", "refused") from cause
    if not opened:
        raise Disconnected(
            f"no browser accepted a connection at {address.url}; the address changes whenever "
            "the browser restarts"
        ) from cause


def _is_denial(error: BaseException) -> bool:
    return isinstance(error, ConnectionRejected) and error.status_code in (401, 403)


async def _dial(address: Address) -> trio.SocketStream:
    for ip in address.ips:
        try:
            # A SocketStream has TCP_NODELAY set, so small commands leave at once.
            return await trio.open_tcp_stream(ip, address.port)
        except OSError as error:
            failure = error
    raise Disconnected(f"nothing is listening at {address.authority}") from failure


async def _get(stream: trio.SocketStream, host: str, path: str) -> bytes:
    http = h11.Connection(h11.CLIENT)
    request = h11.Request(method="GET", target=path, headers=[("Host", host)])
    await stream.send_all(http.send(request) + http.send(h11.EndOfMessage()))
    body = b""
    while len(body) <= _MAX_VERSION_BYTES:
        event = http.next_event()
        if event is h11.NEED_DATA:
            http.receive_data(await stream.receive_some())
        elif isinstance(event, h11.Data):
            body += event.data
        elif isinstance(event, h11.EndOfMessage):
            return body
        elif not isinstance(event, h11.Response) or event.status_code != 200:
            raise ValueError("the status is not 200")
    raise ValueError("the response is too long")
