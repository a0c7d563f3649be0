"""A client's turns: taking them in, giving each a task, and finding them again."""

import math
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial

import trio
from attrs import evolve, frozen

from cdpchat import listings, outbound
from cdpchat._background import open_background_nursery
from cdpchat._recent import Recent
from cdpchat.answer import Answer, Model
from cdpchat.chat import stored_turns
from cdpchat.chat.backend import Backend, Provider
from cdpchat.chat.compare import entrants
from cdpchat.chat.context import TurnContext
from cdpchat.chat.destination import check_destination, with_session_as_address
from cdpchat.chat.options import Destination, Options, check_options, check_seconds, is_address
from cdpchat.chat.pauses import Pauses
from cdpchat.chat.planning import plan
from cdpchat.chat.queue import Arrivals, Queue
from cdpchat.chat.recorder import Recorder, StoreJournal
from cdpchat.chat.state import Life
from cdpchat.chat.task import TurnTask, stop_all
from cdpchat.conversation import RecentChat
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat.outbound.payload import Payload, Words
from cdpchat.store.database import StoreError
from cdpchat_policy.redaction import Vault

MAX_KEPT_TURNS = 100
MAX_KEPT_BYTES = 128 * 2**20
ASK_STORE_S = 1.0  # How long a stop waits to learn whether another process wants the turn.
STORE_POLL_S = 0.25  # This goes on all through a turn, and each look costs more than a token does.

Prompt = str | Words


@frozen
class Admission:
    """What became of a request. If it `joined` a turn that was under way, nothing new was sent."""

    turn: TurnTask
    joined: bool = False


