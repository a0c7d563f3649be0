"""From the paths that a caller names to their contents."""

import mimetypes
import os
from pathlib import Path

from attrs import Factory, define, evolve, field, frozen

from cdpchat.documents import Document, PastLimit, document_type, read_document
from cdpchat.errors import InvalidRequest
from cdpchat.outbound.files import MAX_TEXT_CHARS, FileAccess, Paths, Refusal, TooLarge
from cdpchat.outbound.folders import split_glob, walk
from cdpchat_policy import quoted
from cdpchat_policy.decoding import decode, media_type
from cdpchat_policy.denylist import denying_rule

MAX_FILES = 2000
MAX_ATTACHMENTS = 20
MAX_ATTACHED_BYTES = 100 * 2**20


@frozen
class Attachment:
    """A file for the site's own upload."""

    name: str
    media_type: str
    data: bytes = field(repr=False)


@frozen
class Part:
    """A file of a request. It has `text` if it is a text file, and `upload` if it is uploaded."""

    name: str
    size: int
    text: str | None = field(repr=False)
    upload: Attachment | None = None
    assumed_encoding: str | None = None
    document: Document | None = field(default=None, repr=False)

    @property
    def unread(self) -> list[str]:
        """What of it cannot be scanned: places in a document, or "" for all of it."""
        return self.document.unread if self.document else [""] * (self.text is None)


@define
class Parts:
    """Gathers a request's files: those that were read, refused or skipped."""

    access: FileAccess
    characters: int
    read: list[Part] = Factory(list)
    refused: list[tuple[str, Refusal]] = Factory(list)
    skipped: list[tuple[str, str]] = Factory(list)
    _seen: set[tuple[str, bool]] = Factory(set)

    def add_context(self, paths: Paths) -> None:
        for given in _as_paths(paths, "context_files"):
            try:
                self.access.check_root(given)
                top, pattern = split_glob(given)
                self.access.check_root(top)
                if self._is_left_out(top):
                    continue
                if pattern is None and not top.is_dir():
                    self._add(given, _name(given, given.parent), attach=False)
                else:
                    self._add_folder(given, top, pattern)
            except Refusal as refusal:
                self.refused.append((str(given), refusal))
            except OSError as error:
                raise InvalidRequest(f"{quoted(given)} cannot be read: {error.strerror}.") from None

    def add_attachments(self, paths: Paths) -> None:
        inline = [a for a in paths if isinstance(a, Attachment)] if isinstance(paths, list) else []
        for given in inline or _as_paths(paths, "attachments"):
            try:
                if isinstance(given, Attachment):
                    self._add_inline(given)
                elif not self.access.exclude.cover(given, given):
                    self._add(given, given.name, attach=True)
            except Refusal as refusal:
                self.refused.append(
                    (str(given if isinstance(given, Path) else given.name), refusal)
                )

    def _is_left_out(self, path: Path) -> bool:
        """Even if it was named, as a shell's glob names every file."""
        return self.access.exclude.cover(path, path, is_folder=path.is_dir())

    def _add_inline(self, file: Attachment) -> None:
        """One that came in a request. Its bytes, and not its caller, say what kind it is."""
        name = "".join(c if c.isprintable() else "_" for c in file.name.replace("\\", "/"))
        if rule := denying_rule(name, self.access.policy):
            raise Refusal(rule, "policy.allow_files")
        self._add_data(file.data, Path(name).name or "file", "", attach=True, text_only=False)

    def _add_folder(self, given: Path, top: Path, pattern: str | None) -> None:
        """What was not named one by one is skipped, and listed, where it cannot go."""
        found, first_refusal = False, None
        for path in walk(top, pattern, self.access.exclude):
            name = _name(path, top if pattern else top.parent)
            try:
                self._add(path, name, attach=False, text_only=True)
                found = True
            except Refusal as refusal:
                self.skipped.append((name, refusal.rule))
                first_refusal = first_refusal or refusal
            except TooLarge:
                self.skipped.append((name, "too-large"))
        if not found and first_refusal:
            raise first_refusal
        if not found:
            raise InvalidRequest(f"{quoted(given)} holds no text file to send.")

    def _add(self, path: Path, name: str, *, attach: bool, text_only: bool = False) -> None:
        if text_only and not path.exists():
            raise Refusal("broken-link")
        key = (str(self.access.check(path)), attach)
        if key in self._seen:
            return
        self._add_data(self.access.read(path), path.name, name, attach=attach, text_only=text_only)
        self._seen.add(key)

    def _add_data(
        self, data: bytes, file_name: str, name: str, *, attach: bool, text_only: bool
    ) -> None:
        # Even a PDF that looks like text may hold packed streams.
        packed = document_type(data)
        text, assumed = (None if packed else decode(data, self.access.encoding)) or (None, None)
        media = packed or (media_type(data) if text is None else None)
        if text is None and (text_only or media is None):
            raise Refusal("binary-file")
        upload = None
        if attach or text is None:
            name, kind = file_name, media or mimetypes.guess_type(file_name)[0] or "text/plain"
            upload = Attachment(name, kind, data)
        self.read.append(Part(name, len(data), text, upload, assumed))
        self.characters += len(text or "")
        self._check_totals()
        if packed:
            self.read[-1] = evolve(self.read[-1], document=_read_document(name, data))

    def _check_totals(self) -> None:
        uploads = [part.upload for part in self.read if part.upload]
        if len(self.read) > MAX_FILES or len(uploads) > MAX_ATTACHMENTS:
            raise InvalidRequest(
                f"The limit is {MAX_FILES:,} files, {MAX_ATTACHMENTS} of them attached. Name fewer."
            )
        if sum(len(upload.data) for upload in uploads) > MAX_ATTACHED_BYTES:
            raise InvalidRequest(f"The limit is {MAX_ATTACHED_BYTES // 2**20} MB of attachments.")
        if self.characters > MAX_TEXT_CHARS:
            raise InvalidRequest(
                f"The limit is {MAX_TEXT_CHARS:,} characters in all. Name fewer files."
            )


def _read_document(name: str, data: bytes) -> Document:
    try:
        return read_document(data)
    except PastLimit as limit:
        raise InvalidRequest(
            f"{quoted(name)} {limit}, which is past the scanner's limit. Send a part of it."
        ) from None


def _as_paths(paths: Paths, option: str) -> list[Path]:
    given = [paths] if isinstance(paths, str | os.PathLike) else paths or []
    try:
        names = [os.fspath(path) for path in given]
        if all(name and "\0" not in name and os.fsencode(name) for name in names):
            return [Path(os.path.expanduser(name)) for name in names]  # noqa: PTH111
    except (TypeError, UnicodeError):
        pass
    raise InvalidRequest(f"{option} must be a list of paths.")


def _name(path: Path, base: Path) -> str:
    """What the site is told. The folders above the project, and so the user's name, stay here."""
    path, base = (Path(os.path.abspath(p)) for p in (path, base))  # noqa: PTH100
    here = Path.cwd()
    inside = path.is_relative_to(here) and not Path.home().is_relative_to(here)
    name = path.relative_to(here if inside else base).as_posix()
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in name)
