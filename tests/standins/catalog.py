"""Finds the stand-ins by their folders. Each is imported only when a test asks for it."""

from importlib import import_module
from pathlib import Path

NAMES = sorted(path.parent.name for path in Path(__file__).parent.glob("*/site.py"))


def standin_class(name):
    members = vars(import_module(f"{__package__}.{name}.site")).values()
    (found,) = (
        member
        for member in members
        if isinstance(member, type) and vars(member).get("name") == name
    )
    return found
