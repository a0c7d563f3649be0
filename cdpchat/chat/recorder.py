"""A client's dealings with the store: what it writes down of its turns, and learns of others'."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import trio
from attrs import evolve

from cdpchat._trace import describe_bug
from cdpchat.answer import Answer
from cdpchat.chat.backend import Backend, Result
from cdpchat.chat.context import TurnContext
from cdpchat.chat.destination import conversation_for
from cdpchat.chat.state import Hold
from cdpchat.errors import ChatError, NotFound
from cdpchat.store.database import StoreError
from cdpchat.store.log import Entry
from cdpchat.store.records import Conversation, TurnRecord, digest
from cdpchat.store.store import Enrolment, Fingerprint
from cdpchat_policy import quoted

POLL_S = 0.1  # With no daemon, the store is the only way to reach another process.

Write = Callable[[], None]


def _nothing() -> None:
    pass


class Recorder:
    """The store, for async code.

    The store may be locked or full for a while. So each turn's latest write stays pending until it
    has been made, and all that is pending goes ahead of any other write. A caller can thus stop
    waiting for a save, and nothing is lost or lands out of order.
    """

    def __init__(self, backend: Backend) -> None:
        self.store = backend.store
        self._backend = backend
        self._pending: dict[str, Write] = {}
        self._flushing = threading.Lock()

    def is_behind(self, turn_id: str | None = None) -> bool:
        """Whether a write is pending, of this turn or of any."""
        return turn_id in self._pending if turn_id else bool(self._pending)

    async def read(self, query: Callable[[], Result]) -> Result:
        return await self._backend.offload(query)

    async def write(self, change: Callable[[], Result]) -> Result:
        """Make a change whose result we must know. Only the store's own limit ends the wait."""
        with trio.CancelScope(shield=True):
            return await self.flush(change)
        raise AssertionError

    def put(self, turn_id: str, write: Write) -> None:
        """Have a turn written at the next flush, in place of any earlier write that is pending."""
        self._pending[turn_id] = write

    async def flush(self, then: Callable[[], Result], *, first: Write = _nothing) -> Result:
        """Make the pending writes. What is to be done `first` and `then` shares their thread."""
        made: dict[str, Write] = {}

        def work() -> Result:
            first()
            # A thread that was given up on may run late. It then finds the latest, not its own.
            with self._flushing:
                for turn_id, write in self._pending.copy().items():
                    write()
                    made[turn_id] = write
            return then()

        try:
            return await self._backend.offload(work)
        finally:
            for turn_id, write in made.copy().items():
                if self._pending.get(turn_id) is write:
                    del self._pending[turn_id]

    async def retry(self) -> None:
        """Try the pending writes again, if there are any."""
        if self._pending:
            with suppress(StoreError):
                await self.flush(_nothing)

    async def log_and_flush(self, entry: Entry) -> None:
        """Add to the log, and make the pending writes if the store allows."""
        with suppress(StoreError):
            await self.flush(_nothing, first=partial(self._backend.log.write, entry))

    async def enrol(
        self, turns: Sequence[tuple[TurnContext, Fingerprint | None]]
    ) -> list[Enrolment]:
        records = [(_record(turn, "queued"), fingerprint) for turn, fingerprint in turns]
        return await self.write(partial(self.store.enrol, records))

    async def find(self, turn_id: str) -> TurnRecord:
        named = isinstance(turn_id, str) and turn_id.isascii()
        if named and (record := await self.read(partial(self.store.turn, turn_id))):
            return record
        raise NotFound(f"There is no turn {quoted(turn_id)}. List the sessions to see their turns.")

    async def wait_for_end(
        self, turn_id: str, on_news: Callable[[TurnRecord], None] = lambda _: None
    ) -> TurnRecord:
        """Wait until a turn has ended, or its process has. The turn's own limits bound this."""
        while (record := await self.find(turn_id)).under_way:
            on_news(record)
            await trio.sleep(POLL_S)
        return record


