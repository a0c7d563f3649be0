"""The responses that a send opens, and how to recognise them."""

import base64
import json
import math
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from time import time
from typing import Literal
from urllib.parse import quote, urlsplit

from attrs import define, field

from cdpchat.browser.last_words import TAIL_BYTES, LastWords, last_words, tells_of_limit
from cdpchat.cdp import network
from cdpchat_drivers.loose_json import parse_or_none
from cdpchat_drivers.wire import Request

MAX_KEPT_BYTES = 2**20
STREAM_CHUNKS = 3
SAME_BREAK_S = 1.0

# A `carrier` and a `follower` match none of the site's hooks: the first holds the prompt, and the
# second is a stream that the page opened after the press.
Role = Literal["send", "resume", "standing", "guest", "transfer", "report", "carrier", "follower"]
Loss = Literal["document", "worker"]
Account = Literal["unknown", "asked", "signed-in", "signed-out"]

SCRIPTED = ("Fetch", "XHR", "EventSource")

_STREAMING = re.compile("event-stream|ndjson|jsonl|json-seq|connect\\+")
_AT_LIMIT_BYTES = 64
_MADE_ANEW = re.compile(rb"[\w-]*[0-9][\w-]*")


@define(eq=False)
class Response:
    """What has been seen of one request's response. The tap fills it in."""

    role: Role
    request: Request
    status: int | None = None
    retry_after_s: float | None = None
    challenged: bool = False
    streaming: bool = False
    is_json: bool = False
    size: int = 0
    chunks: int = 0
    body: bytearray = field(factory=bytearray, repr=False)  # The start of one that is no stream.
    opened_at: float = -math.inf
    heard_at: float = -math.inf  # When the last of it came.
    closed_at: float | None = None
    aborted: bool = False  # By the page, which may have read all that it wanted.
    broken: bool = False
    lost: Loss | None = None  # What it went with, if its end was never seen.
    length: int | None = None  # As its head declares it, unless it is compressed.
    maker: str | None = None  # The loader of the document that made the request, or the worker.
    forwarded: bool = False  # A service worker made the real request.
    shape: int | None = None  # Of a carrier's request.
    at_limit: bool = False  # The stream says that a length limit, or the like, ended it.
    last_words: LastWords = "none"
    tail: bytes = field(default=b"", repr=False)
    _broke_behind_at: float = field(default=-math.inf, init=False)

    @property
    def refused(self) -> bool:
        return self.challenged or (self.status or 0) >= 400

    @property
    def streamed(self) -> bool:
        return self.streaming or self.chunks >= STREAM_CHUNKS

    @property
    def closed_in_order(self) -> bool:
        return self.closed_at is not None and not (self.broken or self.lost or self.aborted)

    @property
    def looks_whole(self) -> bool:
        """Whether all of it seems to have come. Chrome reports no end until the page reads it."""
        if self.length is not None:
            return self.size >= self.length
        # A line's end suggests that more lines of JSON are to follow.
        return not self.body.endswith(b"\n") and parse_or_none(bytes(self.body)) is not None

    def close(self, now: float, *, broken: bool) -> None:
        self.closed_at = now
        self.broken = broken or now - self._broke_behind_at < SAME_BREAK_S

    def note_break_behind_worker(self, now: float) -> None:
        """A service worker's request to our address broke. If we end with it, it was ours."""
        if self.forwarded:
            self._broke_behind_at = now
            self.broken |= self.closed_at is not None and now - self.closed_at < SAME_BREAK_S

    def keep(self, data: bytes) -> None:
        self.body += data[: MAX_KEPT_BYTES - len(self.body)]
        # Any other body may be the bare answer, and that may speak of such things.
        if self.is_json or self.body.startswith((b"data:", b"event:")):
            self.skim(data)

    def skim(self, data: bytes) -> None:
        """Look through the next piece of the body, and keep only its tail."""
        self.at_limit |= tells_of_limit(self.tail[-_AT_LIMIT_BYTES:] + data)
        self.tail = (self.tail + data)[-TAIL_BYTES:]
        self.last_words = last_words(self.tail)

    def take_head(self, head: network.Response) -> None:
        headers = {name.lower(): str(value) for name, value in head.headers.items()}
        self.status, self.forwarded = head.status, bool(head.from_service_worker)
        length = "" if "content-encoding" in headers else headers.get("content-length", "")
        self.length = int(length) if re.fullmatch(r"[0-9]{1,12}", length) else None
        self.streaming = is_stream(head)
        self.is_json = head.mime_type.endswith("json")
        self.challenged = "cf-mitigated" in headers or "x-amzn-waf-action" in headers
        self.retry_after_s = _seconds_from_now(headers.get("retry-after", ""))


