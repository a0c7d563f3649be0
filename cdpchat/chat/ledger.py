"""A client's dealings with the store: what it writes down of its turns, and learns of others'."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import trio
from attrs import evolve

from cdpchat.answer import Answer
from cdpchat.chat.job import Backend, Job, Result
from cdpchat.chat.turn import Turn
from cdpchat.errors import ChatError, NotFound
from cdpchat.store.database import StoreError
from cdpchat.store.log import Entry
from cdpchat.store.records import Conversation, TurnRecord
from cdpchat.store.store import Enrolment, Request
from cdpchat_policy import quoted

POLL_S = 0.1  # With no daemon, the store is the only way to reach another process.
STOPS_POLL_S = 0.25  # This goes on all through a turn, and each look costs more than a token does.


class Ledger:
    def __init__(self, backend: Backend) -> None:
        self.store = backend.store
        self._backend = backend

    async def read(self, query: Callable[[], Result]) -> Result:
        return await self._backend.offload(query)

    async def write(self, change: Callable[[], Result]) -> Result:
        """It is bounded by the store's own limit, and never left half known."""
        with trio.CancelScope(shield=True):
            return await self._backend.offload(change)
        raise AssertionError

    async def enrol(self, turns: Sequence[tuple[Turn, Request | None]]) -> list[Enrolment]:
        records = [(_record(turn, "queued"), request) for turn, request in turns]
        return await self.write(partial(self.store.enrol, records))

    async def begin(self, turn: Turn, *, new_chat: bool) -> None:
        """Call with the provider reserved: until then, another process may move the session on."""
        job = turn._job
        earlier: Conversation | None = None
        touched = False  # Until the turn may have been sent, its session is left as it is.

        async def load() -> None:
            nonlocal earlier
            session = await self.write(partial(self.store.begin, _record(turn, "running")))
            earlier = session.conversation if session else None
            job.conversation = None if new_chat else earlier

        async def save() -> None:
            nonlocal touched
            record = _record(turn, "running")
            unsent = earlier if new_chat else job.conversation
            touched |= job.sent != "no" or unsent != earlier
            conversation = unsent if job.sent == "no" else _conversation_after(job)
            try:
                if touched:
                    await self.write(partial(self.store.save_with_session, record, conversation))
                else:
                    await self.write(partial(self.store.save, record))
            except StoreError as error:
                job.transcript.warn("NOT_STORED", error.message)

        job.reload_conversation, job.save = load, save
        await load()

    async def close(self, turn: Turn, outcome: Answer | ChatError) -> None:
        transcript = turn._job.transcript
        state = outcome.state if isinstance(outcome, Answer) else "failed"
        record = evolve(
            _record(turn, state), error=outcome.code if isinstance(outcome, ChatError) else None
        )
        entry = Entry(
            event="turn",
            turn_id=turn.id,
            provider=turn.provider,
            sent=record.sent,
            state=state,
            error=record.error,
            capture=transcript.capture if transcript.text else None,
            duration_ms=record.duration_ms,
            characters=transcript.text.length,
            warnings=tuple(transcript.warnings) or None,
        )

        def write_down() -> None:
            with suppress(StoreError):  # The answer matters more.
                self.store.save(record)
            self._backend.log.write(entry)

        await self.write(write_down)

    async def find(self, turn_id: str) -> TurnRecord:
        named = isinstance(turn_id, str) and turn_id.isascii()
        if named and (record := await self.read(partial(self.store.turn, turn_id))):
            return record
        raise NotFound(f"There is no turn {quoted(turn_id)}. List the sessions to see their turns.")

    async def wait_for_end(
        self, turn_id: str, on_news: Callable[[TurnRecord], None] = lambda _: None
    ) -> TurnRecord:
        """The turn's own limits bound this, as does its process's death."""
        while (record := await self.find(turn_id)).under_way:
            on_news(record)
            await trio.sleep(POLL_S)
        return record

    async def heed_stops(self, running: Mapping[str, Turn]) -> None:
        """For as long as there are turns, stop those that other processes ask us to."""
        while running:
            await trio.sleep(STOPS_POLL_S)
            with suppress(StoreError):
                for turn_id in await self.read(self.store.asked_to_stop):
                    if turn_id in running and not running[turn_id]._job.stopping:
                        running[turn_id]._scope.cancel()


def _record(turn: Turn, state: str) -> TurnRecord:
    job = turn._job
    return TurnRecord(
        id=turn.id,
        provider=turn.provider,
        session=turn.session,
        started_at=turn._started_at,
        state=state,
        sent=job.sent,
        place=job.place,
        temporary=job.temporary,
        model=job.transcript.served.model if job.transcript.served else None,
        model_requested=job.transcript.model_requested,
        duration_ms=turn._duration_ms,
        stopping=job.stopping,
        holds_tab=job.holds_tab,
    )


def _conversation_after(job: Job) -> Conversation:
    known, place = job.conversation or Conversation(), job.place
    offered = job.payload.news(known.files)
    if job.is_over and "PROMPT_ALTERED" not in job.transcript.warnings:
        files = known.files | offered
    else:  # There is no telling which version of these the conversation holds.
        files = {name: text for name, text in known.files.items() if name not in offered}
    model = job.wishes.model or known.model
    marks = (place.anchor or {}).get("marks", [])
    uploads = known.uploads + job.uploads
    return Conversation(
        place.url, place.document, place.page, job.temporary, model, files, marks, uploads
    )
