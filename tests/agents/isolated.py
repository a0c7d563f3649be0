"""Running a third-party program in a network namespace that has only loopback.

As a script, this file is the first process inside. It binds the ports that the program may reach,
hands them to its parent, and becomes the program. The parent relays them to the real servers.
"""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress

import trio

UNSHARE = ["unshare", "--net", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]
RUN_LIMIT_S = 240


def is_possible():
    if not (shutil.which("unshare") and shutil.which("ip")):
        return False
    return subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode == 0


async def run_isolated(command, *, ports, env, cwd, stdin=b""):
    """Run `command` with no environment but `env`. It reaches only `ports` of our loopback."""
    ours, theirs = socket.socketpair()
    inside = [sys.executable, __file__, shutil.which("ip"), theirs.fileno(), len(ports), *ports]
    with ours, theirs, trio.fail_after(RUN_LIMIT_S):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_relay, ours, ports)
            done = await trio.run_process(
                [shutil.which(UNSHARE[0]), *UNSHARE[1:], *map(str, [*inside, *command])],
                env=env,
                cwd=cwd,
                stdin=stdin,
                pass_fds=[theirs.fileno()],
                capture_stdout=True,
                capture_stderr=True,
                check=False,
                deliver_cancel=_kill,
            )
            nursery.cancel_scope.cancel()
    done.out, done.err = done.stdout.decode(), done.stderr.decode()
    return done


async def _kill(process):
    process.kill()  # `unshare` ignores SIGTERM. Its death ends all that it started.


async def _relay(channel, ports):
    await trio.lowlevel.wait_readable(channel)
    _, descriptors, _, _ = socket.recv_fds(channel, 1, len(ports))
    listeners = [trio.SocketListener(trio.socket.socket(fileno=fd)) for fd in descriptors]
    if listeners:
        await trio.serve_listeners(_connect, listeners)


async def _connect(inner):
    async def copy(source, sink):
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async for data in source:
                await sink.send_all(data)
        nursery.cancel_scope.cancel()

    outer = await trio.open_tcp_stream(*inner.socket.getsockname())
    async with outer, trio.open_nursery() as nursery:
        nursery.start_soon(copy, inner, outer)
        nursery.start_soon(copy, outer, inner)


def _become(ip, channel, count, *rest):
    ports, command = rest[: int(count)], rest[int(count) :]
    subprocess.run([ip, "link", "set", "lo", "up"], check=True)
    listeners = [socket.create_server(("127.0.0.1", int(port))) for port in ports]
    with socket.socket(fileno=int(channel)) as parent:
        socket.send_fds(parent, [b"."], [listener.fileno() for listener in listeners])
    os.execv(command[0], command)


if __name__ == "__main__":
    _become(*sys.argv[1:])
