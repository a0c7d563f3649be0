"""The client: every front end is a thin translation of its calls."""

import math
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Unpack

import trio

from cdpchat._background import open_background_nursery
from cdpchat.answer import Answer, Model
from cdpchat.chat.compare import Outcomes, entrants
from cdpchat.chat.job import Backend
from cdpchat.chat.options import SharedOptions, TurnOptions, check_options, check_seconds
from cdpchat.chat.roster import Entry, Roster
from cdpchat.chat.turn import Turn, stop_all


class Client:
    """Asks web chats. Get one from `cdpchat.connect`.

    The options of a turn:

    - `session`: turns that share this name and a provider continue one conversation
    - `new_chat`: start that session afresh
    - `model`: its name in the site's own picker; see `models`
    - `mode`: such as `search`, `research`, `thinking` or `high`; several are joined by commas
    - `temporary`: a chat that the site does not keep
    - `context_files`: files, folders or globs, whose text follows the prompt
    - `attachments`: files for the site's own upload
    - `timeout_s`: counted from the send
    """

    def __init__(self, backend: Backend, nursery: trio.Nursery) -> None:
        self._roster = Roster(backend, nursery)

    async def ask(self, provider: str, prompt: str, **options: Unpack[TurnOptions]) -> Answer:
        """Ask, and wait for the whole answer. Cancelling the call stops the site."""
        async with self.stream(provider, prompt, **options) as turn:
            await turn._ended.wait()
        return turn.answer

    @asynccontextmanager
    async def stream(
        self, provider: str, prompt: str, **options: Unpack[TurnOptions]
    ) -> AsyncIterator[Turn]:
        """Ask, and follow the answer as it comes. Leaving the block early stops the site."""
        turn = await self.start(provider, prompt, **options)
        try:
            yield turn
        finally:
            await stop_all([turn])

    async def start(self, provider: str, prompt: str, **options: Unpack[TurnOptions]) -> Turn:
        """Queue a turn that belongs to the client, and so outlives the calling task."""
        (entry,) = await self._roster.admit([(provider, check_options(options))], prompt)
        return entry.turn

    async def compare(
        self,
        providers: Sequence[str],
        prompt: str,
        *,
        model: str | Mapping[str, str] | None = None,
        **options: Unpack[SharedOptions],
    ) -> Outcomes:
        """Ask several sites at once. Each name maps to its `Answer`, or to its own `ChatError`.

        A name may be `provider/model`, or `model` may map names to models. What is wrong with the
        request as a whole is raised, and nothing is sent.
        """
        async with self._stream_all(providers, prompt, model, options) as turns:
            for turn in turns.values():
                await turn._ended.wait()
        return {name: turn._result for name, turn in turns.items()}

    async def models(self, provider: str) -> list[Model]:
        """What the site's own picker offers this account. Nothing is sent."""
        route = await self._roster.route(provider)
        async with self._roster.queue(route).place():
            return await route.models()

    async def result(self, turn_id: str, *, wait_s: float | None = None) -> Answer:
        """Wait for a turn's answer; after `wait_s`, return what has come, as `running`.

        Cancelling the wait stops nothing. The last 100 finished turns are kept in memory. Any
        other, of this process or another, is read back from its conversation.
        """
        limit = math.inf if wait_s is None else check_seconds("wait_s", wait_s)
        turn = await self._roster.find(turn_id)
        with trio.move_on_after(limit):
            await turn._ended.wait()
        return turn.answer if turn._ended.is_set() else turn._snapshot("running")

    async def stop(self, turn_id: str) -> None:
        """Stop a turn as `Turn.stop` does, whichever process began it."""
        await self._roster.stop(turn_id)

    @asynccontextmanager
    async def _stream_all(
        self, providers: Sequence[str], prompt: str, model: object, options: SharedOptions
    ) -> AsyncIterator[dict[str, Turn]]:
        entries = await self._start_all(providers, prompt, model, options)
        turns = {name: entry.turn for name, entry in entries.items()}
        try:
            yield turns
        finally:
            await stop_all(list(turns.values()))

    async def _start_all(
        self,
        providers: Sequence[str],
        prompt: str,
        model: object,
        options: SharedOptions,
        *,
        join: bool = False,
    ) -> dict[str, Entry]:
        named = entrants(providers, model)
        requests = [(p, check_options({**options, "model": m})) for p, m in named.values()]
        return dict(zip(named, await self._roster.admit(requests, prompt, join=join), strict=True))


def stop_everything(client: Client, within_s: float = math.inf) -> None:
    """Refuse new turns, and tell all running ones to stop and clear up `within_s`."""
    client._roster.closed = True
    for turn in _all_turns(client):
        turn._job.hurry(trio.current_time() + within_s)
        turn._scope.cancel()


def _all_turns(client: Client) -> list[Turn]:
    return [*client._roster.running.values(), *client._roster.collecting.values()]


@asynccontextmanager
async def open_client(backend: Backend) -> AsyncIterator[Client]:
    async with open_background_nursery() as nursery:
        client = Client(backend, nursery)
        try:
            yield client
        finally:
            stop_everything(client)
            await stop_all(_all_turns(client))
