"""The library's client."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Unpack

from cdpchat._blocks import advising
from cdpchat.answer import Answer, Model
from cdpchat.chat.compare import Outcomes
from cdpchat.chat.options import SharedOptions, TurnOptions
from cdpchat.chat.scheduler import Scheduler
from cdpchat.chat.sessions import Sessions
from cdpchat.chat.turn import Turn
from cdpchat.conversation import Conversation, RecentChat
from cdpchat.listings import Provider, Session

HOW_TO_STREAM = (
    "Write `async with chat.stream(...) as turn:`, and in that block `async for event in turn:`."
)


class Client:
    """Asks web chats. Get one from `cdpchat.connect`.

    The options of a turn:

    - `session`: turns that share this name and a provider continue one conversation
    - `new_chat`: start that session afresh
    - `conversation`: the address of a chat to continue, such as one begun in the browser
    - `project`: the address of a project in which to begin the chat
    - `model`: its name in the site's own picker; see `models`
    - `mode`: such as `search`, `research`, `thinking` or `high`; several are joined by commas
    - `temporary`: a chat that the site does not keep
    - `context_files`: files, folders or globs, whose text follows the prompt
    - `attachments`: files for the site's own upload
    - `exclude`: patterns, as in `.gitignore`, of files to leave out
    - `schema`: a JSON Schema. The answer's `data` is then a value that fits it
    - `timeout_s`: counted from the send
    """

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    async def ask(self, provider: str, prompt: str, **options: Unpack[TurnOptions]) -> Answer:
        """Ask, and wait for the whole answer. Cancelling the call stops the site."""
        async with self._scheduler.stream(provider, prompt, options) as task:
            await task.ended.wait()
        return task.answer

    @advising(HOW_TO_STREAM)
    @asynccontextmanager
    async def stream(
        self, provider: str, prompt: str, **options: Unpack[TurnOptions]
    ) -> AsyncIterator[Turn]:
        """Ask, and follow the answer as it comes. Leaving the block early stops the site."""
        async with self._scheduler.stream(provider, prompt, options) as task:
            yield Turn(task)

    async def start(self, provider: str, prompt: str, **options: Unpack[TurnOptions]) -> Turn:
        """Queue a turn that belongs to the client, and so outlives the calling task."""
        return Turn((await self._scheduler.start(provider, prompt, options)).turn)

    async def compare(
        self,
        providers: Sequence[str],
        prompt: str,
        *,
        model: str | Mapping[str, str] | None = None,
        mode: str | Mapping[str, str] | None = None,
        **options: Unpack[SharedOptions],
    ) -> Outcomes:
        """Ask several sites at once. Each name maps to its `Answer`, or to its own `ChatError`.

        A name may be `provider/model`, and `model` and `mode` may map names to each site's own.
        What is wrong with the request as a whole is raised, and nothing is sent.
        """
        shared = {**options, "mode": mode}
        async with self._scheduler.stream_all(providers, prompt, model, shared) as tasks:
            for task in tasks.values():
                await task.ended.wait()
        return {name: task.result for name, task in tasks.items()}

    async def providers(self) -> list[Provider]:
        """The sites that can be asked, by name. No browser is touched."""
        return await self._scheduler.providers()

    async def sessions(self) -> list[Session]:
        """The stored sessions, those of other processes too. The last one used comes first."""
        return [
            Session(
                each.name,
                each.provider,
                each.conversation.url,
                each.last_turn_id,
                datetime.fromtimestamp(each.used_at, UTC),
            )
            for each in await Sessions(self._scheduler).find()
        ]

    async def models(self, provider: str) -> list[Model]:
        """What the site's own picker offers this account. Nothing is sent."""
        return await self._scheduler.models(provider)

    async def read(self, target: str) -> Conversation:
        """A whole conversation, by its session or its address. Nothing is sent."""
        return await Sessions(self._scheduler).read(target)

    async def history(self, provider: str) -> list[RecentChat]:
        """The chats that the site lists as recent, in its order. Nothing is sent."""
        return await self._scheduler.history(provider)

    async def result(self, turn_id: str, *, wait_s: float | None = None) -> Answer:
        """Wait for a turn's answer; after `wait_s`, return what has come, as `running`.

        Cancelling the wait stops nothing. The latest finished turns are kept in memory. Any
        other, of this process or another, is read back from its conversation.
        """
        return await self._scheduler.result(turn_id, wait_s)

    async def stop(self, turn_id: str) -> None:
        """Stop a turn as `Turn.stop` does, whichever process began it."""
        await self._scheduler.stop(turn_id)
