"""The known sites: the built-in ones, with the user's site files laid over them."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cdpchat import demo
from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.settings.names import match_provider
from cdpchat.settings.tables import check_version, parse_table, read_text, structure
from cdpchat_drivers.catalog import builtin_site_tables, wire_formats
from cdpchat_drivers.site import FORMAT_VERSION, Site


def site_names(home: Home) -> list[str]:
    return sorted({*_builtin(), *_site_files(home)})


def load_site(home: Home, spelling: str) -> Site:
    """Read one site. A broken file spoils only the site that it describes."""
    paths = _site_files(home)
    name = match_provider(spelling, {*_builtin(), *paths})
    path = paths.get(name)
    return _parse(name, read_text(path) if path else "", path or f"built-in site {name}")


def builtin_site(name: str) -> Site | None:
    table = _builtin().get(name)
    return structure({**table, "name": name}, Site, name) if table else None


def site_file(home: Home, name: str) -> Path:
    """It need not exist."""
    return _site_files(home).get(name, home.sites_dir / f"{name}.toml")


def describe_sites(home: Home) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    paths = _site_files(home)
    for name in site_names(home):
        row = {"name": name, "url": None, "file": str(paths[name]) if name in paths else None}
        try:
            site = load_site(home, name)
            url = None if name == demo.NAME else site.url
            rows.append({**row, "url": url, "modes": list(site.modes)})
        except InvalidRequest as error:
            rows.append({**row, "problem": error.message})
    return rows


@lru_cache(maxsize=32)  # A file is read for every turn, and seldom changes.
def _parse(name: str, text: str, origin: Path | str) -> Site:
    override = parse_table(text, origin)
    check_version(override, FORMAT_VERSION, origin)
    if "name" in override:
        raise InvalidRequest(f"{origin}: name is not a known key; the file's name is used.")
    site = structure({**_overlay(_builtin().get(name, {}), override), "name": name}, Site, origin)
    if problem := _problem(site):
        raise InvalidRequest(f"{origin}: {problem}.")
    return site


@cache
def _builtin() -> dict[str, dict[str, Any]]:
    return {**builtin_site_tables(), demo.NAME: demo.site_table()}


def _site_files(home: Home) -> dict[str, Path]:
    return {
        path.stem.lower(): path
        for path in sorted(home.sites_dir.glob("*"))
        if path.suffix.lower() == ".toml" and not path.name.startswith(".")
    }


def _overlay(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in top.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _overlay(base[key], value) if both_tables else value
    return merged


def _problem(site: Site) -> str | None:
    if not is_web_address(site.url):
        return 'url must be a whole address, as in "https://chat.example.org/"'
    for key in ("composer", "answer"):
        if not getattr(site.page, key):
            return f"page.{key} needs at least one selector"
    if site.wire and site.wire.format not in wire_formats():
        return f"wire.format must be one of {', '.join(map(repr, wire_formats()))}"
    if site.wire and not site.wire.send:
        return "wire.send needs at least one path"
    if bool(site.walls.account_path) != bool(site.walls.account_key):
        return "walls.account_path and walls.account_key go together"
    return None


def is_web_address(url: str, schemes: tuple[str, ...] = ("http", "https")) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
