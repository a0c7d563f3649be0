"""From a request that has passed the policy to its turns: their sessions and their fingerprints."""

from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import astuple

from cdpchat.chat.context import TurnRequest
from cdpchat.chat.destination import name_session
from cdpchat.chat.options import MAX_NAME_CHARS, Options
from cdpchat.outbound.payload import Payload
from cdpchat.store.records import digest
from cdpchat.store.store import Fingerprint


def plan(
    asked: Sequence[tuple[str, Options]], payload: Payload, *, by_client: bool
) -> Iterator[tuple[TurnRequest, Fingerprint]]:
    """One turn for each provider's name. The options differ only in their model and modes."""
    session = name_session(asked[0][1], by_client=by_client)
    seen = Counter[str]()
    for provider, options in asked:
        repeats = seen[provider]
        seen[provider] += 1
        name = _sibling(session, repeats + 1) if repeats else session
        request = TurnRequest(
            provider,
            payload,
            options.choices,
            name,
            options.new_chat,
            options.timeout_s,
            options.destination,
            options.schema,
            names_session=options.session is not None,
            by_client=by_client,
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
    manner += "".join(filter(None, astuple(options.destination)))
    sessionless = digest(payload.digest, manner)
    exact = digest(sessionless, options.session) if options.session else sessionless
    return Fingerprint(exact, sessionless)
