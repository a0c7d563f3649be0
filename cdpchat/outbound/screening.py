"""The policy for a conversation that is on its way to another model."""

from attrs import evolve

from cdpchat.conversation import Conversation
from cdpchat.errors import BlockedByPolicy
from cdpchat.outbound.explaining import Case, list_cases
from cdpchat.outbound.files import FileAccess
from cdpchat.outbound.inspection import Inspection
from cdpchat_drivers.events import warning
from cdpchat_policy.redaction import Vault


def screen_conversation(conversation: Conversation, access: FileAccess) -> Conversation:
    """It with placeholders for what the policy redacts. Raises if the policy blocks any of it."""
    vault, cases = Vault(), list[Case]()

    def clean(text: str, place: str) -> str:
        inspection = Inspection(text, (), (), access, vault)
        cases.extend(evolve(c, finding=evolve(c.finding, file=place)) for c in inspection.cases)
        return inspection.payload.prompt if inspection.cases else text

    messages = []
    for number, message in enumerate(conversation.messages, 1):
        place = f"message {number}"
        sources = [
            evolve(source, title=clean(source.title, place), url=clean(source.url, place))
            for source in message.sources
        ]
        messages.append(evolve(message, text=clean(message.text, place), sources=sources))
    title = clean(conversation.title, "the title")
    if blocking := [case for case in cases if case.action == "block"]:
        settings = "; ".join(dict.fromkeys(case.finding.setting for case in blocking))
        raise BlockedByPolicy(
            f"The policy does not let this conversation go to a model: {list_cases(blocking)}. "
            "The user can read it with `cdpchat show`, or may set, in "
            f"{access.config_file or 'config.toml'}: {settings}.",
            findings=[case.finding for case in blocking],
        )
    redacted = sum(case.action == "redact" for case in cases)
    told = [warning("REDACTED", f"Values replaced by placeholders: {redacted}.")] * bool(redacted)
    return evolve(
        conversation, title=title, messages=messages, warnings=[*conversation.warnings, *told]
    )
