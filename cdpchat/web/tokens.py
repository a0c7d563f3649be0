"""Bearer tokens: made once, and readable by the user alone."""

import os
import secrets
from pathlib import Path

import filelock
from attrs import field, frozen

from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat_policy.decoding import decode_text

VARIABLE = "CDPCHAT_TOKEN"


@frozen
class Token:
    """The secret that a client of one of our servers has to show.

    With no `path`, it came from the environment.
    """

    value: str = field(repr=False)
    path: Path | None = None

    def matches(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), self.value.encode())


def load_token(home: Home, name: str) -> Token:
    if given := os.environ.get(VARIABLE, "").strip():
        return _checked(Token(given))
    path = home.data_dir / "tokens" / name
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with filelock.FileLock(path.parent / ".lock", timeout=10, mode=0o600):
            path.touch(0o600)
            if not (value := (decode_text(path.read_bytes()) or "").strip()):
                path.write_text(value := f"cdpchat-{secrets.token_hex(24)}", "ascii")
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be used: {error.strerror or error}.") from error
    return _checked(Token(value, path))


def _checked(token: Token) -> Token:
    if not all("!" <= character <= "~" for character in token.value):
        raise InvalidRequest(f"{token.path or VARIABLE} must be ASCII, with no spaces.")
    return token
