"""The flags that several commands share."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from attrs import frozen
from cyclopts import Parameter

from cdpchat.errors import InvalidRequest

if TYPE_CHECKING:  # `--help` does without all that asks.
    from cdpchat.chat.options import SharedOptions, TurnOptions

Json = Annotated[bool, Parameter(name="--json", help="Print one JSON value, for a failure too.")]
SchemaFile = Annotated[
    Path | None, Parameter(help="A file with a JSON Schema. The answer is JSON that fits it.")
]


def _check_encoding(_: object, name: str | None) -> None:
    try:
        b"\xff".decode(name or "utf-8", "replace")
    except (LookupError, ValueError):
        raise ValueError("Name an encoding such as utf-8, shift_jis, cp1251 or cp850.") from None


@Parameter(name="*", json_list=False)
@frozen(kw_only=True)
class Contents:
    """
    Parameters
    ----------
    files
        Files, folders or globs whose text follows the prompt.
    attachments
        Files for the site's own upload.
    exclude
        Leave out the files that match, as in .gitignore. May be repeated.
    redact
        For this run, put placeholders for what would be blocked.
    encoding
        Of the files and piped input that are not Unicode, such as shift_jis, cp1251 or cp850.
    no_stdin
        Do not read standard input.
    """

    files: Annotated[list[str] | None, Parameter(name=["--file", "--context-file", "-f"])] = None
    attachments: Annotated[list[str] | None, Parameter(name=["--attach", "--attachment"])] = None
    exclude: list[str] | None = None
    redact: bool = False
    encoding: Annotated[str | None, Parameter(validator=_check_encoding)] = None
    no_stdin: bool = False


@Parameter(name="*", json_list=False)
@frozen(kw_only=True)
class Manner:
    """
    Parameters
    ----------
    session
        Continue the conversation of this name, or start one by it.
    new_chat
        Start that session afresh.
    mode
        Such as search, research, thinking or high; several are joined by commas. In compare, also
        PROVIDER=MODE, repeated.
    temporary
        Use a chat that the site does not keep.
    timeout_s
        Seconds to allow from the send. Default: 3600.
    output_dir
        Save generated images and files in this folder.
    """

    session: str | None = None
    new_chat: bool = False
    mode: list[str] | None = None
    temporary: bool = False
    timeout_s: Annotated[float | None, Parameter(name=["--timeout-s", "--timeout"])] = None
    output_dir: Path | None = None


@Parameter(name="*")
@frozen(kw_only=True)
class OneSite:
    """
    Parameters
    ----------
    model
        Its name in the site's picker, as `cdpchat models` lists it.
    resume
        Continue your last chat: the provider's, if you name one.
    conversation
        Continue the chat at this address.
    project
        Begin the chat in the project at this address.
    reasoning
        Also show the model's reasoning, on standard error.
    """

    model: Annotated[str | None, Parameter(name=["--model", "-m"])] = None
    resume: Annotated[bool, Parameter(name=["--continue", "-c"])] = False
    conversation: str | None = None
    project: str | None = None
    reasoning: bool = False


def shared_options(contents: Contents, manner: Manner) -> "SharedOptions":
    return {
        "context_files": contents.files or [],
        "attachments": contents.attachments or [],
        "exclude": contents.exclude or [],
        "session": manner.session,
        "new_chat": manner.new_chat,
        "temporary": manner.temporary,
        "timeout_s": manner.timeout_s,
    }


def turn_options(contents: Contents, manner: Manner, one: OneSite) -> "TurnOptions":
    return {
        **shared_options(contents, manner),
        "model": one.model,
        "mode": ",".join(manner.mode) if manner.mode else None,
        "conversation": one.conversation,
        "project": one.project,
    }


def read_schema(path: Path | None) -> dict[str, Any] | None:
    if path is None:
        return None
    from cdpchat.settings.tables import read_text
    from cdpchat_policy import quoted

    if not os.path.isfile(path):  # noqa: PTH113 (JSON given in its place is too long a name)
        raise InvalidRequest(f"--schema takes a file, and there is no file {quoted(path)}.")
    try:
        schema = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InvalidRequest(
            f"{path} is not valid JSON: {error}. It must hold the schema alone, with no comment, "
            "code fence or trailing comma."
        ) from None
    if not isinstance(schema, dict):
        raise InvalidRequest(f'{path} must hold a JSON Schema, such as {{"type": "object"}}.')
    return schema