@define
class Tape:
    """The start of each body, for a diagnosis. What came over sockets is under None."""

    bodies: dict[Response | None, bytearray] = field(factory=dict)

    def add(self, response: Response | None, data: bytes) -> None:
        body = self.bodies.setdefault(response, bytearray())
        body += data[: MAX_KEPT_BYTES - len(body)]


def is_stream(head: network.Response) -> bool:
    return _STREAMING.search(head.mime_type) is not None


def read_account(body: bytes, key: str) -> Account:
    try:
        account = json.loads(body)
    except ValueError:
        return "unknown"
    fields = account if isinstance(account, dict) else {}
    if fields.get(key):
        return "signed-in"
    return "unknown" if "error" in fields else "signed-out"


def path_matches(url: str, globs: Iterable[str]) -> bool:
    path = urlsplit(url).path
    return any(fnmatchcase(path, glob) for glob in globs)


def closes_channel(url: str) -> bool:
    """Whether this ends a WebChannel. It is a beacon, whose response cannot be read."""
    return "TYPE=terminate" in urlsplit(url).query.split("&")


def same_path(one: str, other: str) -> bool:
    """Whether two addresses differ at most in their query."""
    return urlsplit(one)[:3] == urlsplit(other)[:3]


def place_matches(url: str, globs: Iterable[str]) -> bool:
    """The globs may name the host as well."""
    parts = urlsplit(url)
    places = (parts.path, f"{parts.hostname}{parts.path}")
    return any(fnmatchcase(place, glob) for glob in globs for place in places)


def as_request(request: network.Request) -> Request:
    if request.post_data_entries:
        parts = (base64.b64decode(entry.bytes or "") for entry in request.post_data_entries)
        return Request(request.url, b"".join(parts))
    body = request.post_data.encode(errors="replace") if request.post_data else None
    return Request(request.url, body, is_get=request.method == "GET")


def carries(request: Request, prompt: str) -> bool:
    """Whether the request holds the prompt's longest early word."""
    word = max(re.findall(r"\w+", prompt[:200]) or prompt.split()[:1], key=len)
    return holds_word(urlsplit(request.url).query.encode() + (request.body or b""), word)


def shape_of(request: Request) -> int:
    """Alike for two sends of one message, which differ only in ids, counters and times."""
    return hash((urlsplit(request.url).path, _MADE_ANEW.sub(b"", request.body or b"")))


def holds_word(data: bytes | bytearray, word: str) -> bool:
    """In any usual encoding."""
    word = word[:30]
    escaped = json.dumps(word)[1:-1]
    capital_hex = re.sub(r"(?<=\\u)....", lambda digits: digits[0].upper(), escaped)
    return any(form.encode() in data for form in (word, escaped, capital_hex, quote(word)))


def _seconds_from_now(header: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}", header):
        return float(header)
    from email.utils import parsedate_to_datetime  # Slow to import, and a date is rare.

    try:
        return max(0.0, round(parsedate_to_datetime(header).timestamp() - time()))
    except ValueError:
        return None
