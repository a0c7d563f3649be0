"""Carrying a question out: which site it goes to, and which conversation it continues."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from fnmatch import fnmatchcase

from attrs import frozen

from cdpchat.api import prompting
from cdpchat.api.memory import Memory, history_key
from cdpchat.api.question import Message, Question, Reply
from cdpchat.api.relay import Caller, Relay
from cdpchat.chat.service import Service
from cdpchat.errors import InvalidRequest, ModelUnavailable, NotFound
from cdpchat.settings.names import match_provider
from cdpchat.store.records import digest
from cdpchat_drivers.site import Site


@frozen
class Asker:
    """Asks the service an HTTP client's question, in the conversation that has its history."""

    service: Service
    memory: Memory

    async def ask(self, question: Question, caller: Caller) -> Reply:
        site, model = await self._destination(question.model)
        told = prompting.instructions(question)
        setting = digest(site.name, model or "", told, repr(question.options["temporary"]))
        spoken = [
            n for n, message in enumerate(question.messages, 1) if message.role == "assistant"
        ]
        earlier = question.messages[: max(spoken, default=0)]
        tip = question.previous_turn or self.memory.tips.get(history_key(setting, earlier))
        run = Relay(self.service, site, question, question.messages[len(earlier) :], caller).run
        options = question.options | {"model": model}
        async with self._claimed(question, site, tip) as session:
            if session is None:
                reply = await run(told, earlier, options)
            else:
                same = tip is not None and self.memory.instructed.get(tip) == digest(told)
                unseen = earlier if question.previous_turn else []
                try:
                    reply = await run("" if same else told, unseen, options | {"session": session})
                except NotFound as gone:
                    if gone.sent != "no" or question.previous_turn or options["session"]:
                        raise
                    reply = await run(told, earlier, options)
        if reply.whole and (turn_id := reply.answer.turn_id):
            said = Message("assistant", [reply.text], calls=reply.calls)
            self.memory.instructed.keep(turn_id, digest(told))
            if not question.previous_turn:
                self.memory.tips.keep(history_key(setting, [*question.messages, said]), turn_id)
        return reply

    async def _destination(self, wanted: str) -> tuple[Site, str | None]:
        settings = (await self.service.config()).serve
        names = await self.service.site_names()
        wanted = settings.models.get(wanted) or wanted or settings.default_provider
        if not wanted:
            raise InvalidRequest("Name a provider, or set serve.default_provider in config.toml.")
        if wanted.partition("/")[0].lower() not in names:
            aliases = (to for glob, to in settings.models.items() if fnmatchcase(wanted, glob))
            wanted = next(aliases, wanted)
        provider, _, model = wanted.partition("/")
        try:
            provider = match_provider(provider, names)
        except InvalidRequest as error:
            advice = "Other names can be mapped to these under [serve.models] in config.toml."
            raise ModelUnavailable(f"{error.message} {advice}") from None
        return await self.service.site(provider), model or None

    @asynccontextmanager
    async def _claimed(
        self, question: Question, site: Site, tip: str | None
    ) -> AsyncIterator[str | None]:
        """The session that already holds the history, if there is one."""
        stored, named = self.service.sessions, question.options["session"]
        record = await stored.turn(tip) if tip else None
        name = named if isinstance(named, str) else record.session if record else None
        may_continue = name and not question.options["new_chat"]
        sessions = await stored.find(name=name, provider=site.name) if may_continue else []
        at_tip = any(s.last_turn_id == tip for s in sessions) and tip not in self.memory.continuing
        if question.previous_turn and not at_tip:
            raise NotFound(
                "previous_response_id is not the last response of a conversation with this "
                "provider. A web chat cannot branch: send the whole history instead."
            )
        if not (at_tip and tip):
            if named and sessions and any(m.role == "assistant" for m in question.messages):
                question.ignored.append("history")  # The session has its own.
            yield name if named and sessions else None
            return
        self.memory.continuing.add(tip)
        try:
            yield name
        finally:
            self.memory.continuing.remove(tip)
