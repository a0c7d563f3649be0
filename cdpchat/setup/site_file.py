"""Writing what was learned into sites/NAME.toml."""

import re
from collections.abc import Mapping
from pathlib import Path

import tomlkit
from attrs import asdict, evolve, frozen
from tomlkit.items import Array, Table

from cdpchat import demo
from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.settings.sites import builtin_site, is_web_address, load_site, site_file, site_under
from cdpchat.setup import files
from cdpchat_drivers.site import PageHooks, Selectors, Site, WireHooks
from cdpchat_policy.decoding import decode_text

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_PURPOSES = {
    "composer": "The message box.",
    "send": "The send control. With none, Enter is pressed.",
    "stop": "The stop control.",
    "busy": "Shows while the site is answering.",
    "question": "Each of your messages.",
    "answer": "The body of each answer.",
    "done": "Shows once an answer is whole.",
}


@frozen
class SiteFile:
    """`site` is what we know so far. Unless `amends`, the file starts afresh."""

    path: Path
    site: Site
    amends: bool
    old: bytes | None
    old_url: str
    builtin: Site | None  # What the file is laid over.

    def keys_of(self, wire: WireHooks | None) -> dict[str, object]:
        """The `[wire]` table that makes it so, when it is laid over the site as that is shipped."""
        builtin = self.builtin
        shipped = asdict(builtin.wire if builtin and builtin.wire else WireHooks())
        return {k: v for k, v in asdict(wire).items() if v != shipped[k]} if wire else {}

    def write(self, changed: Mapping[str, Selectors], wire: Mapping[str, object]) -> Path | None:
        """Returns the backup of the file that it replaced, if there was one."""
        builtin = self.builtin
        if self.amends and self.old:
            document = tomlkit.parse((decode_text(self.old) or "").replace("\r\n", "\n"))
        else:
            document = tomlkit.parse("# Written by `cdpchat sites learn`. You may edit it.\n")
            if builtin:
                document.add(
                    tomlkit.comment("Delete it once a release has caught up with the site.")
                )
        if document.get("url", builtin and builtin.url) != self.site.url:
            document["url"] = self.site.url
        for key in filter(changed.__contains__, _PURPOSES):
            page = document.setdefault("page", tomlkit.table())
            if key not in page and isinstance(page, Table):
                page.add(tomlkit.comment(_PURPOSES[key]))
            page[key] = _selectors(changed[key])
        if wire:
            document["wire"] = wire
        try:
            backup = files.back_up(self.path, self.old) if self.old else None
            if files.replace(self.path, self.old, tomlkit.dumps(document).encode()):
                return backup
        except OSError as error:
            raise InvalidRequest(f"{self.path} cannot be written: {error.strerror}.") from error
        raise InvalidRequest(f"{self.path} changed meanwhile, and was left alone. Try again.")


def plan(home: Home, name: str, url: str | None, composer: str | None) -> SiteFile:
    name = name.lower()
    if not _NAME.fullmatch(name) or name == demo.NAME:
        raise InvalidRequest("The name must be 1 to 40 letters, digits, - or _, and not demo.")
    if url is not None and not is_web_address(url):
        raise InvalidRequest("Give the whole address, as in https://chat.example.org/.")
    path, site, amends = site_file(home, name), builtin_site(name), False
    builtin = site
    files.check_writable(path)
    if path.exists():
        try:
            loaded = load_site(home, name)
            if site or url in (None, loaded.url):
                site, amends, builtin = loaded, True, site_under(name, path)
        except InvalidRequest:
            if not (url or site):
                raise
    if site is None and url is None:
        raise InvalidRequest(f"{name} is new. Give the address of its chat page too.")
    site = site or Site(name=name, url="", page=PageHooks(composer=(), answer=()))
    page = evolve(site.page, composer=(composer,)) if composer else site.page
    known = evolve(site, url=url or site.url, page=page)
    return SiteFile(path, known, amends, files.read(path), site.url, builtin)


def _selectors(selectors: Selectors) -> Array:
    array = tomlkit.array()
    array.extend(tomlkit.string(css, literal="'" not in css) for css in selectors)
    return array