class Scheduler:
    """Owns the tasks of one client's turns, and is the only way from a request to a backend.

    A request passes the policy, is stored, and waits in its provider's queue. The latest finished
    turns are kept in memory; any other is read back from its conversation.
    """

    def __init__(
        self, backend: Backend, nursery: trio.Nursery, *, for_clients: bool = False
    ) -> None:
        self.recorder = Recorder(backend)
        self._backend = backend
        self._nursery = nursery
        self._for_clients = for_clients
        self._pauses = Pauses() if for_clients else None
        self._running: dict[str, TurnTask] = {}
        self._collecting: dict[str, TurnTask] = {}  # These read back turns that we do not hold.
        self._ended = Recent[TurnTask](MAX_KEPT_TURNS, room=MAX_KEPT_BYTES, size=_size)
        self._resolving = trio.StrictFIFOLock()
        self._arrivals = Arrivals()
        self._queues: dict[str, Queue] = {}
        self._vault = Vault()
        self._watching = False
        self._closed = False
        self._exit_by = math.inf

    async def start(
        self, provider: str, prompt: Prompt, options: Mapping[str, object], *, join: bool = False
    ) -> Admission:
        """Queue a turn. With `join`, an identical request that is under way takes its place."""
        (admission,) = await self._admit([(provider, check_options(options))], prompt, join)
        return admission

    async def start_all(
        self,
        providers: Sequence[str],
        prompt: Prompt,
        model: object,
        options: Mapping[str, object],
        *,
        join: bool = False,
    ) -> dict[str, Admission]:
        """Queue a turn for each provider, or for none of them."""
        named = entrants(providers, model, options)
        return dict(zip(named, await self._admit(list(named.values()), prompt, join), strict=True))

    @asynccontextmanager
    async def stream(
        self, provider: str, prompt: Prompt, options: Mapping[str, object]
    ) -> AsyncIterator[TurnTask]:
        """Like `start`, but the turn is stopped at the end of the block."""
        task = (await self.start(provider, prompt, options)).turn
        try:
            yield task
        finally:
            await stop_all([task])

    @asynccontextmanager
    async def stream_all(
        self, providers: Sequence[str], prompt: Prompt, model: object, options: Mapping[str, object]
    ) -> AsyncIterator[dict[str, TurnTask]]:
        """Like `start_all`, but the turns are stopped at the end of the block."""
        admissions = await self.start_all(providers, prompt, model, options)
        tasks = {name: admission.turn for name, admission in admissions.items()}
        try:
            yield tasks
        finally:
            await stop_all(list(tasks.values()))

    @asynccontextmanager
    async def attending(self, tasks: Collection[TurnTask]) -> AsyncIterator[None]:
        """Wait on turns for a caller who is to be given their ids when the block ends.

        If that caller leaves instead, the turns that nobody else knows of are stopped.
        """
        try:
            yield
        except BaseException:
            with trio.CancelScope(shield=True):
                await stop_all([task for task in tasks if not await self._is_wanted(task)])
            raise
        for task in tasks:
            task.shared = True

    async def check_options(self, provider: str, options: Mapping[str, object]) -> Options:
        """Raise what is wrong with them, before there is a prompt to go with them."""
        return await self._with_addresses(await self.provider(provider), check_options(options))

    def own(self, turn_id: str) -> TurnTask | None:
        """A turn that this client runs, or still remembers."""
        return self._running.get(turn_id) or self._ended.get(turn_id)

    async def find(self, turn_id: str) -> TurnTask:
        """A turn of ours, or one that will read the answer back from its conversation."""
        own = self.own(turn_id) if isinstance(turn_id, str) else None
        if own and not stored_turns.may_be_recovered(own):
            own.shared = True
            return own
        record = await self.recorder.find(turn_id)
        provider = await self.provider(record.provider)
        if turn_id not in self._collecting:
            self._refuse_if_closed()
            task = self._collecting[turn_id] = TurnTask(
                TurnContext.from_record(record), self._vault
            )
            task.shared = True
            self._nursery.start_soon(self._collect, task, provider, own, name=f"collect {turn_id}")
        return self._collecting[turn_id]

    async def result(self, turn_id: str, wait_s: float | None) -> Answer:
        limit = math.inf if wait_s is None else check_seconds("wait_s", wait_s)
        task = await self.find(turn_id)
        with trio.move_on_after(limit):
            await task.ended.wait()
        if isinstance(result := task.so_far(), ChatError):
            raise result
        return result

    async def stop(self, turn_id: str) -> None:
        """Stop a turn, whichever process began it."""
        if isinstance(turn_id, str) and (task := self._running.get(turn_id)):
            await task.stop()
            return
        record = await self.recorder.find(turn_id)
        if record.under_way or stored_turns.may_be_generating(record):
            await stored_turns.stop(record, await self.provider(record.provider), self.recorder)

    async def models(self, name: str) -> list[Model]:
        provider = await self.provider(name)
        async with self.queue(provider).place():
            return await provider.models()

    async def history(self, name: str) -> list[RecentChat]:
        provider = await self.provider(name)
        return await provider.history()

    async def providers(self) -> list[listings.Provider]:
        self._refuse_if_closed()
        return await self._backend.providers()

    async def provider_at(self, url: str) -> Provider:
        """The one whose site an address is on."""
        self._refuse_if_closed()
        return await self._backend.provider_at(url)

    async def provider(self, name: str) -> Provider:
        self._refuse_if_closed()
        if not isinstance(name, str):
            raise InvalidRequest('The provider must be a name, such as "demo".')
        return await self._backend.provider(name)

    def queue(self, provider: Provider) -> Queue:
        return self._queues.setdefault(provider.name, Queue(provider.name))

    def refuse_new(self) -> list[TurnTask]:
        """Take no more turns. Returns those that are running, which go on."""
        self._closed = True
        return list(self._running.values())

    def shut_down(self, within_s: float = math.inf) -> None:
        """Refuse new turns, and tell all running ones to stop and clear up `within_s`."""
        self.refuse_new()
        self._exit_by = min(self._exit_by, trio.current_time() + within_s)
        for task in self._tasks():
            task.context.scopes.hurry(self._exit_by)
            task.cancel()

    async def aclose(self) -> None:
        self.shut_down()
        await stop_all(self._tasks())
        with trio.CancelScope(deadline=self._exit_by, shield=True):
            await self.recorder.retry()

    def _tasks(self) -> list[TurnTask]:
        return [*self._running.values(), *self._collecting.values()]

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise InvalidRequest("This client is closed. Use it inside its `async with` block.")

    async def _is_wanted(self, task: TurnTask) -> bool:
        """Whether somebody besides its first caller may want the answer, in any process."""
        with trio.move_on_after(ASK_STORE_S), suppress(ChatError):
            return task.shared or (await self.recorder.find(task.id)).joined
        return task.shared

    async def _admit(
        self, asked: Sequence[tuple[str, Options]], prompt: Prompt, join: bool
    ) -> list[Admission]:
        async with self._resolving:  # Requests have to reach their lines in order of arrival.
            providers = [await self.provider(name) for name, _ in asked]
            asked = [
                (provider.name, await self._with_addresses(provider, options))
                for provider, (_, options) in zip(providers, asked, strict=True)
            ]
        shared = asked[0][1]
        words, files = _words(prompt, shared), (shared.context_files, shared.attachments)
        access = evolve(providers[0].access, exclude=shared.exclude)
        with self._arrivals.arrive([provider.name for provider in providers]) as wait_to_be_first:
            await wait_to_be_first()
            payload = await self._backend.offload(
                partial(outbound.admit, words, *files, access, self._vault)
            )
            self._refuse_if_closed()
            with trio.CancelScope(shield=True):  # A turn that is stored must get its task.
                return await self._enrol(asked, providers, payload, join)
        raise AssertionError

    async def _with_addresses(self, provider: Provider, options: Options) -> Options:
        """The options with each address checked, and in the form in which it is to be loaded."""
        if options.session and is_address(options.session):
            named = partial(
                self.recorder.store.sessions, name=options.session, provider=provider.name
            )
            if not await self.recorder.read(named):
                options = with_session_as_address(options)
        check_destination(options)
        url, project = options.destination.conversation, options.destination.project
        checked = Destination(
            url and provider.address("conversation", url),
            project and provider.address("project", project),
        )
        return evolve(options, destination=checked)

    async def _enrol(
        self,
        asked: Sequence[tuple[str, Options]],
        providers: list[Provider],
        payload: Payload,
        join: bool,
    ) -> list[Admission]:
        journals = [StoreJournal(self.recorder) for _ in asked]
        requests = plan(asked, payload, by_client=self._for_clients)
        planned = [
            (TurnContext(request, journal), fingerprint if join else None)
            for (request, fingerprint), journal in zip(requests, journals, strict=True)
        ]
        enrolments = await self.recorder.enrol(planned)
        self._refuse_if_closed()
        tasks = [TurnTask(turn, self._vault) for turn, _ in planned]
        for task, provider, journal, each in zip(
            tasks, providers, journals, enrolments, strict=True
        ):
            if each.twin is None:
                self._running[task.id] = task
                run = partial(self._run, task, provider, journal, each.ahead)
                await self._nursery.start(run, name=f"turn {task.id} on {task.provider}")
        return [
            Admission(await self.find(each.twin), joined=True) if each.twin else Admission(task)
            for task, each in zip(tasks, enrolments, strict=True)
        ]

    async def _run(
        self,
        task: TurnTask,
        provider: Provider,
        journal: StoreJournal,
        ahead: int,
        task_status: trio.TaskStatus[None],
    ) -> None:
        turn = task.context
        turn.transcript.model_requested = turn.request.choices.model
        turn.enter("queued")
        for notice in turn.request.payload.warnings:
            turn.transcript.apply(notice)
        if self.recorder.store.shared and not self._watching:
            self._watching = True
            self._nursery.start_soon(self._watch_store)
        # No checkpoint lies between here and the queue, so turns run in the order of `start`.
        task_status.started()
        await task.run(partial(self._take_turn, turn, provider, ahead), write_down=journal.close)
        turn.request = evolve(turn.request, payload=Payload())  # It may be large, and is private.
        self._ended.keep(task.id, self._running.pop(task.id))

    async def _take_turn(self, turn: TurnContext, provider: Provider, ahead: int) -> None:
        async def others_first() -> bool:
            behind = partial(self.recorder.store.waits_behind_others, turn.request.id)
            return ahead > 0 and await self.recorder.read(behind)

        provider.check(turn)
        async with self.queue(provider).place(ahead), provider.reserve(others_first) as run:
            await turn.load()
            try:
                provider.check(turn)  # Again, now that its conversation is known.
                with self._pauses.heeded(provider.name) if self._pauses else nullcontext():
                    await run(turn)
            finally:
                await turn.save_at_end()
        if turn.place.research:
            await self._await_report(turn, provider)

    async def _await_report(self, turn: TurnContext, provider: Provider) -> None:
        """Research runs on the site's server, and so holds no place in the queue."""
        try:
            await provider.read_back(turn)
        except trio.Cancelled:
            if turn.scopes.stop.cancel_called and not turn.scopes.leaving:  # We cannot stop it.
                turn.state.stop_requested()
                turn.state.stop_unconfirmed()
            raise

    async def _watch_store(self) -> None:
        """Stop the turns that other processes ask us to, and retry the writes that failed."""
        while self._running or self.recorder.is_behind():
            await trio.sleep(STORE_POLL_S)
            with suppress(StoreError):
                for turn_id in await self.recorder.read(self.recorder.store.asked_to_stop):
                    task = self._running.get(turn_id)
                    if task and not task.context.state.stopping:  # Or it is our own request.
                        task.context.trace("another process asks for a stop")
                        task.cancel()
            await self.recorder.retry()
        self._watching = False

    async def _collect(self, task: TurnTask, provider: Provider, own: TurnTask | None) -> None:
        async def read_back() -> None:
            try:
                await stored_turns.collect(task.context, provider, self.recorder)
            except ChatError:
                if own and isinstance(own.result, ChatError):
                    raise own.result from None  # It has what had come by then.
                raise

        await task.run(read_back, if_cancelled=Life.LEFT)
        del self._collecting[task.id]
        if Life.RETURNED in task.context.state:
            self._ended.keep(task.id, task)


@asynccontextmanager
async def open_scheduler(
    backend: Backend, *, for_clients: bool = False
) -> AsyncIterator[Scheduler]:
    """Leaving the block stops every turn that still runs.

    One `for_clients`, those of MCP and HTTP, also pauses after a usage limit.
    """
    async with open_background_nursery() as nursery:
        scheduler = Scheduler(backend, nursery, for_clients=for_clients)
        try:
            yield scheduler
        finally:
            await scheduler.aclose()


def _words(prompt: Prompt, options: Options) -> Prompt:
    if options.schema is None:
        return prompt
    from cdpchat._schemas import ASK_FOR_JSON, ask_to_fit  # Slow to import.

    words = prompt if isinstance(prompt, Words) else Words(prompt)
    return evolve(words, closing=f"{ASK_FOR_JSON}\n\n{ask_to_fit(options.schema)}")


def _size(task: TurnTask) -> int:
    transcript = task.context.transcript
    images = sum(len(image.data) for image in transcript.images)
    files = sum(len(file.data) for file in transcript.files)
    return images + files + transcript.text.length + transcript.reasoning.length
