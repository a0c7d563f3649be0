"""Listing, stopping and forgetting sessions, those of other processes too."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

import trio

from cdpchat.chat.options import check_target, is_address
from cdpchat.chat.scheduler import Scheduler
from cdpchat.chat.stored_turns import may_be_generating
from cdpchat.conversation import Conversation
from cdpchat.errors import ChatError, InvalidRequest, NotFound, TabBusy
from cdpchat.store.records import SessionRecord, TurnRecord
from cdpchat.store.store import Store
from cdpchat_policy import quoted

Row = dict[str, Any]


class Sessions:
    """The sessions and turns of every process that shares our home."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._recorder = scheduler.recorder
        self._store = scheduler.recorder.store

    async def listing(self, limit: int | None) -> Row:
        """Every turn under way, and then the `limit` latest of the other sessions."""
        return await self._recorder.read(partial(_list, self._store, limit))

    async def find(
        self, *, name: str | None = None, provider: str | None = None, limit: int = -1
    ) -> list[SessionRecord]:
        """Most recently used first."""
        query = partial(self._store.sessions, name=name, provider=provider, limit=limit)
        return await self._recorder.read(query)

    async def turn(self, turn_id: str) -> TurnRecord | None:
        try:
            return await self._recorder.find(turn_id)
        except NotFound:
            return None

    async def last(self, provider: str | None) -> SessionRecord:
        """The user's own most recent session, with this provider or with any."""
        name = provider and (await self._scheduler.provider(provider)).name
        for session in await self.find(provider=name):
            if not session.conversation.by_client:
                return session
        whose = f"{name} has" if name else "There is"
        raise NotFound(f"{whose} no chat of yours yet. Begin one with `cdpchat ask`.")

    async def named(self, name: str) -> SessionRecord | None:
        """The session of this name, or of PROVIDER/NAME where several sites have one."""
        provider, _, rest = name.partition("/")
        found = await self.find(name=name) or await self.find(name=rest, provider=provider.lower())
        if len(found) > 1:
            names = " or ".join(sorted(quoted(f"{each.provider}/{name}") for each in found))
            raise InvalidRequest(f"Several sites have a session of that name. Give {names}.")
        return found[0] if found else None

    async def turn_meant(self, which: str | None) -> str:
        """The id of a session's last turn, of the one whose id begins so, or the user's last."""
        if which is None:
            if last := await self._recorder.read(self._store.last_turn_of_user):
                return last.id
            raise NotFound("You have asked nothing yet.")
        if await self.turn(check_target("The turn", which)):
            return which
        session = await self.named(which)
        name = session.name if session else which
        # A session is stored only once its first turn may have been sent.
        waiting = [
            turn.id
            for turn in await self.under_way()
            if turn.session == name and (not session or session.provider == turn.provider)
        ]
        if waiting or session:
            return waiting[-1] if waiting or not session else session.last_turn_id
        turns = await self._recorder.read(partial(self._store.turns_beginning, which))
        if len(turns) > 1:
            raise InvalidRequest(f"{len(turns)} turns' ids begin with that. Give more of the id.")
        if not turns:
            raise NotFound(f"There is no turn or session {quoted(which)}. List the sessions.")
        return turns[0].id

    async def read(self, target: str) -> Conversation:
        """The conversation of a session, or at an address."""
        session = await self.named(check_target("The conversation", target))
        if session:
            return await self.read_session(session)
        if not is_address(target):
            raise NotFound(
                f"There is no session {quoted(target)}. List them to see the names, or give the "
                "chat's whole address."
            )
        provider = await self._scheduler.provider_at(target.strip())
        return await provider.read(provider.address("conversation", target.strip()))

    async def read_session(self, session: SessionRecord) -> Conversation:
        if (url := session.conversation.url) is None:
            raise NotFound(f"The chat of session {quoted(session.name)} has no address to read.")
        return await (await self._scheduler.provider(session.provider)).read(url)

    async def under_way(self) -> list[TurnRecord]:
        return await self._recorder.read(self._store.under_way)

    async def forget(self, names: Sequence[str] | None, provider: str | None) -> list[Row]:
        """With no `names`, forget them all. Either all that are named are forgotten, or none is."""
        known = await self.find(provider=provider and provider.lower())
        doomed = [session for session in known if names is None or session.name in names]
        if missing := set(names or ()) - {session.name for session in doomed}:
            raise _no_session(min(missing))
        busy = {(turn.session, turn.provider) for turn in await self.under_way()}
        for session in doomed:
            if (session.name, session.provider) in busy:
                raise TabBusy(
                    f"Session {quoted(session.name)} has a turn under way. Stop it first."
                )
        await self._recorder.write(partial(self._store.forget, doomed))
        return [{"session": session.name, "provider": session.provider} for session in doomed]

    async def stoppable(self, session: str | None = None) -> list[str]:
        """Ids of the turns that can be stopped. A session's include any left by a crash."""
        turns = await self.under_way()
        if session is None:
            return [turn.id for turn in turns]
        known = await self.find(name=session)
        turns = [turn for turn in turns if turn.session == session]
        if not (turns or known):
            raise _no_session(session)
        latest = [await self.turn(each.last_turn_id) for each in known]
        return [turn.id for turn in turns] + [t.id for t in latest if t and may_be_generating(t)]

    async def stop(self, turn_ids: Sequence[str]) -> list[Row]:
        """Stop these turns, all at once, or a queued one would start as another ends."""
        failures: list[ChatError] = []

        async def stop(turn_id: str) -> None:
            try:
                await self._scheduler.stop(turn_id)
            except ChatError as error:
                failures.append(error)

        async with trio.open_nursery() as nursery:
            for turn_id in turn_ids:
                nursery.start_soon(stop, turn_id)
        if failures:
            raise failures[0]
        return [turn_row(await self._recorder.find(turn_id)) for turn_id in turn_ids]


def turn_row(turn: TurnRecord) -> Row:
    return {
        "session": turn.session,
        "provider": turn.provider,
        "turn_id": turn.id,
        "state": turn.state,
        "sent": turn.sent,
        "conversation_url": turn.place.url,
        "last_used": _instant(turn.started_at),
    }


def _list(store: Store, limit: int | None) -> Row:
    turns = store.under_way()
    active = {(turn.session, turn.provider) for turn in turns}
    idle = [s for s in store.sessions() if (s.name, s.provider) not in active]
    rows = [*map(turn_row, turns), *(_session_row(store, session) for session in idle[:limit])]
    return {"sessions": rows, "total": len(turns) + len(idle)}


def _session_row(store: Store, session: SessionRecord) -> Row:
    latest, state = store.turn(session.last_turn_id), "idle"
    if latest and may_be_generating(latest):
        state = "detached" if latest.place.detached else "interrupted"
    return {
        "session": session.name,
        "provider": session.provider,
        "turn_id": session.last_turn_id,
        "state": state,
        "conversation_url": session.conversation.url,
        "last_used": _instant(session.used_at),
    }


def _instant(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds")


def _no_session(name: str) -> NotFound:
    return NotFound(f"There is no session {quoted(name)}. List them to see the names.")
