"""The sites and wire formats that come with cdpchat, or with a plug-in.

A site is a folder with a `site.toml`: one here, or the package that an entry point names. If it
exports a `Decoder`, its name is also that of a wire format.
"""

import importlib
import tomllib
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from types import ModuleType
from typing import Any

from cdpchat_drivers.site import WireHooks
from cdpchat_drivers.wire import Decoder

ENTRY_POINTS = "cdpchat.sites"
# Built in only since the first release, so a user may have described one of them already.
LATECOMERS = frozenset({"grok", "qwen"})

_PACKAGE = "cdpchat_drivers"
_GENERAL_FORMATS = {"openai-sse": f"{_PACKAGE}.openai_sse"}


def builtin_site_tables() -> dict[str, dict[str, Any]]:
    """Each site's parsed `site.toml`, by name. The caller may change what it gets."""
    return {folder.name: _table_in(folder) for folder in _site_folders()}


@cache
def plug_ins() -> dict[str, str]:
    """The package of each site that a third party ships. None can take a name of ours."""
    from importlib.metadata import entry_points  # Slow, and built-in sites do without.

    taken = {*_GENERAL_FORMATS, *(folder.name for folder in _site_folders())}
    found = {each.name.lower(): each.value.strip() for each in entry_points(group=ENTRY_POINTS)}
    return {name: package for name, package in sorted(found.items()) if name not in taken}


def plug_in_table(name: str) -> dict[str, Any]:
    """This imports the plug-in, and so may raise anything."""
    return _table_in(resources.files(plug_ins()[name]))


def is_wire_format(format: str) -> bool:
    return format in _builtin_formats() or format in plug_ins()


def wire_formats() -> list[str]:
    return sorted(_builtin_formats() | plug_ins())


def new_decoder(format: str) -> Decoder:
    """A decoder for one turn. Raises `ValueError` for a format not in `wire_formats()`."""
    module = _module_of(format)
    if not builds_on_description(format):
        decoder: Decoder = module.Decoder()
        return decoder
    hooks: dict[str, Any] = _table_in(resources.files(module))["wire"]
    return decoder_for(WireHooks(**hooks))


def decoder_for(wire: WireHooks) -> Decoder:
    """A decoder for one turn, by the site's description of its stream if it has one."""
    if not wire.framing:
        return new_decoder(wire.format)
    from cdpchat_drivers.described.decoder import DescribedDecoder  # Most sites do without.

    if builds_on_description(wire.format):
        decoder: Decoder = _module_of(wire.format).Decoder(wire)
        return decoder
    return DescribedDecoder(wire, new_decoder(wire.format) if wire.format else None)


def builds_on_description(format: str) -> bool:
    """Such a decoder is given the site file's `[wire]`, and adds what that cannot say."""
    return bool(format) and getattr(_module_of(format).Decoder, "builds_on_description", False)


def _module_of(format: str) -> ModuleType:
    if not is_wire_format(format):
        raise ValueError(f"unknown wire format {format!r}; known: {', '.join(wire_formats())}")
    return importlib.import_module(_builtin_formats().get(format) or plug_ins()[format])


def _table_in(folder: Traversable) -> dict[str, Any]:
    return tomllib.loads((folder / "site.toml").read_text(encoding="utf-8-sig"))


def _site_folders() -> list[Traversable]:
    folders = (f for f in resources.files(_PACKAGE).iterdir() if (f / "site.toml").is_file())
    return sorted(folders, key=lambda folder: folder.name)


@cache
def _builtin_formats() -> dict[str, str]:
    sites = (folder.name for folder in _site_folders() if (folder / "__init__.py").is_file())
    return {name: f"{_PACKAGE}.{name}" for name in sites} | _GENERAL_FORMATS
