"""Telling a command from a message, and completing commands."""

import difflib
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence

from attrs import frozen
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from cdpchat.errors import InvalidRequest
from cdpchat_policy import quoted

COMMANDS = {
    "model": ("[NAME]", "List the models, or choose one"),
    "mode": ("[NAME…]", "List the modes, or choose some"),
    "files": ("[PATH…]", "Add files' text to the next message"),
    "attach": ("PATH…", "Upload files with the next message"),
    "new": ("", "Start a new chat"),
    "reasoning": ("[on|off]", "Show or hide the reasoning"),
    "save": ("[FILE]", "Save the conversation as Markdown"),
    "help": ("", "List the commands and keys"),
    "exit": ("", "Leave"),
}
_ALIASES = {"file": "files", "models": "model", "modes": "mode", "quit": "exit", "?": "help"}
_TAKING_PATHS = ("files", "attach", "save")


@frozen
class Command:
    name: str
    argument: str


def understand(entry: str) -> Command | str:
    """A command is one line that begins with a slash. A path, or a space first, makes a message."""
    line = entry.rstrip()
    if line.startswith(" /"):
        return entry[1:].rstrip("\n")
    if not line.startswith("/") or "\n" in line:
        return entry.rstrip("\n")
    word = line.split()[0]
    first, slash, _ = word[1:].lower().partition("/")
    name = _ALIASES.get(first, first)
    if slash and name not in COMMANDS:
        return entry.rstrip("\n")
    if slash or name not in COMMANDS:
        near = difflib.get_close_matches(name, COMMANDS, n=1)
        raise InvalidRequest(
            f"There is no command {quoted(word)}, and nothing was sent. "
            + (f"Did you mean /{near[0]}? " if near else "/help lists them. ")
            + "To send it as a message, put a space before it."
        )
    argument = line.removeprefix(word).strip()
    if argument and not COMMANDS[name][0]:
        raise InvalidRequest(f"/{name} takes nothing after it. Nothing was done or sent.")
    return Command(name, argument)


def paths_in(argument: str) -> list[str]:
    """Split as a shell would, unless it all names one file."""
    words = [argument]
    if not os.path.lexists(os.path.expanduser(argument)):  # noqa: PTH111
        splitter = shlex.shlex(argument, posix=True)
        splitter.whitespace_split, splitter.commenters = True, ""
        splitter.escape = "" if sys.platform == "win32" else "\\"
        try:
            words = list(splitter)
        except ValueError:
            raise InvalidRequest("A quotation mark is not closed.") from None
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111


class CommandCompleter(Completer):
    """Completes a command's name, and then a path or one of its `choices`."""

    def __init__(self, choices: Callable[[str], Sequence[str]]) -> None:
        self._choices = choices

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        if not document.text.startswith("/") or document.line_count > 1:
            return
        word, space, rest = document.text_before_cursor[1:].partition(" ")
        name = _ALIASES.get(word, word)
        if not space:
            for command, (_, about) in COMMANDS.items():
                if command.startswith(word):
                    yield Completion(f"/{command}", -len(word) - 1, display_meta=about)
        elif name in _TAKING_PATHS:
            yield from _paths(rest, event) or _paths(rest.rpartition(" ")[2], event)
        else:
            begun = rest.replace(",", " ").rpartition(" ")[2] if name == "mode" else rest
            for choice in self._choices(name):
                if choice.casefold().startswith(begun.casefold()):
                    yield Completion(choice, -len(begun))


def _paths(begun: str, event: CompleteEvent) -> list[Completion]:
    found = PathCompleter(expanduser=True).get_completions(Document(begun), event)
    return [
        Completion(each.text + os.sep * each.display_text.endswith("/"), display=each.display)
        for each in found
        if not each.display_text.startswith(".") or each.display_text.rstrip("/") != each.text
    ]
