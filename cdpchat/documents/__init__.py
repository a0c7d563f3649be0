"""The text of PDF and Office files.

Their readers are slow to load and can be led into endless work, so each file is read by a process
of its own, which is `__main__`.
"""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from attrs import Factory, define

MAX_SECONDS = 30
MAX_UNPACKED_BYTES = 256 * 2**20
MAX_CHARS = 16_000_000
TOO_LARGE = 3  # The reader's exit status.

PDF = "application/pdf"
_OFFICE = "application/vnd.openxmlformats-officedocument."
_OFFICE_FOLDERS = {
    "word": f"{_OFFICE}wordprocessingml.document",
    "xl": f"{_OFFICE}spreadsheetml.sheet",
    "ppt": f"{_OFFICE}presentationml.presentation",
}


@define
class Document:
    """What a file says: each section's place and text, and the places that could not be read."""

    sections: list[tuple[str, str]] = Factory(list)
    unread: list[str] = Factory(list)


class PastLimit(Exception):
    """A file is too much to scan. The message names the limit."""


def document_type(data: bytes) -> str | None:
    """The media type of a PDF, docx, xlsx or pptx, by its content: a name proves nothing."""
    if not data.startswith(b"PK\x03\x04"):
        return PDF if b"%PDF-" in data[:1024] and b"%%EOF" in data[-1024:] else None
    try:
        names = zipfile.ZipFile(io.BytesIO(data)).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return None
    if "[Content_Types].xml" not in names:
        return None
    folders = {name.partition("/")[0] for name in names}
    return next((kind for folder, kind in _OFFICE_FOLDERS.items() if folder in folders), None)


def read_document(data: bytes) -> Document:
    """Blocks for up to `MAX_SECONDS`. A damaged or locked file is one that could not be read."""
    # The reader finds what we found, and nothing in the working directory, which may be anyone's.
    path = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]
    path.append(str(Path(__file__).parents[2]))
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=data,
            capture_output=True,
            timeout=MAX_SECONDS,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        raise PastLimit(f"takes over {MAX_SECONDS} s to read") from None
    if done.returncode == TOO_LARGE:
        raise PastLimit(done.stdout.decode())
    done.check_returncode()
    sections, unread = json.loads(done.stdout)
    return Document([(place, text) for place, text in sections], unread)
