"""`cdpchat config`: where the settings are, and getting and setting them."""

import json
import os
from collections.abc import Iterator
from typing import Any

from attrs import asdict
from cyclopts import App

from cdpchat.cli.flags import Json
from cdpchat.cli.output import note, say, say_json
from cdpchat.errors import InvalidRequest
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home
from cdpchat.setup.setting_keys import kind_of, split_key
from cdpchat.setup.settings_file import Change, set_key, unset_key
from cdpchat_policy import quoted

_VARIABLES = {"cdp_url": "CDPCHAT_CDP_URL", "chrome": "CDPCHAT_CHROME"}

config = App(name="config", help="Show where the settings are, or get and set one.")


@config.default
@config.command(name="path")
def show_path(*, as_json: Json = False) -> int:
    """Show the path of config.toml, which need not exist."""
    file = Home.locate().config_file
    if as_json:
        say_json({"file": str(file), "exists": os.path.lexists(file)})
    else:
        say(str(file))
    return 0


@config.command
def get(key: str | None = None, /, *, as_json: Json = False) -> int:
    """Show the value that is in effect, whether from a variable, the file or the default.

    Parameters
    ----------
    key
        Such as default_provider or policy.secret. Default: all.
    """
    if path := split_key(key) if key else ():
        kind_of(path)
    value: Any = asdict(load_config(Home.locate()))
    for name in path:
        if name not in value:
            raise InvalidRequest(f"{quoted(key)} is not set.")
        value = value[name]
    if as_json:
        say_json({"key": key, "value": value} if key else value)
    elif isinstance(value, dict):
        for line in _lines(".".join(path), value):
            say(line)
    else:
        say(value if isinstance(value, str) else _written(value))
    return 0


@config.command(name="set")
def set_value(key: str, /, *value: str, as_json: Json = False) -> int:
    """Set a key in config.toml. The rest of the file stays as you wrote it.

    Parameters
    ----------
    key
        Such as default_provider or policy.secret.
    value
        As it is, with no quotes of TOML's. For a list, a word for each item, or [] for none.
    """
    change = set_key(Home.locate(), split_key(key), value)
    return _report(key, change, f"{key} = {_written(change.value)}", as_json=as_json)


@config.command
def unset(key: str, /, *, as_json: Json = False) -> int:
    """Take a key out of config.toml, so that its default holds."""
    change = unset_key(Home.locate(), split_key(key))
    told = f"Removed {key}." if change.changed else f"{key} is not in the file."
    return _report(key, change, told, as_json=as_json)


def _report(key: str, change: Change, told: str, *, as_json: bool) -> int:
    remarks = [f"The file still has a mistake. {change.problem}"] if change.problem else []
    if os.environ.get(variable := _VARIABLES.get(key, "")):
        remarks.append(f"{variable} is set, and overrides the file.")
    if as_json:
        done = {"key": key, "value": change.value, "changed": change.changed, "remarks": remarks}
        say_json({"file": str(Home.locate().config_file), **done})
        return 0
    say(told)
    for remark in remarks:
        note(f"warning: {remark}")
    return 0


def _lines(key: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _lines(f"{key}.{name}".lstrip("."), inner)
    else:
        yield f"{key} = {_written(value)}"


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
