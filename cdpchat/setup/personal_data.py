"""Setup's one question on the policy: whether personal data is redacted, or blocks a prompt."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cdpchat.errors import InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.setup import files, toml_text
from cdpchat.setup.outcome import Outcome
from cdpchat.setup.record import Record

NAME = "policy"
QUESTION = (
    "Personal data, such as an e-mail address, blocks a prompt. Send a placeholder for it instead, "
    "and put it back in the answer?"
)


def ask_once(home: Home, decide: Callable[[str], bool | None]) -> Iterator[Outcome]:
    """Either answer is written to `config.toml`, so that the question does not come again."""
    path = home.config_file
    try:
        if _setting(path) is not None or (redacts := decide(QUESTION)) is None:
            return
        record = Record.load(home)
        record.pii = "redact" if redacts else "block"
        _set(path, record.pii)
        record.save(home)
        yield Outcome(NAME, path, "added", notes=(f'pii = "{record.pii}"',))
    except InvalidRequest as error:
        yield Outcome(NAME, path, "failed", notes=(error.message,))


def take_back(home: Home, answer: str, *, dry_run: bool) -> Outcome:
    """Remove the setting, unless the user has changed it since."""
    path = home.config_file
    try:
        if _setting(path) != answer:
            return Outcome(NAME, path, "unchanged")
        if not dry_run:
            _set(path, None)
    except InvalidRequest as error:
        return Outcome(NAME, path, "failed", notes=(error.message,))
    return Outcome(NAME, path, "removed")


def _setting(path: Path) -> object:
    with _explaining(path):
        data = files.read(path) or b""
        return toml_text.parse(files.Encoding.of(data).decode(data)).get("policy", {}).get("pii")


def _set(path: Path, action: str | None) -> None:
    with _explaining(path):
        files.check_writable(path)
        old = files.read(path)
        encoding = files.Encoding.of(old or b"")
        text = encoding.decode(old or b"")
        others = toml_text.parse(text).get("policy", {}).keys() - {"pii"}
        if action is None:
            text = toml_text.remove(text, ("policy", "pii") if others else ("policy",))
        elif "policy" in toml_text.parse(text):
            text = toml_text.put(text, ("policy", "pii"), action)
        else:
            text = toml_text.put(text, ("policy",), {"pii": action})
        if not (text or path.is_symlink()):
            path.unlink()
        elif not files.replace(path, old, encoding.encode(text)):
            raise InvalidRequest(f"{path} changed meanwhile, and was left alone. Try again.")


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be used: {error.strerror}.") from None
    except (ValueError, AttributeError, RecursionError):
        raise InvalidRequest(f"{path} could not be edited. Set policy.pii in it by hand.") from None
