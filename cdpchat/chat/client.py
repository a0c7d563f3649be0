"""The client: every front end is a thin translation of its calls."""

import math
import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Unpack

import trio

from cdpchat import gate
from cdpchat._background import open_background_nursery
from cdpchat.answer import Answer, Model
from cdpchat.chat.compare import Outcomes, entrants
from cdpchat.chat.job import Backend, Conversation, Job, Route
from cdpchat.chat.options import Options, SharedOptions, TurnOptions, check_options, check_seconds
from cdpchat.chat.queue import Queue
from cdpchat.chat.sessions import Session, Sessions
from cdpchat.chat.turn import Turn, stop_all
from cdpchat.errors import InvalidRequest, NotFound
from cdpchat.gate.inspection import Payload
from cdpchat_policy import quoted
from cdpchat_policy.redaction import Vault

MAX_KEPT_TURNS = 100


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
            await stop_all([turn])

    async def start(self, provider: str, prompt: str, **options: Unpack[TurnOptions]) -> Turn:
        """Queue a turn that belongs to the client, and so outlives the calling task."""
        (turn,) = await self._start_all([(provider, check_options(options))], prompt)
        return turn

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
        route = await self._route(provider)
        async with self._queue(route).place():
            return await route.models()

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

    @asynccontextmanager
    async def _stream_all(
        self, providers: Sequence[str], prompt: str, model: object, options: SharedOptions
    ) -> AsyncIterator[dict[str, Turn]]:
        named = entrants(providers, model)
        requests = [(p, check_options({**options, "model": m})) for p, m in named.values()]
        turns = await self._start_all(requests, prompt)
        try:
            yield dict(zip(named, turns, strict=True))
        finally:
            await stop_all(turns)

    async def _start_all(self, requests: list[tuple[str, Options]], prompt: str) -> list[Turn]:
        """The one way to a backend. The requests differ only in their provider and model."""
        shared = requests[0][1]
        async with self._admitting:  # Or a short prompt would overtake a long one.
            routes = [await self._route(provider) for provider, _ in requests]
            files = (shared.context_files, shared.attachments)
            payload = await self._backend.offload(
                partial(gate.admit, prompt, *files, routes[0].access, self._vault)
            )
        self._refuse_if_closed()
        turns: list[Turn] = []
        session = shared.session or _new_session()
        for route, (_, options) in zip(routes, requests, strict=True):
            job = Job(payload, options.wishes, options.timeout_s)
            job.transcript.model_requested = options.wishes.model
            for warning in payload.warnings:
                job.transcript.apply(warning)
            job.enter("queued")
            # Two models of one site, compared, must not see each other's answers.
            repeats = sum(turn.provider == route.name for turn in turns)
            name = f"{session}-{repeats + 1}" if repeats else session
            turns.append(Turn(route.name, name, job, self._vault))
            self._running[turns[-1].id] = turns[-1]
        with trio.CancelScope(shield=True):
            for turn, route in zip(turns, routes, strict=True):
                await self._nursery.start(self._host, turn, route, shared)
        return turns

    async def _route(self, provider: str) -> Route:
        self._refuse_if_closed()
        if not isinstance(provider, str):
            raise InvalidRequest('The provider must be a name, such as "demo".')
        return await self._backend.route(provider)

    def _queue(self, route: Route) -> Queue:
        return self._queues.setdefault(route.name, Queue(route.name))

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise InvalidRequest("This client is closed. Use it inside its `async with` block.")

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
        turn._job.payload = Payload()
        self._ended[turn.id] = self._running.pop(turn.id)
        if len(self._ended) > MAX_KEPT_TURNS:
            del self._ended[next(iter(self._ended))]

    async def _take_turn(self, turn: Turn, route: Route, options: Options) -> None:
        job = turn._job
        async with self._queue(route).place():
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


def _new_session() -> str:
    return f"chat-{secrets.token_hex(4)}"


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
            await stop_all(list(client._running.values()))
