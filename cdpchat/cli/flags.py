"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

from attrs import frozen
from cyclopts import Parameter

from cdpchat.chat.options import SharedOptions

Json = Annotated[bool, Parameter(name="--json", help="Print one JSON value, for a failure too.")]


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
        A file, folder or glob whose text follows the prompt. May be repeated.
    attachments
        A file for the site's own upload. May be repeated.
    redact
        For this run, put placeholders for what would be blocked.
    encoding
        Of the files and piped input that are not Unicode, such as shift_jis, cp1251 or cp850.
    no_stdin
        Do not read standard input.
    """

    files: Annotated[list[str] | None, Parameter(name=["--file", "--context-file", "-f"])] = None
    attachments: Annotated[list[str] | None, Parameter(name=["--attach", "--attachment"])] = None
    redact: bool = False
    encoding: Annotated[str | None, Parameter(validator=_check_encoding)] = None
    no_stdin: bool = False


@Parameter(name="*")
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
        Such as search, research, thinking or high; several are joined by commas.
    temporary
        Use a chat that the site does not keep.
    timeout_s
        Seconds to allow from the send. Default: 3600.
    output_dir
        Save generated images and files in this folder.
    """

    session: str | None = None
    new_chat: bool = False
    mode: str | None = None
    temporary: bool = False
    timeout_s: Annotated[float | None, Parameter(name=["--timeout-s", "--timeout"])] = None
    output_dir: Path | None = None


def shared_options(contents: Contents, manner: Manner) -> SharedOptions:
    return SharedOptions(
        context_files=contents.files or [],
        attachments=contents.attachments or [],
        session=manner.session,
        new_chat=manner.new_chat,
        mode=manner.mode,
        temporary=manner.temporary,
        timeout_s=manner.timeout_s,
    )
