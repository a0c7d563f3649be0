"""Which addresses are taken, and what happens when no browser is behind one."""

import json
import socket
from contextlib import suppress

import pytest
import trio

from cdpchat.cdp import AddressError, Disconnected, open_cdp
from cdpchat.cdp.address import check_address


@pytest.fixture
def dialled(monkeypatch):
    """The hosts that were connected to. Any but 127.0.0.1 fails before a socket exists."""
    hosts = []
    connect = trio.open_tcp_stream

    async def record(host, port):
        hosts.append(host)
        assert host == "127.0.0.1"
        return await connect(host, port)

    monkeypatch.setattr(trio, "open_tcp_stream", record)
    return hosts


@pytest.fixture
async def serve(nursery):
    """Start a server that answers with these bytes and hangs up; given None, it says nothing."""

    async def start(response):
        async def handle(stream):
            await stream.receive_some()
            if response is None:
                await trio.sleep_forever()
            with suppress(trio.BrokenResourceError):
                await stream.send_all(response)

        listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
        nursery.start_soon(trio.serve_listeners, handle, listeners)
        return f"127.0.0.1:{listeners[0].socket.getsockname()[1]}"

    return start


def ok(body):
    return b"HTTP/1.1 200 OK\r\n\r\n" + json.dumps(body).encode()


async def connect(url, **options):
    async with open_cdp(url, **options):
        pass


@pytest.mark.parametrize(
    ("url", "ips"),
    [
        ("http://127.0.0.1:1", ("127.0.0.1",)),
        ("ws://127.9.9.9:1/devtools/browser/x", ("127.9.9.9",)),
        ("http://[::1]:1/", ("::1",)),
        ("HTTP://LocalHost:1", ("127.0.0.1", "::1")),
    ],
)
def test_loopback_is_taken(url, ips):
    assert check_address(url).ips == ips


@pytest.mark.parametrize(
    "url",
    [
        "",
        "9222",
        "127.0.0.1:9222",
        "https://127.0.0.1:9222",
        "http://127.0.0.1:0",
        "http://127.0.0.1:99999",
        "http://127.0.0.1:port",
        "http://[::1",
        "http://127.0.0.1:9222/a b",
        "http://127.0.0.1:92\n22",
        "http://user@127.0.0.1:9222",
        "http://127.0.0.1@browser.invalid:9222",
        "http://127.0.0.1.invalid:9222",
        "http://localhost.invalid:9222",
        "http://0.0.0.0:9222",
        "ws://192.0.2.1:9222/devtools/browser/x",
        "ws://[2001:db8::1]:9222/",
    ],
)
def test_anything_else_is_refused(url):
    with pytest.raises(AddressError):
        check_address(url)


async def test_refusal_comes_before_any_socket(dialled):
    with pytest.raises(AddressError, match="loopback"):
        await connect("http://browser.invalid:9222")
    assert dialled == []


async def test_the_websocket_address_must_be_loopback_too(serve, dialled):
    server = await serve(ok({"webSocketDebuggerUrl": "ws://browser.invalid:9222/x"}))
    with pytest.raises(AddressError, match="loopback"):
        await connect(f"http://{server}")
    assert dialled == ["127.0.0.1"]


@pytest.mark.parametrize("scheme", ["http", "ws"])
@pytest.mark.parametrize(
    "response",
    [
        b"",
        b"SSH-2.0-something\r\n\r\n",
        b"HTTP/1.1 302 Found\r\nLocation: http://browser.invalid/\r\nContent-Length: 0\r\n\r\n",
        b"HTTP/1.1 101 Switching Protocols\r\n\r\n",
        b"HTTP/1.1 200 OK\r\n\r\n<html>",
        ok([]),
        ok({"webSocketDebuggerUrl": 3}),
        ok({"webSocketDebuggerUrl": "ws://browser.invalid/", "padding": "x" * 2**18}),
    ],
    ids=lambda response: repr(response[:45]),
)
async def test_server_that_is_no_browser(serve, dialled, monkeypatch, scheme, response):
    monkeypatch.setattr("cdpchat.cdp.transport.CONNECT_TIMEOUT", 3600)  # It must not be needed.
    with pytest.raises(Disconnected):
        await connect(f"{scheme}://{await serve(response)}")
    assert dialled == ["127.0.0.1"]


@pytest.mark.parametrize("scheme", ["http", "ws"])
async def test_server_that_says_nothing(serve, monkeypatch, scheme):
    monkeypatch.setattr("cdpchat.cdp.transport.CONNECT_TIMEOUT", 0.05)
    with pytest.raises(Disconnected):
        await connect(f"{scheme}://{await serve(None)}", handshake_timeout_s=0.05)


@pytest.mark.parametrize("scheme", ["http", "ws"])
async def test_nothing_listening(scheme):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(Disconnected):
            await connect(f"{scheme}://127.0.0.1:{reserved.getsockname()[1]}")
