"""The backend that plays a script."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing

import trio
from attrs import frozen

from cdpchat.answer import Image, Model
from cdpchat.chat.backend import OthersFirst, Result, Runner
from cdpchat.chat.client import Client
from cdpchat.chat.context import TurnContext
from cdpchat.chat.scheduler import open_scheduler
from cdpchat.chat.state import End
from cdpchat.errors import ChatError, InvalidRequest, NotFound
from cdpchat.outbound.files import FileAccess
from cdpchat.settings.names import match_provider
from cdpchat.store.log import Log
from cdpchat.store.records import Place
from cdpchat.store.store import Store
from cdpchat.testing.script import Delay, Reply, Script, SentPrompt, next_reply, providers_of
from cdpchat_drivers.events import Served, TextDelta
from cdpchat_policy import Policy


@asynccontextmanager
async def connect(script: Script, *, policy: Policy | None = None) -> AsyncIterator[Client]:
    """Like `cdpchat.connect`. The providers are those that the script has named."""
    with closing(Store()) as store:
        async with open_scheduler(_Backend(script, policy or Policy(), store, Log())) as scheduler:
            yield Client(scheduler)


@frozen
class _Backend:
    script: Script
    policy: Policy
    store: Store
    log: Log

    async def provider(self, name: str) -> "_Provider":
        return _Provider(
            self.script,
            match_provider(name, providers_of(self.script)),
            FileAccess(self.policy),
        )

    async def offload(self, work: Callable[[], Result]) -> Result:
        return work()  # A mock clock would jump ahead while a thread ran.


@frozen
class _Provider:
    script: Script
    name: str
    access: FileAccess

    def check(self, turn: TurnContext) -> None:
        pass

    @asynccontextmanager
    async def reserve(self, others_first: OthersFirst) -> AsyncIterator[Runner]:
        yield self._run

    async def read_back(self, turn: TurnContext) -> None:
        raise NotFound("A script keeps no answers to read back.")

    async def stop(self, turn: TurnContext) -> bool:
        return True  # Its turns end with their tasks.

    async def _run(self, turn: TurnContext) -> None:
        turn.enter("sending")
        await trio.lowlevel.checkpoint()
        if (reply := next_reply(self.script, self.name)) is None:
            raise InvalidRequest(f"The script has no reply left for {self.name}. Add one.")
        if reply.steps and isinstance(first := reply.steps[0], ChatError) and first.sent == "no":
            raise first
        sent = self._send(turn)
        if not any(isinstance(s, ChatError) and s.sent == "unknown" for s in reply.steps):
            turn.state.confirmed()
        try:
            await _play(reply, turn)
        except trio.Cancelled:
            turn.state.confirmed()
            self.script.stopped.append(sent)
            raise

    async def models(self) -> list[Model]:
        await trio.lowlevel.checkpoint()
        return list(self.script.models.get(self.name, []))

    def _send(self, turn: TurnContext) -> SentPrompt:
        known = turn.conversation.url if turn.conversation else None
        url = known or f"https://chat.example/{self.name}/{len(self.script.sent) + 1}"
        turn.place = Place(url)
        turn.about_to_send()
        turn.enter("answering")
        self.script.sent.append(
            SentPrompt(
                self.name,
                turn.request.payload.abridged(
                    turn.conversation.files if turn.conversation else {}
                ).text,
                url,
                model=turn.request.choices.model,
                modes=turn.request.choices.modes,
                temporary=turn.temporary,
                attachments={a.name: a.data for a in turn.request.payload.attachments},
            )
        )
        return self.script.sent[-1]


async def _play(reply: Reply, turn: TurnContext) -> None:
    if reply.model:
        turn.transcript.apply(Served(reply.model))
    for step in reply.steps:
        # Two rounds of the scheduler let a reader that keeps up see each step by itself.
        for _ in range(2):
            await trio.lowlevel.checkpoint()
        match step:
            case Delay(seconds):
                await trio.sleep(seconds)
            case ChatError():
                if step.sent != "unknown":
                    turn.state.confirmed()
                raise step
            case Image():
                turn.transcript.images.append(step)
            case str():
                turn.transcript.apply(TextDelta(step))
            case _:
                turn.transcript.apply(step)
    turn.state.finished(End.CUT if reply.truncated else End.WHOLE)
