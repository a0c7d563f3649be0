"""The backend that plays a script."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from functools import partial

import trio
from attrs import Factory, frozen

from cdpchat.answer import Image, Model
from cdpchat.chat.addresses import Kind, address_to_load
from cdpchat.chat.backend import OthersFirst, Result, Runner
from cdpchat.chat.client import Client
from cdpchat.chat.context import TurnContext
from cdpchat.chat.scheduler import open_scheduler
from cdpchat.chat.state import End
from cdpchat.conversation import Conversation, Message, RecentChat
from cdpchat.errors import ChatError, InvalidRequest, NotFound
from cdpchat.listings import Provider
from cdpchat.outbound.files import FileAccess
from cdpchat.settings.names import match_provider
from cdpchat.store.log import Log
from cdpchat.store.records import Place
from cdpchat.store.store import Store
from cdpchat.testing.script import Delay, Reply, Script, SentPrompt, next_reply, providers_of
from cdpchat.testing.strictness import check_strictly, real_site
from cdpchat_drivers.events import Served, TextDelta, warning
from cdpchat_drivers.site import Site
from cdpchat_policy import Policy

TITLE_CHARS = 40

_Chats = dict[str, list[tuple[SentPrompt, TurnContext]]]
"""The turns at each address, with the chat that was last written to at the end."""


@asynccontextmanager
async def connect(
    script: Script,
    *,
    policy: Policy | None = None,
    strict: bool = False,
    home: str | os.PathLike[str] | None = None,
) -> AsyncIterator[Client]:
    """Like `cdpchat.connect`. The providers are those that the script has named.

    If `strict`, each has to be a real site, and refuses what that would. `home` has your own sites.
    """
    site_of = partial(real_site, home=home) if strict else lambda name: None
    with closing(Store()) as store:
        backend = _Backend(script, policy or Policy(), store, Log(), site_of)
        async with open_scheduler(backend) as scheduler:
            yield Client(scheduler)


@frozen
class _Backend:
    script: Script
    policy: Policy
    store: Store
    log: Log
    site_of: Callable[[str], Site | None] = lambda _: None
    chats: _Chats = Factory(dict)
    answering: set[str] = Factory(set)  # The addresses at which a reply is being played.

    async def provider(self, name: str) -> "_Provider":
        site = self.site_of(name)
        return _Provider(
            self.script,
            match_provider(name, providers_of(self.script)),
            site,
            FileAccess(self.policy),
            self.chats,
            self.answering,
        )

    async def providers(self) -> list[Provider]:
        sites = {name: self.site_of(name) for name in sorted(providers_of(self.script))}
        return [
            Provider(name, None, tuple(site.modes if site else ())) for name, site in sites.items()
        ]

    async def provider_at(self, url: str) -> "_Provider":
        if url not in self.chats:
            raise NotFound("The script has had no conversation at that address.")
        return await self.provider(self.chats[url][0][0].provider)

    async def offload(self, work: Callable[[], Result]) -> Result:
        return work()  # A mock clock would jump ahead while a thread ran.


@frozen
class _Provider:
    script: Script
    name: str
    site: Site | None  # The real one, if we are strict.
    access: FileAccess
    chats: _Chats
    answering: set[str]

    def check(self, turn: TurnContext) -> None:
        if self.site:
            check_strictly(self.site, turn, self.script.models.get(self.name))

    def address(self, kind: Kind, url: str) -> str:
        return address_to_load(self.site, kind, url) if self.site and url not in self.chats else url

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
        if not sent.temporary:
            url = sent.conversation_url
            self.chats[url] = [*self.chats.pop(url, []), (sent, turn)]
        if not any(isinstance(s, ChatError) and s.sent == "unknown" for s in reply.steps):
            turn.state.confirmed()
        self.answering.add(sent.conversation_url)
        try:
            await _play(reply, turn)
        except trio.Cancelled:
            turn.state.confirmed()
            self.script.stopped.append(sent)
            raise
        finally:
            self.answering.discard(sent.conversation_url)

    async def models(self) -> list[Model]:
        await trio.lowlevel.checkpoint()
        return list(self.script.models.get(self.name, []))

    async def read(self, url: str) -> Conversation:
        await trio.lowlevel.checkpoint()
        if not (turns := self.chats.get(url)) or turns[0][0].provider != self.name:
            raise NotFound(f"{self.name}: the script has had no conversation at that address.")
        messages = []
        for sent, turn in turns:
            messages.append(Message("user", sent.prompt))
            if text := str(turn.transcript.text):
                messages.append(Message("assistant", text, list(turn.transcript.sources)))
        writing = url in self.answering
        still = warning("STILL_ANSWERING", "The last answer is still being written.")
        return Conversation(
            provider=self.name,
            title=turns[0][0].prompt[:TITLE_CHARS],
            conversation_url=url,
            complete=not writing,
            messages=messages,
            warnings=[still] if writing else [],
        )

    async def history(self) -> list[RecentChat]:
        await trio.lowlevel.checkpoint()
        firsts = [turns[0][0] for turns in reversed(self.chats.values())]
        ours = [sent for sent in firsts if sent.provider == self.name]
        return [RecentChat(sent.prompt[:TITLE_CHARS], sent.conversation_url) for sent in ours]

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
