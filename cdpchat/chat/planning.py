"""From a request that has passed the policy to its turns: their sessions and their fingerprints."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import astuple

from cdpchat.chat.context import TurnRequest
from cdpchat.chat.options import MAX_NAME_CHARS, Options
from cdpchat.outbound.payload import Payload
from cdpchat.store.records import digest
from cdpchat.store.store import Fingerprint


def plan(
    asked: Sequence[tuple[str, Options]], payload: Payload
) -> Iterator[tuple[TurnRequest, Fingerprint]]:
    """One turn for each provider's name. The options differ only in their model."""
    session = asked[0][1].session or f"chat-{secrets.token_hex(4)}"
    seen = Counter[str]()
    for provider, options in asked:
        repeats = seen[provider]
        seen[provider] += 1
        name = _sibling(session, repeats + 1) if repeats else session
        request = TurnRequest(
            provider, payload, options.choices, name, options.new_chat, options.timeout_s
        )
        yield request, _fingerprint(payload, options, repeats)


def _sibling(session: str, number: int) -> str:
    """The session for a further model of one site, which must not see the first one's answers.

    It is the same each time, so that the comparison can be continued. It ends in a digest, so that
    it is never a name that the user thought of for something else.
    """
    suffix = f"~{number}-{digest(session, str(number))[:8]}"
    return session[: MAX_NAME_CHARS - len(suffix)] + suffix


def _fingerprint(payload: Payload, options: Options, repeats: int) -> Fingerprint:
    manner = repr((options.new_chat, astuple(options.choices), float(options.timeout_s), repeats))
    sessionless = digest(payload.digest, manner)
    exact = digest(sessionless, options.session) if options.session else sessionless
    return Fingerprint(exact, sessionless)
