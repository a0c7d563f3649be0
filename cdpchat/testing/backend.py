"""The backend that plays a script."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing

import trio
from attrs import frozen

from cdpchat.answer import Image, Model
from cdpchat.chat.client import Client, open_client
from cdpchat.chat.job import Errand, Job, Result, Runner
from cdpchat.errors import ChatError, InvalidRequest, NotFound
from cdpchat.outbound.files import FileAccess
from cdpchat.settings.names import match_provider
from cdpchat.store.log import Log
from cdpchat.store.records import Place
from cdpchat.store.store import Store
from cdpchat.testing.script import Delay, Reply, Script, SentPrompt
from cdpchat_drivers.events import Served, TextDelta
from cdpchat_policy import Policy


@asynccontextmanager
async def connect(script: Script, *, policy: Policy | None = None) -> AsyncIterator[Client]:
    """Like `cdpchat.connect`. The providers are those that the script has named."""
    with closing(Store()) as store:
        async with open_client(_Backend(script, policy or Policy(), store, Log())) as client:
            yield client


@frozen
class _Backend:
    script: Script
    policy: Policy
    store: Store
    log: Log

    async def route(self, provider: str) -> "_Route":
        return _Route(
            self.script,
            match_provider(provider, {*self.script._replies, *self.script.models}),
            FileAccess(self.policy),
        )

    async def offload(self, work: Callable[[], Result]) -> Result:
        return work()  # A mock clock would jump ahead while a thread ran.


@frozen
class _Route:
    script: Script
    name: str
    access: FileAccess

    def check(self, job: Job) -> None:
        pass

    @asynccontextmanager
    async def reserve(self, others_first: object = None) -> AsyncIterator[Runner]:
        yield self._run

    async def revisit(self, job: Job, errand: Errand) -> bool:
        raise NotFound("A script keeps no answers to read back.")

    async def _run(self, job: Job) -> None:
        job.enter("sending")
        await trio.lowlevel.checkpoint()
        replies = self.script._replies.get(self.name)
        if not replies:
            raise InvalidRequest(f"The script has no reply left for {self.name}. Add one.")
        reply = replies.popleft()
        if reply.steps and isinstance(first := reply.steps[0], ChatError) and first.sent == "no":
            raise first
        sent = self._send(job)
        try:
            await _play(reply, job)
        except trio.Cancelled:
            self.script.stopped.append(sent)
            raise

    async def models(self) -> list[Model]:
        await trio.lowlevel.checkpoint()
        return list(self.script.models.get(self.name, []))

    def _send(self, job: Job) -> SentPrompt:
        known = job.conversation.url if job.conversation else None
        url = known or f"https://chat.example/{self.name}/{len(self.script.sent) + 1}"
        job.place = Place(url)
        job.about_to_send()
        job.sent = "yes"
        job.enter("answering")
        self.script.sent.append(
            SentPrompt(
                self.name,
                job.payload.abridged(job.conversation.files if job.conversation else {}).text,
                url,
                model=job.wishes.model,
                modes=job.wishes.modes,
                temporary=job.temporary,
                attachments={a.name: a.data for a in job.payload.attachments},
            )
        )
        return self.script.sent[-1]


async def _play(reply: Reply, job: Job) -> None:
    if reply.model:
        job.transcript.apply(Served(reply.model))
    for step in reply.steps:
        # Two rounds of the scheduler let a reader that keeps up see each step by itself.
        for _ in range(2):
            await trio.lowlevel.checkpoint()
        match step:
            case Delay(seconds):
                await trio.sleep(seconds)
            case ChatError():
                job.sent = "unknown" if step.sent == "unknown" else "yes"
                raise step
            case Image():
                job.transcript.images.append(step)
            case str():
                job.transcript.apply(TextDelta(step))
            case _:
                job.transcript.apply(step)
    job.is_over, job.truncated = True, reply.truncated
