"""A client's turns: taking them in, giving each a task, and finding them again."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import trio
from attrs import astuple, frozen

from cdpchat import outbound
from cdpchat._recent import Recent
from cdpchat.chat import elsewhere
from cdpchat.chat.job import Backend, Job, Route
from cdpchat.chat.ledger import Ledger
from cdpchat.chat.options import Options
from cdpchat.chat.queue import Queue
from cdpchat.chat.turn import Turn, stop_all
from cdpchat.errors import ChatError, InvalidRequest
from cdpchat.outbound.payload import Payload
from cdpchat.store.records import TurnRecord, digest
from cdpchat.store.store import Enrolment, Request
from cdpchat_policy.redaction import Vault

MAX_KEPT_TURNS = 100


@frozen
class Entry:
    """What became of a request. If it `joined` a turn, nothing new was sent."""

    turn: Turn
    joined: bool = False


class Roster:
    def __init__(self, backend: Backend, nursery: trio.Nursery) -> None:
        self.ledger = Ledger(backend)
        self.running: dict[str, Turn] = {}
        self.collecting: dict[str, Turn] = {}  # Stand-ins for turns that began elsewhere.
        self.closed = False
        self._backend = backend
        self._nursery = nursery
        self._ended = Recent[Turn](MAX_KEPT_TURNS)
        self._queues: dict[str, Queue] = {}
        self._admitting = trio.StrictFIFOLock()
        self._vault = Vault()
        self._heeding = False

    async def admit(
        self, requests: Sequence[tuple[str, Options]], prompt: str, *, join: bool = False
    ) -> list[Entry]:
        """The one way to a backend. The requests differ only in their provider and model."""
        shared = requests[0][1]
        async with self._admitting:  # Or a short prompt would overtake a long one.
            routes = [await self.route(provider) for provider, _ in requests]
            files = (shared.context_files, shared.attachments)
            payload = await self._backend.offload(
                partial(outbound.admit, prompt, *files, routes[0].access, self._vault)
            )
            self._refuse_if_closed()
            planned = self._plan(routes, [options for _, options in requests], payload, join)
            with trio.CancelScope(shield=True):
                enrolments = await self.ledger.enrol(planned)
                self._refuse_if_closed()
                for (turn, _), route, enrolment in zip(planned, routes, enrolments, strict=True):
                    if enrolment.twin is None:
                        self.running[turn.id] = turn
                        await self._nursery.start(self._host, turn, route, shared, enrolment)
                return [
                    Entry(await self.find(each.twin), joined=True) if each.twin else Entry(turn)
                    for (turn, _), each in zip(planned, enrolments, strict=True)
                ]
        raise AssertionError

    def own(self, turn_id: str) -> Turn | None:
        return self.running.get(turn_id) or self._ended.get(turn_id)

    async def find(self, turn_id: str) -> Turn:
        """A turn of ours, or one that will read the answer back from its conversation."""
        own = self.own(turn_id) if isinstance(turn_id, str) else None
        if own and not (own._ended.is_set() and elsewhere.may_be_recovered(own._result)):
            return own
        record = await self.ledger.find(turn_id)
        route = await self.route(record.provider)
        if turn_id not in self.collecting:
            self._refuse_if_closed()
            turn = Turn(record.provider, record.session, Job.from_record(record), self._vault)
            turn._shared = True
            self.collecting[turn_id] = turn
            self._nursery.start_soon(self._collect, turn, route, own)
        return self.collecting[turn_id]

    async def stop(self, turn_id: str) -> TurnRecord:
        if isinstance(turn_id, str) and (turn := self.running.get(turn_id)):
            await turn.stop()
            return await self.ledger.find(turn_id)
        record = await self.ledger.find(turn_id)
        if not (record.under_way or elsewhere.may_be_generating(record)):
            return record
        return await elsewhere.stop(record, await self.route(record.provider), self.ledger)

    async def abandon(self, turns: Sequence[Turn]) -> None:
        """Stop those of a caller's turns that nobody else wants, in this process or another."""
        unwanted = []
        with trio.CancelScope(shield=True):
            for turn in turns:
                with suppress(ChatError):
                    turn._shared = turn._shared or (await self.ledger.find(turn.id)).joined
                unwanted += [] if turn._shared else [turn]
        await stop_all(unwanted)

    async def route(self, provider: str) -> Route:
        self._refuse_if_closed()
        if not isinstance(provider, str):
            raise InvalidRequest('The provider must be a name, such as "demo".')
        return await self._backend.route(provider)

    def queue(self, route: Route) -> Queue:
        return self._queues.setdefault(route.name, Queue(route.name))

    def _refuse_if_closed(self) -> None:
        if self.closed:
            raise InvalidRequest("This client is closed. Use it inside its `async with` block.")

    def _plan(
        self, routes: list[Route], all_options: list[Options], payload: Payload, join: bool
    ) -> list[tuple[Turn, Request | None]]:
        planned: list[tuple[Turn, Request | None]] = []
        session = all_options[0].session or f"chat-{secrets.token_hex(4)}"
        for route, options in zip(routes, all_options, strict=True):
            job = Job(payload, options.wishes, options.timeout_s)
            job.transcript.model_requested = options.wishes.model
            for warning in payload.warnings:
                job.transcript.apply(warning)
            job.enter("queued")
            # Two models of one site, compared, must not see each other's answers.
            repeats = sum(turn.provider == route.name for turn, _ in planned)
            name = f"{session}-{repeats + 1}" if repeats else session
            turn = Turn(route.name, name, job, self._vault)
            planned.append((turn, _request(payload, options, repeats) if join else None))
        return planned

    async def _host(
        self,
        turn: Turn,
        route: Route,
        options: Options,
        enrolment: Enrolment,
        task_status: trio.TaskStatus[None],
    ) -> None:
        if self.ledger.store.shared and not self._heeding:
            self._heeding = True
            self._nursery.start_soon(self._heed_stops)
        # No checkpoint lies between here and the queue, so turns run in the order of `start`.
        task_status.started()
        await turn._live(
            partial(self._take_turn, turn, route, options, enrolment), self.ledger.close
        )
        turn._job.payload = Payload()
        self._ended.keep(turn.id, self.running.pop(turn.id))

    async def _take_turn(
        self, turn: Turn, route: Route, options: Options, enrolment: Enrolment
    ) -> None:
        job, ledger = turn._job, self.ledger

        async def others_first() -> bool:
            behind = partial(ledger.store.waits_behind_others, turn.id)
            return enrolment.ahead > 0 and await ledger.read(behind)

        route.check(job)
        async with self.queue(route).place(enrolment.ahead), route.reserve(others_first) as run:
            await ledger.begin(turn, new_chat=options.new_chat)
            try:
                route.check(job)
                await run(job)
            finally:
                await job.save()

    async def _heed_stops(self) -> None:
        await self.ledger.heed_stops(self.running)
        self._heeding = False

    async def _collect(self, turn: Turn, route: Route, own: Turn | None) -> None:
        async def read_back() -> None:
            try:
                await elsewhere.collect(turn, route, self.ledger)
                self._ended.keep(turn.id, turn)
            except ChatError:
                if own and isinstance(first_failure := own._result, ChatError):
                    raise first_failure from None  # It has what had come by then.
                raise
            except trio.Cancelled:
                turn._job.state_elsewhere = "running"
                raise
            finally:
                del self.collecting[turn.id]

        await turn._live(read_back)


def _request(payload: Payload, options: Options, repeats: int) -> Request:
    manner = repr((options.new_chat, astuple(options.wishes), float(options.timeout_s), repeats))
    sessionless = digest(payload.digest, manner)
    exact = digest(sessionless, options.session) if options.session else sessionless
    return Request(exact, sessionless)
