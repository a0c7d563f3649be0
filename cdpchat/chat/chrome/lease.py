"""The right to use a provider's tab, held by one turn at a time across all processes."""

import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import cattrs
import filelock
import trio
from attrs import asdict, define, field

from cdpchat.chat.backend import OthersFirst
from cdpchat.chat.queue import MAX_WAIT_S
from cdpchat.errors import TabBusy
from cdpchat.store.database import StoreError

RETRY_S = 0.05  # No system has a file lock that can be awaited.
MAX_YIELDS = 30


@define
class Handover:
    """What one holder leaves for the next. A tab is known by browser and target, never by URL."""

    browser: str = ""
    target_id: str = ""
    last_send: float = 0
    # Digests of the address at which the tab was left, and of its host.
    page: str = ""
    host: str = ""
    turn_id: str = ""  # The last that ran in it.
    temporary: bool = False  # The site's toggle may still be on.


@define
class Lease:
    """The right to a provider's tab, with what the last holder left and the next will find."""

    handover: Handover
    tab_has_moved: bool = field(default=False, init=False)  # Since the last holder left it.
    path: Path | None = None  # None for a browser that no other process can reach.
    _saved: str = ""

    async def save(self) -> None:
        if self.path and (text := json.dumps(asdict(self.handover))) != self._saved:
            with trio.CancelScope(shield=True), suppress(OSError):  # Its loss costs only a new tab.
                await trio.to_thread.run_sync(_replace, self.path, text)
                self._saved = text

    async def pace(self, min_interval_s: float) -> None:
        if min_interval_s:
            wait = self.handover.last_send + min_interval_s - time.time()
            await trio.sleep(max(0, min(wait, min_interval_s)))  # The clock may have been set back.
            self.handover.last_send = time.time()
            await self.save()  # Ahead of the send, in case we are killed.


@asynccontextmanager
async def take_lease(
    folder: Path, provider: str, others_first: OthersFirst
) -> AsyncIterator[Lease]:
    """The system drops the lock if this process dies, so the dead hold up nobody.

    Turns that were queued earlier go first, unless they leave the lock lying: one may be suspended.
    """
    path = folder / f"{provider}.json"
    lock = filelock.FileLock(folder / f"{provider}.lock", thread_local=False)
    give_up = trio.current_time() + MAX_WAIT_S
    yielded = 0
    try:
        while True:
            handover = await trio.to_thread.run_sync(_try_lock, lock, path)
            if handover and not (yielded < MAX_YIELDS and await others_first()):
                break
            lock.release()
            yielded = yielded + 1 if handover else 0
            if trio.current_time() > give_up:
                raise TabBusy(f"{provider}: another process has held it for an hour. Stop it.")
            await trio.sleep(RETRY_S)
        yield Lease(handover, path, json.dumps(asdict(handover)))
    finally:
        lock.release()


def _replace(path: Path, text: str) -> None:
    draft = path.with_suffix(".new")
    draft.write_text(text)
    draft.replace(path)


def _try_lock(lock: filelock.BaseFileLock, path: Path) -> Handover | None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        return None
    except OSError as error:
        raise StoreError(
            f"{path.parent} cannot be written ({error.strerror}). Set CDPCHAT_HOME to a folder "
            "that can."
        ) from error
    try:
        return cattrs.structure(json.loads(path.read_bytes()), Handover)
    except (OSError, ValueError, TypeError, cattrs.BaseValidationError):
        return Handover()
