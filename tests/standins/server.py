"""One loopback HTTPS server for every host name, in a thread of its own."""

import base64
import hashlib
import logging
import tempfile
import threading
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import hypercorn
import hypercorn.trio
import trio
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from .waiting import PATIENCE_S


class Server:
    def __init__(self, key_pin):
        self.key_pin = key_pin
        self.port = None
        # Every origin served so far: where a browser may have stored something.
        self.origins = set()
        self._sites = {}

    @contextmanager
    def mount(self, site):
        """Serve a stand-in under its host names. Leaving ends its generations."""
        site.attach(self._nursery)
        hosts = (site.host, *site.extra_hosts)
        self._sites |= dict.fromkeys(hosts, site)
        self.origins.add(f"https://{site.host}")
        try:
            yield site
        finally:
            for host in hosts:
                del self._sites[host]
            self._token.run_sync_soon(site.detach)

    async def _route(self, scope, receive, send):
        if scope["type"] == "lifespan":
            while (message := await receive())["type"] != "lifespan.shutdown":
                await send({"type": f"{message['type']}.complete"})
            await send({"type": "lifespan.shutdown.complete"})
            return
        site = self._sites.get(Headers(scope=scope).get("host"))
        # Chromium's own calls home arrive here too.
        app = site.app if site else Response(status_code=404)
        try:
            await app(scope, receive, send)
        except ClientDisconnect:
            return  # A tab closed in mid-request.

    async def _run(self, config, started):
        self._token = trio.lowlevel.current_trio_token()
        async with trio.open_nursery() as self._nursery:
            serving = partial(hypercorn.trio.serve, self._route, config, mode="asgi")
            (address,) = await self._nursery.start(serving)
            self.port = int(address.rpartition(":")[2])
            started.set_result(None)

    @contextmanager
    def _running(self, config):
        started = Future()

        def run():
            try:
                trio.run(self._run, config, started)
            except BaseException as error:
                if started.done():
                    raise
                started.set_exception(error)

        thread = threading.Thread(target=run, name="stand-in server", daemon=True)
        thread.start()
        started.result(PATIENCE_S)
        try:
            yield
        finally:
            self._token.run_sync_soon(self._nursery.cancel_scope.cancel)
            thread.join(PATIENCE_S)


@contextmanager
def serve():
    # Chromium trusts the key by its pin and then skips the name, so one leaf serves every host.
    leaf = trustme.CA().issue_cert("stand-in.test")
    server = Server(_key_pin(leaf))
    with tempfile.TemporaryDirectory(prefix="standin-tls-") as folder:
        pem = Path(folder, "leaf.pem")
        leaf.private_key_and_cert_chain_pem.write_to_path(pem)
        with server._running(_config(pem)):
            yield server


def _config(pem):
    config = hypercorn.Config()
    config.bind = ["127.0.0.1:0"]
    config.certfile = config.keyfile = str(pem)
    # A broken stream is a closed connection, which HTTP/2 would share with other requests.
    config.alpn_protocols = ["http/1.1"]
    # Chromium repeats a POST that meets a closing connection, which would count as a second send.
    config.keep_alive_timeout = 3600
    config.keep_alive_max_requests = 1_000_000
    config.errorlog = logging.getLogger("standins")
    return config


def _key_pin(leaf):
    key = x509.load_pem_x509_certificate(leaf.cert_chain_pems[0].bytes()).public_key()
    info = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return base64.b64encode(hashlib.sha256(info).digest()).decode()