class StoreJournal:
    """The `Journal` of one of our own turns. It keeps its row and its session up to date."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._earlier: Conversation | None = None  # The session's, before this turn.
        self._last_turn_id: str | None = None
        self._touched = False  # Until the turn may have been sent, its session is left as it is.

    async def load(self, turn: TurnContext) -> None:
        """Call with the provider reserved: until then, another process may move the session on."""
        request, store = turn.request, self._recorder.store
        self._put(turn, _record(turn, "running"), with_session=False)
        sessions = await self._recorder.flush(
            partial(store.sessions, name=request.session, provider=request.provider)
        )
        self._earlier = sessions[0].conversation if sessions else None
        self._last_turn_id = sessions[0].last_turn_id if sessions else None
        turn.conversation = conversation_for(turn, self._earlier)

    async def save(self, turn: TurnContext) -> None:
        self._touched |= turn.state.may_be_sent or self._conversation(turn) != self._earlier
        self._put(turn, _record(turn, "running"), with_session=self._touched)
        await self._recorder.flush(_nothing)

    async def mark_stop(self, turn: TurnContext) -> None:
        await self._recorder.read(partial(self._recorder.store.mark_stop, turn.request.id))

    async def close(self, turn: TurnContext, result: Answer | ChatError) -> None:
        """Write down how the turn ended. A failure is not raised, since the answer matters more."""
        state = result.state if isinstance(result, Answer) else "failed"
        state = "interrupted" if state == "running" else state  # No process follows it now.
        error = result.code if isinstance(result, ChatError) else None
        record = evolve(_record(turn, state), error=error)
        behind = self._recorder.is_behind(record.id)
        self._put(turn, record, with_session=self._touched and behind)
        with turn.scopes.saving():
            await self._recorder.log_and_flush(_log_entry(turn, record, result))

    def _put(self, turn: TurnContext, record: TurnRecord, *, with_session: bool) -> None:
        store = self._recorder.store
        if with_session:
            conversation, after = self._conversation(turn), self._last_turn_id
            write = partial(store.save_with_session, record, conversation, after=after)
        else:
            write = partial(store.save, record)
        self._recorder.put(record.id, write)

    def _conversation(self, turn: TurnContext) -> Conversation | None:
        """What the session is to continue after this turn."""
        if turn.state.may_be_sent:
            return _conversation_after(turn)
        is_new = turn.request.new_chat or self._earlier is None
        return self._earlier if is_new else turn.conversation


def _record(turn: TurnContext, state: str) -> TurnRecord:
    served = turn.transcript.served
    return TurnRecord(
        id=turn.request.id,
        provider=turn.request.provider,
        session=turn.request.session,
        started_at=turn.started_at,
        state=state,
        sent=turn.state.sent,
        place=evolve(turn.place, by_client=turn.request.by_client, detached=turn.scopes.leaving),
        temporary=turn.temporary,
        model=_storable(served.model if served else None),
        model_requested=_storable(turn.transcript.model_requested),
        duration_ms=turn.duration_ms,
        stopping=turn.state.stopping,
        holds_tab=Hold.HELD in turn.state,
    )


def _storable(name: str | None) -> str | None:
    """A site's JSON may hold half a surrogate pair, which SQLite would refuse at every retry."""
    return name and name.encode(errors="replace").decode()


def _conversation_after(turn: TurnContext) -> Conversation:
    begun = Conversation(
        project=turn.project and digest(turn.project), by_client=turn.request.by_client
    )
    known, place = turn.conversation or begun, turn.place
    offered = turn.request.payload.news(known.files)
    if turn.state.is_finished and not turn.delivered.prompt_altered:
        files = known.files | offered
    else:  # There is no telling which version of these the conversation holds.
        files = {name: text for name, text in known.files.items() if name not in offered}
    return evolve(
        known,
        url=place.url,
        document=place.document,
        page=place.page,
        temporary=turn.temporary,
        model=turn.request.choices.model or known.model,
        files=files,
        marks=(place.anchor or {}).get("marks", []),
        uploads=known.uploads + turn.delivered.files,
        anchor=_anchor_after(turn) or known.anchor,
    )


def _anchor_after(turn: TurnContext) -> dict[str, Any] | None:
    """The turn's, once the page has shown it. An unfinished answer may yet be redrawn."""
    anchor = turn.place.anchor or {}
    if not turn.state.is_finished:
        anchor = {key: value for key, value in anchor.items() if key != "opening"}
    return anchor if anchor.keys() & {"fit", "opening"} else None


def _log_entry(turn: TurnContext, record: TurnRecord, result: Answer | ChatError) -> Entry:
    transcript = turn.transcript
    bug = result.__cause__ if type(result) is ChatError else None
    exception, frames = describe_bug(bug) if bug else (None, None)
    return Entry(
        event="turn",
        turn_id=record.id,
        provider=record.provider,
        sent=record.sent,
        state=record.state,
        error=record.error,
        capture=transcript.capture if transcript.text else None,
        duration_ms=record.duration_ms,
        characters=transcript.text.length,
        warnings=tuple(notice.code for notice in transcript.to_tell()) or None,
        exception=exception,
        frames=frames,
    )
