"""Carrying a question out: which site it goes to, and which conversation it continues."""

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import Factory, evolve, frozen

from cdpchat._recent import Recent
from cdpchat.answer import Answer
from cdpchat.api import prompting
from cdpchat.api.history import MAX_CHATS, Chat, Histories, Place, opening
from cdpchat.api.question import Message, Question, Reply
from cdpchat.api.relay import Caller, Relay
from cdpchat.api.routing import destination
from cdpchat.chat.service import Service
from cdpchat.errors import NotFound
from cdpchat.store.records import digest


@frozen
class Asker:
    """Asks the service an HTTP client's question, in the conversation that has its history."""

    service: Service
    _histories: Histories = Factory(Histories)
    _by_response: Recent[Chat] = Factory(lambda: Recent(MAX_CHATS))

    async def ask(self, question: Question, caller: Caller) -> Reply:
        site, model = await destination(self.service, question)
        relay = Relay(self.service, site, model, question, caller)
        place = await self._locate(relay)
        with self._taking(relay, place) as chat:
            session, at_tip = await self._session(relay, place.chat)
            reply = await self._relay(relay, place, session, at_tip=at_tip)
            chat.aside = reply.aside
            said = Message("assistant", [reply.text], calls=reply.calls)
            self._histories.record(place, chat, said)
            if reply.whole:
                self._histories.withdraw(place, chat)
            for name in (relay.response_id, *(turn.id for turn in relay.turns)):
                self._by_response.keep(name, chat)
            return reply

    async def _locate(self, relay: Relay) -> Place:
        question, previous = relay.question, relay.question.previous_turn
        manner = repr([relay.model, question.options["temporary"], previous])
        setting = digest(relay.site.name, manner, *question.system)
        place = await self._histories.locate(setting, question.messages)
        if not previous:
            return place
        chat = self._by_response.get(previous) or Chat(tip=previous)
        self._by_response.keep(previous, chat)
        return evolve(place, chat=None if chat.taken else chat, unseen=question.messages)

    @contextmanager
    def _taking(self, relay: Relay, place: Place) -> Iterator[Chat]:
        """Keep other requests out of the chat at `place`, and give what it will be afterwards."""
        chat = prompting.chat_after(relay.question, place.context)
        if place.chat:
            place.chat.taken = True
        self._histories.record(place, chat)
        try:
            yield chat
        finally:
            sent = [turn for turn in relay.turns if turn.may_be_sent]
            if sent and isinstance(sent[-1].so_far(), Answer):
                chat.tip, chat.opening = sent[-1].id, opening(relay.given)
            else:  # There is no telling what the chat holds.
                self._histories.withdraw(place, chat)
            if place.chat and sent:
                place.chat.context.clear()
            elif place.chat:
                place.chat.taken = False
            chat.settled.set()

    async def _session(self, relay: Relay, chat: Chat | None) -> tuple[str | None, bool]:
        """The session to go on in, if any, and whether it still stands where `chat` left it."""
        question, stored = relay.question, self.service.sessions
        named = question.options["session"]
        record = await stored.turn(chat.tip) if chat else None
        name = named if isinstance(named, str) else record.session if record else None
        may_continue = name and not question.options["new_chat"]
        sessions = await stored.find(name=name, provider=relay.site.name) if may_continue else []
        at_tip = bool(chat and any(each.last_turn_id == chat.tip for each in sessions))
        if question.previous_turn and not at_tip:
            raise NotFound(
                "previous_response_id is not the last response of a conversation with this "
                "provider. A web chat cannot branch: send the whole history instead."
            )
        return name if at_tip or (named and sessions) else None, at_tip

    async def _relay(
        self, relay: Relay, place: Place, session: str | None, *, at_tip: bool
    ) -> Reply:
        question = relay.question
        if session and at_tip:
            try:
                return await relay.run(place.unseen, place.chat, session)
            except NotFound as gone:
                if gone.sent != "no" or question.previous_turn or question.options["session"]:
                    raise
        elif session:
            earlier, news = prompting.split(question.messages)
            question.ignored += ["history"] * bool(earlier)  # The session has its own.
            return await relay.run(news, None, session)
        return await relay.run(question.messages, None, question.options["session"])
