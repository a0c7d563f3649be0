"""One question on a site: the turn that asks it, and the one that mends a malformed call."""

from collections.abc import Awaitable, Callable

from attrs import Factory, define, evolve, frozen

from cdpchat._text import agreeing
from cdpchat.api import prompting
from cdpchat.api.failures import AnswerWithdrawn
from cdpchat.api.forms import make_reply, with_warning
from cdpchat.api.history import Chat
from cdpchat.api.prose import Prose
from cdpchat.api.question import Message, Question, Reply
from cdpchat.api.stop_sequences import Cutter
from cdpchat.api.tool_calls import MalformedCall
from cdpchat.api.withholding import withhold, without_surplus_files
from cdpchat.chat.service import Service, TurnTask
from cdpchat.errors import BlockedByPolicy, ChatError
from cdpchat.outbound.parts import Attachment
from cdpchat_drivers import events
from cdpchat_drivers.site import Site


@frozen
class Caller:
    """The HTTP client. Unless it takes `rewrites`, it is told only of text that has settled."""

    on_turn: Callable[[TurnTask], str]  # Returns the id that the response goes by.
    tell: Callable[[events.Event], Awaitable[None]]
    rewrites: bool


@define
class Relay:
    """Puts one question to a site."""

    service: Service
    site: Site
    model: str | None
    question: Question
    caller: Caller
    turns: list[TurnTask] = Factory(list)
    response_id: str = ""
    _given: list[str] = Factory(list)

    @property
    def given(self) -> str:
        """The text that has settled so far."""
        return "".join(self._given)

    async def run(self, unseen: list[Message], chat: Chat | None, session: object) -> Reply:
        """Type the messages that the session's `chat` has not seen, and the instructions too."""
        options = self.question.options | {"model": self.model, "session": session}
        passed = without_surplus_files(unseen)
        try:
            reply = await self._ask(passed, chat, options)
        except BlockedByPolicy as blocked:
            if any(turn.may_be_sent for turn in self.turns) or not _is_an_agents(self.question):
                raise
            tried = passed
            passed = [m if m.role == "user" else await withhold(self.service, m) for m in tried]
            if passed == tried:
                blocked.message += _TO_GO_ON
                raise
            reply = await self._ask(passed, chat, options)
        if passed == unseen:
            return reply
        return evolve(reply, answer=with_warning(reply.answer, "RESULT_WITHHELD", _WITHHELD))

    async def _ask(
        self, unseen: list[Message], chat: Chat | None, options: dict[str, object]
    ) -> Reply:
        text, files = prompting.compose(self.question, self.site, unseen, chat)
        try:
            return await self._turn(text, files, options, may_mend=True)
        except MalformedCall as problem:
            correction = prompting.correction(self.question, problem)
            notice = f"A call was malformed, and the model was asked again: {problem}."
        first = self.turns[-1]
        options = options | {"session": first.session, "new_chat": False}
        try:
            reply = await self._turn(correction, [], options, may_mend=False)
        except ChatError as error:
            error.message = f"{notice} {error.message}"
            error.sent, error.turn_id = "yes", error.turn_id or first.id
            error.partial_text = error.partial_text or first.answer.text
            raise
        answer = evolve(reply.answer, warnings=[*first.answer.warnings, *reply.answer.warnings])
        return evolve(reply, answer=with_warning(answer, "MALFORMED_TOOL_CALL", notice))

    async def _turn(
        self, text: str, files: list[Attachment], options: dict[str, object], *, may_mend: bool
    ) -> Reply:
        question, name = self.question, self.site.name
        before = f"{self.given}\n\n" if self.given else ""  # The words before a malformed call.
        prose, cutter = Prose(tools=bool(question.tools)), Cutter(question.stop)
        async with self.service.stream(name, text, options | {"attachments": files}) as turn:
            self.turns.append(turn)
            self.response_id = self.caller.on_turn(turn)
            await self._follow(turn, prose, cutter)
        written = turn.context.transcript.text_to_tell()
        reply = make_reply(question, turn.answer, written, prose, may_mend=may_mend)
        reply = evolve(reply, text=before + reply.text if reply.text else before.rstrip())
        if question.stream and not (self.caller.rewrites or reply.text.startswith(self.given)):
            raise AnswerWithdrawn(
                f"{name} took back text that was already streamed. partial_text has its "
                "final answer.",
                sent="yes",
                partial_text=reply.text,
                conversation_url=reply.answer.conversation_url,
            )
        return reply

    async def _follow(self, turn: TurnTask, prose: Prose, cutter: Cutter) -> None:
        question, tell, rewrites = self.question, self.caller.tell, self.caller.rewrites
        # A stop sequence has to be seen as it comes, though nothing is streamed.
        live = (question.stream or question.stop) and question.format == "markdown"
        restless, reasoning, gap = False, "", "\n\n" * bool(self.given)
        async for event in turn.events():
            match event:
                case events.SourcesUpdate(sources) if not (
                    rewrites and question.format == "markdown"
                ):
                    prose.sources = max([prose.sources, *(source.index for source in sources)])
                case events.TextDelta(text) if live:
                    prose.append(text)
                case events.TextReplace(text) if live:
                    prose.replace(text)
                    restless = True
                case events.ReasoningDelta(text) | events.ReasoningReplace(text) if not rewrites:
                    whole = reasoning + text if isinstance(event, events.ReasoningDelta) else text
                    # Reasoning that is rewritten is no failure: what is new of it follows.
                    news, reasoning = whole[agreeing(reasoning, whole) :], whole
                    if news and question.stream and question.with_reasoning:
                        await tell(events.ReasoningDelta(news))
            if rewrites and (live or isinstance(event, events.SourcesUpdate | events.Status)):
                await tell(event)
            elif live and cutter.found is None:
                if settled := cutter.feed(prose.take(by_block=restless or turn.capture == "page")):
                    self._given.append(gap + settled)
                    await tell(events.TextDelta(gap + settled))
                    gap = ""
                if cutter.found:
                    turn.cancel()


_WITHHELD = (
    "Part of the history was blocked by the policy, or had too many files. The model got a note "
    "in its place."
)
_TO_GO_ON = (
    " An agent sends this message again with each later one, so go back to before it, or start "
    "a new session."
)


def _is_an_agents(question: Question) -> bool:
    """Whether a program writes the history, so that a user can reword only their own part."""
    return bool(question.tools) or any(message.role == "tool" for message in question.messages)
