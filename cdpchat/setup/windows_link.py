"""A .lnk file, by the shell's own interface. WScript.Shell fails on names outside the code page."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pythoncom
from win32com.shell import shell


def make(command: list[str], description: str) -> bytes:
    with _link() as (link, file), tempfile.TemporaryDirectory() as folder:
        link.SetPath(command[0])
        link.SetArguments(subprocess.list2cmdline(command[1:]))
        link.SetDescription(description)
        draft = Path(folder, "draft.lnk")
        file.Save(str(draft), False)
        return draft.read_bytes()


def runs(path: Path, command: list[str]) -> bool:
    with _link() as (link, file):
        file.Load(str(path))
        same_program = Path(link.GetPath(0)[0]) == Path(command[0])
        return same_program and bool(link.GetArguments() == subprocess.list2cmdline(command[1:]))


@contextmanager
def _link() -> Iterator[tuple[Any, Any]]:
    try:
        link = pythoncom.CoCreateInstance(
            shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
        )
        yield link, link.QueryInterface(pythoncom.IID_IPersistFile)
    except pythoncom.com_error as error:
        raise OSError(f"Windows refused the shortcut: {error}") from error
