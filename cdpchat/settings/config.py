"""`config.toml`, and the environment and arguments that override it."""

import os
from functools import lru_cache
from pathlib import Path

from attrs import Factory, evolve, frozen

from cdpchat.settings.home import Home
from cdpchat.settings.tables import check_version, parse_table, read_text, structure
from cdpchat_policy import Policy

FORMAT_VERSION = 1


@frozen(kw_only=True)
class ServeConfig:
    default_provider: str = ""
    side_provider: str = ""  # For an agent's titles and commit messages.
    models: dict[str, str] = Factory(dict)  # From a name or a glob, to provider or provider/model.
    allowed_origins: tuple[str, ...] = ()


@frozen(kw_only=True)
class GatewayConfig:
    bind: str = "127.0.0.1"
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()


@frozen(kw_only=True)
class Config:
    """The settings of `config.toml`, with the variables and arguments that override them."""

    version: int = FORMAT_VERSION
    default_provider: str = ""  # For `ask` and `chat`.
    cdp_url: str = ""
    chrome: str = ""
    extension: bool = False
    everyday_chrome: bool = False
    everyday_chrome_dir: str = ""
    policy: Policy = Factory(Policy)
    serve: ServeConfig = Factory(ServeConfig)
    gateway: GatewayConfig = Factory(GatewayConfig)


def load_config(home: Home, *, cdp_url: str | None = None, policy: Policy | None = None) -> Config:
    path = home.config_file
    # A dangling link is an error, not an absent file: the user's policy would be lost.
    config = parse_config(read_text(path) if os.path.lexists(path) else "", path)
    return evolve(
        config,
        cdp_url=(cdp_url or os.environ.get("CDPCHAT_CDP_URL") or config.cdp_url).strip(),
        chrome=os.environ.get("CDPCHAT_CHROME") or config.chrome,
        policy=policy or config.policy,
    )


@lru_cache(maxsize=1)  # The file is read at every use, and seldom changes.
def parse_config(text: str, path: Path) -> Config:
    table = parse_table(text, path)
    check_version(table, FORMAT_VERSION, path)
    return structure(table, Config, path)
