"""What can be told from addresses alone. No I/O."""

import re
from fnmatch import fnmatchcase
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from cdpchat.errors import InvalidRequest
from cdpchat.settings.sites import is_web_address
from cdpchat_drivers.site import Site

ID_CHARS = 12

Kind = Literal["conversation", "project"]

_ID = re.compile(rf"(?=[\w.]*[0-9A-Z])[\w.]{{{ID_CHARS},}}")  # A word of a name is none.
_ID_IN_QUERY = re.compile(r"(?!(q|query|prompt|message|text)=)[\w-]+=[\w.:-]{1,100}", re.IGNORECASE)
_CLIMBS = re.compile(r"\\|/(\.|%2e){1,2}(/|$)", re.IGNORECASE)  # A browser resolves these.


def names_one_chat(url: str, front_page: str) -> bool:
    """Whether an address has an id. Some apps show every conversation at the same one."""
    words = set(re.findall(r"[\w-]+", url)) - set(re.findall(r"[\w-]+", front_page))
    return any(len(word) >= ID_CHARS or re.search("[0-9]", word) for word in words)


def same_place(a: str, b: str) -> bool:
    """Whether two addresses lead to one conversation.

    Sites add and drop query keys as they please, and put an account's prefix before an id.
    """
    one, other = urlsplit(a), urlsplit(b)
    if (one.hostname or "").removeprefix("www.") != (other.hostname or "").removeprefix("www."):
        return False
    paths = one.path.rstrip("/"), other.path.rstrip("/")
    ends = [path.rpartition("/")[2] for path in paths]
    if paths[0] != paths[1] and not (ends[0] == ends[1] and len(ends[0]) >= ID_CHARS):
        return False
    queries = dict(parse_qsl(one.query)), dict(parse_qsl(other.query))
    if any(queries[0][key] != queries[1][key] for key in queries[0].keys() & queries[1].keys()):
        return False
    # With no path to speak of, the rest of the address is all that there is.
    bare = not paths[0] and (one.query, one.fragment) != (other.query, other.fragment)
    return not bare and (one.fragment == other.fragment or not (one.fragment and other.fragment))


def chat_name_in(site: Site, url: str) -> str:
    """The word of an address that names a chat. It is empty for the front page."""

    def last_of(place: str) -> str:
        return unquote(place.rstrip("/").rpartition("/")[2])

    parts = urlsplit(url)
    if (last := last_of(parts.path)) and last != last_of(urlsplit(site.url).path):
        return last
    # The sites whose history we know all have it in the path.
    in_path = site.wire and site.wire.history
    return "" if in_path else last_of(parts.fragment or parts.query.rpartition("=")[2])


def host_of(url: str) -> str:
    return urlsplit(url).netloc.lower().removeprefix("www.")


def is_on(site: Site, url: str) -> bool:
    return is_web_address(url) and host_of(url) == host_of(site.url)


def same_project(site: Site, asked: str, shown: str) -> bool:
    """Whether a page is still at a project. A site may add its name to the address, or a prefix."""
    if not _fits(shown, site.addresses.project) or host_of(asked) != host_of(shown):
        return False
    ids = [set(_ID.findall(urlsplit(url).path)) for url in (asked, shown)]
    return bool(ids[0] & ids[1]) or urlsplit(asked).path == urlsplit(shown).path.rstrip("/")


def address_to_load(site: Site, kind: Kind, url: str) -> str:
    """A caller's address with only what names the chat or the project.

    Sites send a prompt that is in the query, and sign out or share at other paths.
    """
    if not is_on(site, url):
        raise InvalidRequest(f"That address is not on {host_of(site.url)}, where {site.name} is.")
    home, parts = urlsplit(site.url), urlsplit(url)
    paths, others = site.addresses.conversation, site.addresses.project
    if kind == "project":
        paths, others = others, paths
        if not paths:
            raise InvalidRequest(
                f"{site.name} has no projects that we know. Ask without project, or set "
                f"addresses.project in sites/{site.name}.toml."
            )
    bare = home._replace(path=parts.path, query="", fragment="")
    if not paths and not chat_name_in(site, bare.geturl()):  # Its id may be further on.
        ids = [pair for pair in parts.query.split("&") if _ID_IN_QUERY.fullmatch(pair)]
        bare = bare._replace(query="&".join(ids), fragment=parts.fragment)
    loaded = bare.geturl()
    fits = _fits(loaded, paths) if paths else chat_name_in(site, loaded)
    if not fits or _fits(loaded, site.provisional_paths) or _CLIMBS.search(parts.path):
        other = "project" if kind == "conversation" else "conversation"
        advice = (
            f"It is a {other}'s." if _fits(loaded, others) else "Open one, and copy its address."
        )
        raise InvalidRequest(f"That is not the address of a {kind} on {site.name}. {advice}")
    return loaded


def _fits(url: str, globs: tuple[str, ...]) -> bool:
    """Unlike in a request's path, a star here stands for no slash."""
    steps = urlsplit(url).path.rstrip("/").split("/")
    return any(
        len(steps) == len(wanted) and all(map(fnmatchcase, steps, wanted))
        for wanted in (glob.rstrip("/").split("/") for glob in globs)
    )
