"""The built-in sites and wire formats.

A site is a folder here with a `site.toml`. If it is also a package, it exports a `Decoder`, and
its name is that of a wire format.
"""

import importlib
import tomllib
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

from cdpchat_drivers.wire import Decoder

_PACKAGE = "cdpchat_drivers"
_GENERAL_FORMATS = {"openai-sse": "openai_sse"}


def builtin_site_tables() -> dict[str, dict[str, Any]]:
    """Each site's parsed `site.toml`, by name. The caller may change what it gets."""
    return {
        folder.name: tomllib.loads((folder / "site.toml").read_text(encoding="utf-8"))
        for folder in _site_folders()
    }


def wire_formats() -> list[str]:
    return sorted(_decoder_modules())


def new_decoder(format: str) -> Decoder:
    """A decoder for one turn. Raises `ValueError` for a format not in `wire_formats()`."""
    modules = _decoder_modules()
    if format not in modules:
        raise ValueError(f"unknown wire format {format!r}; known: {', '.join(sorted(modules))}")
    decoder: Decoder = importlib.import_module(f"{_PACKAGE}.{modules[format]}").Decoder()
    return decoder


def _site_folders() -> list[Traversable]:
    folders = (f for f in resources.files(_PACKAGE).iterdir() if (f / "site.toml").is_file())
    return sorted(folders, key=lambda folder: folder.name)


@cache
def _decoder_modules() -> dict[str, str]:
    sites = (folder.name for folder in _site_folders() if (folder / "__init__.py").is_file())
    return {name: name for name in sites} | _GENERAL_FORMATS
