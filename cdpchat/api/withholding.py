"""Notes in place of what cannot be sent, and the user cannot take out of an agent's history."""

from collections import defaultdict
from typing import Any

from attrs import evolve

from cdpchat.api import prompting
from cdpchat.api.question import Message
from cdpchat.chat.service import Service
from cdpchat.outbound.explaining import LISTED_KINDS, Case
from cdpchat.outbound.parts import MAX_ATTACHMENTS

LISTED_LINES = 20
_TOO_MANY = "A file was left out here, since one message cannot hold so many. Ask for it again."


def without_surplus_files(messages: list[Message]) -> list[Message]:
    """Tools' results keep their latest files, as many as fit beside the user's own."""
    surplus = sum(len(message.files) for message in messages) - MAX_ATTACHMENTS
    surplus += 1  # The history may have to go as a file too.
    kept = []
    for message in messages:
        if surplus > 0 and message.role == "tool" and message.files:
            texts, files = [*message.texts, _TOO_MANY], message.files[surplus:]
            kept.append(evolve(message, texts=texts, files=files))
            surplus -= len(message.files)
        else:
            kept.append(message)
    return kept


async def withhold(service: Service, message: Message) -> Message:
    """The message itself if it may be sent, and otherwise one that says what it held."""
    text = prompting.body(message).replace("\0", "")
    files: Any = message.files  # They are in memory, as only this front end's are.
    inspection = await service.inspect(f"{text}\n.", (), files)
    if not inspection.blocking:
        return message
    what = "result" if message.role == "tool" else "message"
    note = (
        f"This {what} was withheld by the privacy policy on the user's computer. The rules that "
        f"matched: {_summary(inspection.blocking)}. Do not try to get those values in another way. "
        "Go on without them, for example by reading other lines only, and tell the user."
    )
    return evolve(message, texts=[note], files=[], calls=[])


def _summary(cases: list[Case]) -> str:
    lines = defaultdict[str, list[int]](list)
    for case in cases:
        found = case.finding
        lines[found.rule] += [found.line] * (not found.file and found.line not in lines[found.rule])
    return "; ".join(
        f"{rule} in line {_listed(numbers)}" if numbers else f"{rule} in a file"
        for rule, numbers in list(lines.items())[:LISTED_KINDS]
    )


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:LISTED_LINES])) + " and more" * (len(numbers) > LISTED_LINES)
