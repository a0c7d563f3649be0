"""Which chat the next message goes to, and what goes with it."""

import shlex
import subprocess
import sys
from typing import Any

from cdpchat import demo
from cdpchat.answer import Answer
from cdpchat.chat.service import Service, TurnTask
from cdpchat.errors import InvalidRequest
from cdpchat.store.records import Conversation, SessionRecord
from cdpchat_drivers.site import Site

_LASTING = ("mode", "temporary", "timeout_s", "exclude")
_FILES = ("context_files", "attachments")


class Course:
    """The options of the next turn, and what has been said in its chat since we joined it.

    Only a turn that may have reached the site moves it on. So after any other, the next message
    still goes where the flags said, with the same files.
    """

    def __init__(self, site: Site, options: dict[str, Any]) -> None:
        self.site = site
        self.options = options
        self.said: list[tuple[str, Answer]] = []
        self.joined_late = False  # The chat has messages from before.
        self._project = {"project": options["project"]} if options.get("project") else {}

    @property
    def files(self) -> tuple[list[str], list[str]]:
        """The context files and the attachments."""
        return self.options.get(_FILES[0], []), self.options.get(_FILES[1], [])

    @files.setter
    def files(self, both: tuple[list[str], list[str]]) -> None:
        self.options |= zip(_FILES, both, strict=True)

    def follow(self, turn: TurnTask) -> None:
        if turn.may_be_sent:
            self.options = self._only("model", *_LASTING) | {"session": turn.session}

    def start_afresh(self) -> None:
        """The session is left as it is, so that its name still leads to the earlier chat."""
        self.options = self._only("model", *_LASTING, *_FILES) | self._project
        self.said, self.joined_late = [], False

    def begin_again(self) -> bool:
        """For a chat that the site does not have: start it anew, if nothing in it can be lost."""
        if self.joined_late or not self.said or any(answer.text for _, answer in self.said):
            return False
        self.options |= {"new_chat": True, **self._project}
        self.said = []
        return True

    def choose_model(self, name: str | None) -> None:
        if name and self.site.models is None:
            raise InvalidRequest(f"{self.site.name} offers no choice of model.")
        self.options["model"] = name

    def summary(self) -> str:
        options, count = self.options, sum(map(len, self.files))
        files = count and f"{count} {'path' if count == 1 else 'paths'} to send"
        temporary = options.get("temporary") and "temporary"
        parts = [self.site.name, options.get("model"), options.get("mode"), temporary, files]
        return " · ".join(map(str, filter(None, parts)))

    async def session(self, service: Service) -> SessionRecord | None:
        """The one to continue, if there is one yet."""
        if (name := self.options.get("session")) and not self.options.get("new_chat"):
            for session in await service.sessions.find(name=name, provider=self.site.name):
                return session
        return None

    async def conversation(self, service: Service) -> Conversation | None:
        return session.conversation if (session := await self.session(service)) else None

    async def way_back(self, service: Service) -> str | None:
        if (conversation := await self.conversation(service)) is None:
            return None
        if self.site.name == demo.NAME or conversation.temporary or not conversation.url:
            return "There is no coming back to that chat: the site keeps no address for it."
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        name = self.options["session"]
        flag = [f"--session={name}"] if name.startswith("-") else ["--session", name]
        return f"To come back: {join(['cdpchat', 'chat', self.site.name, *flag])}"

    def _only(self, *keys: str) -> dict[str, Any]:
        return {key: value for key, value in self.options.items() if key in keys}
