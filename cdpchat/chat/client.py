"""The client: every front end is a thin translation of its calls."""

import math
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Unpack

import trio

from cdpchat import gate
from cdpchat._background import open_background_nursery
from cdpchat.answer import Answer
from cdpchat.chat.job import Backend, Conversation, Job, Route
from cdpchat.chat.options import Options, TurnOptions, check_options, check_seconds
from cdpchat.chat.queue import Queue
from cdpchat.chat.sessions import Session, Sessions
from cdpchat.chat.turn import Turn
from cdpchat.errors import InvalidRequest, NotFound
from cdpchat_policy import quoted
from cdpchat_policy.redaction import Vault

MAX_KEPT_TURNS = 100


class Client:
    """Asks web chats. Get one from `cdpchat.connect`.

    The options of a turn are `session` (a name; turns that share it and a provider continue one
    conversation), `new_chat` (start that session afresh), `context_files` (paths, folders or
    globs, whose text follows the prompt) and `timeout_s` (counted from the send).
    """

    def __init__(self, backend: Backend, nursery: trio.Nursery) -> None:
        self._backend = backend
        self._nursery = nursery
        self._queues: dict[str, Queue] = {}
        self._admitting = trio.StrictFIFOLock()
        self._sessions = Sessions()
        self._vault = Vault()
        self._running: dict[str, Turn] = {}
        self._ended: dict[str, Turn] = {}
        self._closed = False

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
            # The turn's own clean-up is bounded, and so this wait is too.
            with trio.CancelScope(shield=True):
                await turn.stop()

    async def start(self, provider: str, prompt: str, **options: Unpack[TurnOptions]) -> Turn:
        """Queue a turn that belongs to the client, and so outlives the calling task."""
        if not isinstance(provider, str):
            raise InvalidRequest('The provider must be a name, such as "demo".')
        chosen = check_options(options)
        async with self._admitting:  # Or a short prompt would overtake a long one.
            route = await self._backend.route(provider)
            payload = await self._backend.offload(
                partial(gate.admit, prompt, chosen.context_files, (), route.access, self._vault)
            )
        job = Job(payload.text, chosen.timeout_s, payload.attachments)
        for warning in payload.warnings:
            job.transcript.apply(warning)
        if self._closed:
            raise InvalidRequest("This client is closed. Use it inside its `async with` block.")
        turn = Turn(route.name, chosen.session or f"chat-{secrets.token_hex(4)}", job, self._vault)
        self._running[turn.id] = turn
        job.enter("queued")
        with trio.CancelScope(shield=True):
            await self._nursery.start(self._host, turn, route, chosen)
        return turn

    async def result(self, turn_id: str, *, wait_s: float | None = None) -> Answer:
        """Wait for a turn's answer; after `wait_s`, return what has come, as `running`.

        Cancelling the wait stops nothing. The last 100 finished turns are kept.
        """
        turn = self._find(turn_id)
        with trio.move_on_after(math.inf if wait_s is None else check_seconds("wait_s", wait_s)):
            await turn._ended.wait()
        return turn.answer if turn._ended.is_set() else turn._snapshot("running")

    async def stop(self, turn_id: str) -> None:
        """Stop a turn, as `Turn.stop` does."""
        await self._find(turn_id).stop()

    def _find(self, turn_id: str) -> Turn:
        if turn := self._running.get(turn_id) or self._ended.get(turn_id):
            return turn
        raise NotFound(f"This client has no turn {quoted(turn_id)}, or no longer keeps it.")

    async def _host(
        self, turn: Turn, route: Route, options: Options, task_status: trio.TaskStatus[None]
    ) -> None:
        # No checkpoint lies between here and the queue, so turns run in the order of `start`.
        task_status.started()
        await turn._live(partial(self._take_turn, turn, route, options))
        turn._job.prompt, turn._job.attachments = "", []
        self._ended[turn.id] = self._running.pop(turn.id)
        if len(self._ended) > MAX_KEPT_TURNS:
            del self._ended[next(iter(self._ended))]

    async def _take_turn(self, turn: Turn, route: Route, options: Options) -> None:
        job = turn._job
        async with self._queues.setdefault(route.name, Queue(route.name)).place():
            if not options.new_chat:
                job.conversation = self._sessions.conversation(turn.session, route.name)
            before = job.conversation
            try:
                await route.run(job)
            finally:
                if job.sent != "no" or job.conversation != before:
                    conversation = job.conversation or Conversation()
                    self._sessions.remember(
                        Session(turn.session, route.name, conversation, turn.id)
                    )


def stop_everything(client: Client, within_s: float = math.inf) -> None:
    """Refuse new turns, and tell all running ones to stop and clear up `within_s`."""
    client._closed = True
    for turn in client._running.values():
        turn._job.hurry(trio.current_time() + within_s)
        turn._scope.cancel()


@asynccontextmanager
async def open_client(backend: Backend) -> AsyncIterator[Client]:
    async with open_background_nursery() as nursery:
        client = Client(backend, nursery)
        try:
            yield client
        finally:
            stop_everything(client)
            with trio.CancelScope(shield=True):
                for turn in list(client._running.values()):
                    await turn.stop()
