"""The policy in a chat, where the user decides on redaction message by message.

A service either redacts or blocks for all its life. So the chat's service redacts, and what the
user's own policy would block is held back here until they agree. Should a file change between this
look and the send, what is new in it is redacted, and so still does not leave.
"""

from functools import partial

from attrs import evolve, frozen

from cdpchat.chat.service import Service
from cdpchat.cli.checking import OFFER, can_be_redacted, show_blocking
from cdpchat.cli.flags import Contents
from cdpchat.cli.talk.keyboard import Keyboard
from cdpchat.errors import BlockedByPolicy
from cdpchat.outbound.explaining import Case, explain_block
from cdpchat.outbound.inspection import Inspection
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home

Files = tuple[list[str], list[str]]


@frozen
class Gate:
    """With `--redact`, the user has agreed once and for all."""

    _service: Service
    _contents: Contents

    async def check_files(self, files: Files) -> Inspection:
        """Raise if they could not go with any message."""
        inspection = await self._inspect("", files)
        if blocking := inspection.blocking:
            raise _blocked(blocking)
        return inspection

    async def lets_through(self, text: str, files: Files, keyboard: Keyboard) -> bool:
        """Whether it may go, as it is or redacted. Raises if no redaction would let it."""
        inspection = await self._inspect(text, files)
        if cases := await self._service.offload(partial(self._blocking, inspection)):
            show_blocking(cases)
            if not can_be_redacted(cases):
                raise _blocked(cases)
            return await keyboard.agrees(OFFER)
        return True

    async def _inspect(self, text: str, files: Files) -> Inspection:
        return await self._service.inspect(text, *files, self._contents.exclude or [])

    def _blocking(self, inspection: Inspection) -> list[Case]:
        policy = load_config(Home.locate()).policy
        policy = policy.redacting() if self._contents.redact else policy
        return [
            evolve(case, action="block")
            for case in inspection.cases
            if "block" in (case.action, policy.action(case.finding))
        ]


def _blocked(cases: list[Case]) -> BlockedByPolicy:
    message = explain_block(cases, Home.locate().config_file)
    return BlockedByPolicy(message, findings=[case.finding for case in cases])
