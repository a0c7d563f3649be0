"""The known sites: built in or plugged in, with the user's site files laid over them."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cdpchat import demo
from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.settings.names import match_provider
from cdpchat.settings.tables import check_version, parse_table, read_text, structure
from cdpchat_drivers.catalog import (
    LATECOMERS,
    builtin_site_tables,
    is_wire_format,
    plug_in_table,
    plug_ins,
    wire_formats,
)
from cdpchat_drivers.site import FORMAT_VERSION, Site, WireHooks


def site_names(home: Home) -> list[str]:
    return sorted({*shipped_names(), *_site_files(home)})


def shipped_names() -> list[str]:
    return [*_builtin(), *plug_ins()]


def load_site(home: Home, spelling: str) -> Site:
    """Read one site. A broken file spoils only the site that it describes."""
    paths = _site_files(home)
    name = spelling if spelling in _builtin() else match_provider(spelling, site_names(home))
    path = paths.get(name)
    return _parse(name, read_text(path) if path else "", path or f"the site.toml of {name}")


def builtin_site(name: str) -> Site | None:
    """The site as cdpchat or a plug-in ships it."""
    table = _shipped(name)
    return structure({**table, "name": name}, Site, name) if table else None


def site_under(name: str, path: Path) -> Site | None:
    """The shipped site that a valid file of the user's is laid over."""
    return None if _stands_alone(name, parse_table(read_text(path), path)) else builtin_site(name)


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
    shipped = {} if _stands_alone(name, override) else _shipped(name)
    site = structure({**_overlay(shipped, override), "name": name}, Site, origin)
    if problem := _problem(site):
        raise InvalidRequest(f"{origin}: {problem}.")
    return site


@cache
def _builtin() -> dict[str, dict[str, Any]]:
    return {**builtin_site_tables(), demo.NAME: demo.site_table()}


def _shipped(name: str) -> dict[str, Any]:
    if name in _builtin() or name not in plug_ins():
        return _builtin().get(name, {})
    try:
        table = plug_in_table(name)
    except Exception as error:
        raise InvalidRequest(
            f"The plug-in {plug_ins()[name]}, for {name}, cannot be loaded: "
            f"{type(error).__name__}: {error}. Upgrade or uninstall it."
        ) from None
    check_version(table, FORMAT_VERSION, f"the site.toml of {name}")
    return table


def _stands_alone(name: str, table: dict[str, Any]) -> bool:
    """A whole description that is older than ours goes on meaning what it did."""
    page = table.get("page")
    is_whole = "url" in table and isinstance(page, dict) and {"composer", "answer"} <= page.keys()
    return name in LATECOMERS and is_whole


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
    if site.wire and (problem := _problem_with_wire(site.wire)):
        return f"wire.{problem}"
    if not all(map(is_web_address, site.walls.sign_in_at)):
        return 'walls.sign_in_at takes whole addresses, as in "https://login.example.org"'
    if bool(site.walls.account_path) != bool(site.walls.account_key):
        return "walls.account_path and walls.account_key go together"
    return None


def _problem_with_wire(wire: WireHooks) -> str | None:
    paths = wire.paths()
    if paths and not wire.framing:
        return f'{next(iter(paths))} needs wire.framing: "sse", "json-lines" or "websocket"'
    if (wire.format or not wire.framing) and not is_wire_format(wire.format):
        formats = ", ".join(map(repr, wire_formats()))
        return f"format must be one of {formats}. Or describe the stream, with wire.framing"
    if not (wire.send or wire.uses_sockets or (wire.framing and wire.resume + wire.standing)):
        return "send needs at least one path"
    if not wire.framing:
        return None
    if not (wire.text or wire.whole_text):
        return "framing needs wire.text or wire.whole_text"
    from cdpchat_drivers.described.paths import problem_with  # Most sites do without.

    return next((f"{key} {p}" for key, path in paths.items() if (p := problem_with(path))), None)


def is_web_address(url: str, schemes: tuple[str, ...] = ("http", "https")) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
