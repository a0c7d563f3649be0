"""The built-in stand-in site: it needs no account, and echoes the prompt."""

import tomllib
from importlib.resources import files
from typing import Any

NAME = "demo"


def site_table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("site.toml").read_text("utf-8"))
