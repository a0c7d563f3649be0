"""Debugging addresses. CDP has no authentication or encryption, so only loopback will do."""

import ipaddress
import re
from urllib.parse import urlsplit

import attrs

from cdpchat.cdp.errors import AddressError

_MALFORMED = (
    "a debugging address looks like http://127.0.0.1:9222 or ws://127.0.0.1:9222/devtools/..."
)


@attrs.frozen
class Address:
    url: str
    scheme: str
    authority: str
    path: str
    ips: tuple[str, ...]
    port: int


def check_address(url: str) -> Address:
    """Parse `url` with no I/O; raise AddressError unless it is http:// or ws:// on loopback."""
    # urlsplit would quietly drop some of the characters that this refuses.
    if not re.fullmatch(r"[!-~]+", url):
        raise AddressError(_MALFORMED)
    try:
        parts = urlsplit(url)
        port = 80 if parts.port is None else parts.port
    except ValueError:
        raise AddressError(_MALFORMED) from None
    if parts.scheme not in ("http", "ws") or not parts.hostname or "@" in parts.netloc or not port:
        raise AddressError(_MALFORMED)
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Address(url, parts.scheme, parts.netloc, path, _loopback_ips(parts.hostname), port)


def _loopback_ips(host: str) -> tuple[str, ...]:
    if host == "localhost":  # Never looked up: a resolver could answer anything.
        return ("127.0.0.1", "::1")
    try:
        if ipaddress.ip_address(host).is_loopback:
            return (host,)
    except ValueError:
        pass
    raise AddressError(f"{host} is not a loopback address; use 127.0.0.1, [::1] or localhost")
