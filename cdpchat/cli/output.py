"""Printing results and failures. A site's text can never act as a terminal command."""

import json
import sys

from cyclopts import CycloptsError, UnknownOptionError, UnusedCliTokensError

from cdpchat.answer import Answer, list_sources
from cdpchat.cli.escapes import harmless
from cdpchat.errors import BlockedByPolicy, ChatError, InvalidRequest
from cdpchat.outbound.payload import Payload
from cdpchat_drivers.events import Notice
from cdpchat_policy import masked

FAILED, BAD_USAGE, BLOCKED = 1, 2, 3
LARGE_SEND_BYTES = 100_000

_SENT = {
    "no": "Nothing was sent.",
    "yes": "The prompt was sent.",
    "unknown": "It is not known whether the prompt was sent.",
}


def say(text: str, end: str = "\n") -> None:
    print(harmless(text), end=end, flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)


def note(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def ask_user(question: str) -> str | None:
    """None if there is nobody to ask."""
    if not (sys.stdin and sys.stdin.isatty()):
        return None
    print(question, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline(100)
    return line.strip().lower() if line else None


def report_answer(answer: Answer) -> None:
    say_markdown(answer.text)
    report_ending(answer)


def report_ending(answer: Answer) -> None:
    """All that follows the text."""
    if answer.sources:
        say(f"\n{list_sources(answer.sources)}")
    if answer.state != "complete":
        note(f"The answer is not whole: {answer.state}.")
    report_warnings(answer.warnings)


def report_footer(answer: Answer) -> None:
    """One dim line for a person at a terminal: the model, the time, and the ways back."""
    if sys.stdout.isatty() and sys.stderr.isatty():
        from cdpchat.cli.markdown import print_dim  # Slow to import, and pipes do without.

        who, took = answer.model or answer.provider, f"{answer.duration_ms / 1000:.1f} s"
        parts = [who, took, f"session {answer.session}", answer.conversation_url]
        print_dim(harmless(" · ".join(filter(None, parts))))


def report_reasoning(answer: Answer) -> None:
    """On standard error, so that a pipe still gets the answer alone."""
    if answer.reasoning and sys.stderr.isatty():
        from cdpchat.cli.markdown import print_dim_markdown

        print_dim_markdown(harmless(answer.reasoning))
    elif answer.reasoning:
        note(f"{answer.reasoning}\n")


def note_size(payload: Payload) -> None:
    """Say what a large send holds, while Ctrl-C can still keep it back."""
    if (size := payload.size) >= LARGE_SEND_BYTES:
        count = len(payload.files) + len(payload.attachments)
        files = f", with {count:,} file{'s' * (count > 1)}" if count else ""
        amount = f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
        note(f"Sending {amount}{files}.")


def report_warnings(warnings: list[Notice]) -> None:
    for warning in warnings:
        note(f"warning: {warning.message} [{warning.code}]")


def as_failure(error: Exception, *, takes_prompt: bool) -> ChatError | None:
    """None for what is a bug."""
    if isinstance(error, UnusedCliTokensError):  # They may be the words of a prompt.
        return InvalidRequest(
            "Too many arguments. Quote a prompt of several words; see --help."
            if takes_prompt
            else "The command does not take those arguments. See --help."
        )
    if (
        isinstance(error, UnknownOptionError)
        and len((error.token.keyword or error.token.value).split()) > 1
    ):
        return InvalidRequest("Put -- before a prompt that starts with a dash; see --help.")
    if isinstance(error, CycloptsError):
        error.verbose = False
        return InvalidRequest(f"{masked(str(error).strip())} See --help.")
    return error if isinstance(error, ChatError) else None


def report_error(
    error: ChatError, *, as_json: bool, partial: bool = True, about_a_send: bool = True
) -> int:
    if as_json:
        say_json(error.to_json())
    else:
        if partial and error.partial_text:
            say_markdown(error.partial_text)
        sent = f" {_SENT[error.sent]}" if about_a_send or error.sent != "no" else ""
        note(f"error: {error.message}{sent} [{error.code}]")
        if error.conversation_url:
            note(f"Conversation: {error.conversation_url}")
    if isinstance(error, BlockedByPolicy):
        return BLOCKED
    return BAD_USAGE if isinstance(error, InvalidRequest) else FAILED


def say_markdown(text: str) -> None:
    if sys.stdout.isatty():
        from cdpchat.cli.markdown import print_markdown  # Slow to import, and pipes do without.

        print_markdown(harmless(text))
    else:
        say(text)


def exit_status(answer: Answer) -> int:
    return 0 if answer.state == "complete" else FAILED
