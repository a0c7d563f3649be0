"""Saving generated images."""

import mimetypes
import tempfile
from pathlib import Path
from typing import Any

from cdpchat.answer import Answer
from cdpchat.cli.output import note
from cdpchat.errors import InvalidRequest


def prepare_folder(folder: Path | None) -> None:
    """Before anything is sent, since an image cannot be fetched again afterwards."""
    if folder is None:
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InvalidRequest(f"--output-dir cannot be written: {error.strerror}.") from None


def save_images(answer: Answer, folder: Path | None) -> dict[str, Any]:
    """Save them if there is a folder, and return the answer's JSON with each one's `path`."""
    result = answer.to_json()
    if answer.images and folder is None:
        note(f"The answer has {len(answer.images)} image(s). --output-dir would have saved them.")
    for number, image in enumerate(answer.images if folder else (), start=1):
        assert folder is not None
        suffix = mimetypes.guess_extension(image.media_type) or f".{image.media_type[6:]}"
        path = folder / f"{answer.provider}-{answer.turn_id}-{number}{suffix}"
        try:
            path.write_bytes(image.data)
        except OSError as error:
            note(f"warning: {path} could not be saved: {error.strerror}.")
        else:
            result["images"][number - 1]["path"] = str(path)
            note(f"Saved {path}")
    return result
