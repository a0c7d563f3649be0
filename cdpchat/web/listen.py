"""Serving an app on a port. Nothing is logged, since an address may hold a prompt or a token."""

import errno
import logging
import socket
from functools import partial
from typing import Any

import trio
from hypercorn.config import Config
from hypercorn.trio import serve

from cdpchat.errors import InvalidRequest

MAX_HEAD_BYTES = 2**18


async def listen(
    app: Any,
    listener: socket.socket,
    *,
    max_message_bytes: int = 2**20,
    task_status: trio.TaskStatus[None],
) -> None:
    """Serve until cancelled."""
    config = Config()
    config.errorlog = logging.Logger(__name__)
    config.errorlog.addHandler(logging.NullHandler())
    config.include_server_header = False
    config.h11_max_incomplete_size = MAX_HEAD_BYTES
    config.websocket_max_message_size = max_message_bytes
    config.graceful_timeout = 0
    # Longer than clients keep an idle connection, or one would be closed under a request.
    config.keep_alive_timeout = 120
    config.bind = [f"fd://{listener.detach()}"]
    async with trio.open_nursery() as nursery:
        await nursery.start(partial(serve, app, config))
        task_status.started()


def bind(host: str, port: int, flag: str) -> socket.socket:
    """`flag` is how the user chooses another port."""
    if not 0 <= port < 2**16:
        raise InvalidRequest(f"{flag} must be from 0 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        why = (
            "is in use by another program" if error.errno == errno.EADDRINUSE else "cannot be used"
        )
        raise InvalidRequest(f"Port {port} of {host} {why}. Choose another with {flag}.") from error
