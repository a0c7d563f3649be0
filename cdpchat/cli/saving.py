"""Saving the images and files that a chat generated."""

import itertools
import mimetypes
import tempfile
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from cdpchat.answer import Answer
from cdpchat.cli.output import note
from cdpchat.errors import InvalidRequest

MAX_STEM_BYTES = 150
MAX_SUFFIX_CHARS = 20
PROBE_BYTES = 4096


def prepare_folder(folder: Path | None) -> None:
    """Before anything is sent, since an image may not be there to fetch afterwards."""
    if folder is None:
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(PROBE_BYTES))  # A full disk still has room for an empty file.
    except OSError as error:
        raise InvalidRequest(f"--output-dir cannot be written: {error.strerror}.") from None


def save_outputs(answer: Answer, folder: Path | None) -> dict[str, Any]:
    """Save them if there is a folder, and return the answer's JSON with each one's `path`."""
    result = answer.to_json()
    for kind, made in (("image", answer.images), ("file", answer.files)):
        if made and folder is None:
            note(f"The answer has {len(made)} {kind}(s). --output-dir would have saved them.")
    if folder is None:
        return result
    for number, image in enumerate(answer.images, start=1):
        suffix = mimetypes.guess_extension(image.media_type) or f".{image.media_type[6:]}"
        name = f"{answer.provider}-{answer.turn_id}-{number}{suffix}"
        _save(folder, name, image.data, result["images"][number - 1])
    for file, described in zip(answer.files, result["files"], strict=True):
        _save(folder, file.name, file.data, described)
    return result


def has_unsaved(result: dict[str, Any], folder: Path | None) -> bool:
    """Whether `save_outputs`, which gave this result, failed to save something in the folder."""
    return folder is not None and not all("path" in e for e in result["images"] + result["files"])


def _save(folder: Path, name: str, data: bytes, described: dict[str, Any]) -> None:
    """Under a name that is free, or that has these very bytes already."""
    wanted = _safe_name(name)
    for number in itertools.count(1):
        path = folder / (wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}"))
        try:
            with suppress(FileExistsError):
                _create(path, data)
            if not path.is_symlink() and _holds(path, data):
                break
        except OSError as error:
            note(f"error: {path} could not be saved: {error.strerror}.")
            return
    described["path"] = str(path)
    note(f"Saved {path}")


def _create(path: Path, data: bytes) -> None:
    file = path.open("xb")
    try:
        with file:
            file.write(data)
    except OSError:
        path.unlink()  # A part would pass for the whole.
        raise


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _safe_name(name: str) -> Path:
    """It is valid on any system, and not hidden: a dot file may be one that some program obeys."""
    from pathvalidate import sanitize_filename  # Only few answers have files.

    last = "".join(filter(str.isprintable, PureWindowsPath(name).name)).lstrip(". ")
    suffix = PurePosixPath(last).suffix
    stem = sanitize_filename(last.removesuffix(suffix), "_", max_len=MAX_STEM_BYTES) or "file"
    return Path(sanitize_filename(stem + suffix[:MAX_SUFFIX_CHARS], "_"))
