"""Carrying a question out: where it goes, what has to be typed, and what may be streamed."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from attrs import evolve, frozen

from cdpchat._text import agreeing
from cdpchat.api import prompting
from cdpchat.api.failures import AnswerWithdrawn
from cdpchat.api.forms import make_reply
from cdpchat.api.memory import Memory, history_key
from cdpchat.api.prose import Prose
from cdpchat.api.question import Message, Question, Reply, estimate_tokens
from cdpchat.chat.browser_backend import BrowserBackend
from cdpchat.chat.client import Client
from cdpchat.chat.turn import Turn
from cdpchat.errors import InvalidRequest, ModelUnavailable, NotFound
from cdpchat.gate.parts import Attachment
from cdpchat.settings.names import match_provider
from cdpchat.settings.sites import site_names
from cdpchat.store.records import digest
from cdpchat_drivers import events
from cdpchat_drivers.site import Site

PREAMBLE_FILE = "conversation.txt"

Tell = Callable[[events.Event], Awaitable[None]]


@frozen
class Asker:
    backend: BrowserBackend
    client: Client
    memory: Memory

    async def ask(
        self, question: Question, tell: Tell, on_turn: Callable[[Turn], None], *, rewrites: bool
    ) -> Reply:
        """Unless the caller takes `rewrites`, it is told only of text that has settled."""
        site, model = await self._destination(question.model)
        told = prompting.instructions(question)
        setting = digest(site.name, model or "", told, repr(question.options["temporary"]))
        spoken = [
            n for n, message in enumerate(question.messages, 1) if message.role == "assistant"
        ]
        earlier = question.messages[: max(spoken, default=0)]
        tip = question.previous_turn or self.memory.tips.get(history_key(setting, earlier))
        run = partial(
            self._run, question, site, tell, on_turn, rewrites, question.messages[len(earlier) :]
        )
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
        settings = (await self.backend.config()).serve
        names = await self.backend.offload(partial(site_names, self.backend.home))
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
        return (await self.backend.route(provider)).site, model or None

    @asynccontextmanager
    async def _claimed(
        self, question: Question, site: Site, tip: str | None
    ) -> AsyncIterator[str | None]:
        """The session that already holds the history, if there is one."""
        ledger, named = self.client._roster.ledger, question.options["session"]
        record = await ledger.read(partial(ledger.store.turn, tip)) if tip else None
        name = named if isinstance(named, str) else record.session if record else None
        find = partial(ledger.store.sessions, name=name, provider=site.name)
        sessions = await ledger.read(find) if name and not question.options["new_chat"] else []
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

    async def _run(
        self,
        question: Question,
        site: Site,
        tell: Tell,
        on_turn: Callable[[Turn], None],
        rewrites: bool,
        news: list[Message],
        told: str,
        earlier: list[Message],
        options: dict[str, Any],
    ) -> Reply:
        preamble = "\n\n".join(filter(None, [told, prompting.history(question, earlier)]))
        prompt = prompting.new_part(question, news)
        files = _named_apart([file for message in (*earlier, *news) for file in message.files])
        if preamble and site.upload and len(preamble) + len(prompt) > site.inline_chars:
            files.append(Attachment(PREAMBLE_FILE, "text/plain", preamble.encode(errors="replace")))
            preamble = f"First read all of {PREAMBLE_FILE}, and follow it. It belongs here."
        text = "\n\n".join(filter(None, [preamble, prompt])) if prompt else ""
        prose = Prose(tools=bool(question.tools))
        given: Any = options | {"attachments": files}
        async with self.client.stream(site.name, text, **given) as turn:
            on_turn(turn)
            await _follow(turn, question, prose, tell, rewrites)
        reply = make_reply(question, turn.answer, prose, count_tokens(question))
        if not reply.text.startswith(prose.given):
            raise AnswerWithdrawn(
                f"{site.name} took back text that was already streamed. partial_text has its "
                "final answer.",
                sent="yes",
                partial_text=reply.text,
                conversation_url=reply.answer.conversation_url,
            )
        return reply


def count_tokens(question: Question) -> int:
    history = prompting.history(question, question.messages[:-1])
    last = prompting.new_part(question, question.messages[-1:])
    return estimate_tokens(prompting.instructions(question) + history + last)


async def _follow(turn: Turn, question: Question, prose: Prose, tell: Tell, rewrites: bool) -> None:
    live = question.stream and question.format == "markdown"
    restless, reasoning = False, ""
    async for event in turn:
        match event:
            case events.SourcesUpdate(sources) if not (rewrites and question.format == "markdown"):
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
                if (reasoning := whole) and news and question.stream and question.with_reasoning:
                    await tell(events.ReasoningDelta(news))
        if rewrites and (live or isinstance(event, events.SourcesUpdate | events.Status)):
            await tell(event)
        elif live:
            by_block = restless or turn._job.transcript.capture == "page"
            if settled := prose.take(by_block=by_block):
                await tell(events.TextDelta(settled))


def _named_apart(files: list[Attachment]) -> list[Attachment]:
    names = [file.name for file in files]
    return [
        evolve(file, name=f"{number}-{file.name}") if names.count(file.name) > 1 else file
        for number, file in enumerate(files, 1)
    ]
