"""One question as one turn: what has to be typed, and what of the answer may be streamed."""

from collections.abc import Awaitable, Callable
from typing import Any

from attrs import evolve, frozen

from cdpchat._text import agreeing
from cdpchat.api import prompting
from cdpchat.api.failures import AnswerWithdrawn
from cdpchat.api.forms import make_reply
from cdpchat.api.prose import Prose
from cdpchat.api.question import Message, Question, Reply
from cdpchat.chat.service import Service, TurnTask
from cdpchat.outbound.parts import Attachment
from cdpchat_drivers import events
from cdpchat_drivers.site import Site

PREAMBLE_FILE = "conversation.txt"


@frozen
class Caller:
    """The HTTP client. Unless it takes `rewrites`, it is told only of text that has settled."""

    on_turn: Callable[[TurnTask], None]
    tell: Callable[[events.Event], Awaitable[None]]
    rewrites: bool


@frozen
class Relay:
    """Puts one question to a site. `news` are its messages since the last answer."""

    service: Service
    site: Site
    question: Question
    news: list[Message]
    caller: Caller

    async def run(self, told: str, earlier: list[Message], options: dict[str, Any]) -> Reply:
        """`told` and `earlier` are the instructions and the history that the chat has not seen."""
        question, name = self.question, self.site.name
        text, files = self._compose(told, earlier)
        prose = Prose(tools=bool(question.tools))
        async with self.service.stream(name, text, options | {"attachments": files}) as turn:
            self.caller.on_turn(turn)
            await self._follow(turn, prose)
        reply = make_reply(question, turn.answer, prose, prompting.count_tokens(question))
        if not reply.text.startswith(prose.given):
            raise AnswerWithdrawn(
                f"{name} took back text that was already streamed. partial_text has its "
                "final answer.",
                sent="yes",
                partial_text=reply.text,
                conversation_url=reply.answer.conversation_url,
            )
        return reply

    def _compose(self, told: str, earlier: list[Message]) -> tuple[str, list[Attachment]]:
        question, site = self.question, self.site
        preamble = "\n\n".join(filter(None, [told, prompting.history(question, earlier)]))
        prompt = prompting.new_part(question, self.news)
        files = _named_apart([file for message in (*earlier, *self.news) for file in message.files])
        if preamble and site.upload and len(preamble) + len(prompt) > site.inline_chars:
            files.append(Attachment(PREAMBLE_FILE, "text/plain", preamble.encode(errors="replace")))
            preamble = f"First read all of {PREAMBLE_FILE}, and follow it. It belongs here."
        return "\n\n".join(filter(None, [preamble, prompt])) if prompt else "", files

    async def _follow(self, turn: TurnTask, prose: Prose) -> None:
        question, tell, rewrites = self.question, self.caller.tell, self.caller.rewrites
        live = question.stream and question.format == "markdown"
        restless, reasoning = False, ""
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
                    news = whole[agreeing(reasoning, whole) :]
                    if (
                        (reasoning := whole)
                        and news
                        and question.stream
                        and question.with_reasoning
                    ):
                        await tell(events.ReasoningDelta(news))
            if rewrites and (live or isinstance(event, events.SourcesUpdate | events.Status)):
                await tell(event)
            elif live:
                by_block = restless or turn.capture == "page"
                if settled := prose.take(by_block=by_block):
                    await tell(events.TextDelta(settled))


def _named_apart(files: list[Attachment]) -> list[Attachment]:
    names = [file.name for file in files]
    return [
        evolve(file, name=f"{number}-{file.name}") if names.count(file.name) > 1 else file
        for number, file in enumerate(files, 1)
    ]
