"""The responses that a send opens, and how to recognise them."""

import base64
import json
import re
from collections.abc import Iterable
from email.utils import parsedate_to_datetime
from fnmatch import fnmatchcase
from time import time
from typing import Literal
from urllib.parse import quote, urlsplit

from attrs import define

from cdpchat.cdp import network
from cdpchat_drivers.wire import Request

_STREAMING = re.compile("event-stream|ndjson|jsonl|json-seq|connect\\+")


@define(eq=False)
class Response:
    """`send` and `resume` match the site's wire hooks. Of other requests, a `carrier` holds the
    prompt, and a `follower` is a stream that the page opened after the press."""

    role: Literal["send", "resume", "carrier", "follower"]
    request: Request
    status: int | None = None
    retry_after_s: float | None = None
    challenged: bool = False
    streaming: bool = False
    size: int = 0
    closed_at: float | None = None
    broken: bool = False

    @property
    def refused(self) -> bool:
        return self.challenged or (self.status or 0) >= 400

    def take_head(self, head: network.Response) -> None:
        headers = {name.lower(): str(value) for name, value in head.headers.items()}
        self.status = head.status
        self.streaming = is_streaming(head)
        self.challenged = headers.get("cf-mitigated") == "challenge"
        self.retry_after_s = _seconds_from_now(headers.get("retry-after", ""))


def is_streaming(head: network.Response) -> bool:
    return _STREAMING.search(head.mime_type) is not None


def path_matches(url: str, globs: Iterable[str]) -> bool:
    path = urlsplit(url).path
    return any(fnmatchcase(path, glob) for glob in globs)


def as_request(request: network.Request) -> Request:
    if request.post_data_entries:
        parts = (base64.b64decode(entry.bytes or "") for entry in request.post_data_entries)
        return Request(request.url, b"".join(parts))
    return Request(
        request.url, request.post_data.encode(errors="replace") if request.post_data else None
    )


def carries(request: Request, prompt: str) -> bool:
    """Whether the request holds the prompt's longest early word, in any usual encoding."""
    word = max(re.findall(r"\w+", prompt[:200]) or prompt.split()[:1], key=len)[:30]
    haystack = (urlsplit(request.url).query.encode() + (request.body or b"")).lower()
    forms = (word, json.dumps(word)[1:-1], quote(word))
    return any(form.encode().lower() in haystack for form in forms)


def _seconds_from_now(header: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}", header):
        return float(header)
    try:
        return max(0.0, round(parsedate_to_datetime(header).timestamp() - time()))
    except ValueError:
        return None
