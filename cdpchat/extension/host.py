"""The program that Chrome starts for the extension. It serves every cdpchat process of one home."""

import os
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from typing import Any

import filelock
import trio

from cdpchat._process import exit_signals
from cdpchat.errors import ChatError
from cdpchat.extension import local
from cdpchat.extension.origins import allowed_origins
from cdpchat.extension.places import Places
from cdpchat.extension.router import Json, Router
from cdpchat.settings.home import Home
from cdpchat.store.store import Store

TAKE_OVER_S = 0.5


async def main(home: Home) -> None:
    """Run until Chrome closes the port."""
    from_chrome, to_chrome = local.standard_streams()
    os.dup2(2, 1)  # What a plug-in prints must not pass for a message.
    router = Router()
    with exit_signals() as signals:
        async with trio.open_nursery() as nursery:

            async def until_done(work: Callable[..., Awaitable[object]], *arguments: Any) -> None:
                await work(*arguments)
                nursery.cancel_scope.cancel()

            nursery.start_soon(until_done, router.read_from_extension, from_chrome)
            nursery.start_soon(until_done, router.write_to_extension, to_chrome)
            nursery.start_soon(until_done, anext, signals)
            nursery.start_soon(router.answer_extension, partial(_answer, home))
            await _serve(Places(home), router)


async def _serve(places: Places, router: Router) -> None:
    places.run_dir.mkdir(parents=True, exist_ok=True)
    places.run_dir.chmod(0o700)
    # Each profile that has the extension starts a host. The first has the link while it lasts.
    lock = filelock.FileLock(places.run_dir / "lock", mode=0o600, blocking=False)
    if not _takes(lock):
        await router.tell(state="waiting")
        while not _takes(lock):  # noqa: ASYNC110 - No event tells of a lock.
            await trio.sleep(TAKE_OVER_S)
    async with local.listen(places.run_dir) as (address, listener):
        draft = places.address_file.with_suffix(".new")
        draft.write_bytes(os.fsencode(address))
        draft.replace(places.address_file)
        await router.tell(state="serving")
        await trio.serve_listeners(router.serve_client, [listener])


def _takes(lock: filelock.BaseFileLock) -> bool:
    try:
        lock.acquire()
    except filelock.Timeout:
        return False
    return True


def _answer(home: Home, question: Json) -> Json:
    """What the extension asks for itself: its limits, and what its popup shows and does."""
    try:
        if question["ask"] == "origins":
            return {"result": allowed_origins(home)}
        with closing(Store(home.store_file, home.state_dir / "owners")) as store:
            if question["ask"] == "stop":
                store.ask_to_stop(question["turn"])
            turns = store.under_way()
    except (ChatError, OSError) as error:
        return {"problem": str(error)}
    return {
        "result": [
            {
                "id": turn.id,
                "provider": turn.provider,
                "state": "stopping" if turn.stopping else turn.state,
                "started_at": turn.started_at,
            }
            for turn in turns
        ]
    }


if __name__ == "__main__":
    trio.run(main, Home.locate())
