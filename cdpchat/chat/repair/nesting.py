"""How deeply a saved page nests. Each element costs the selectors time by its depth."""

from html.parser import HTMLParser
from pathlib import Path

from bs4.builder import HTMLTreeBuilder

from cdpchat.errors import InvalidRequest

DEEP = 150  # A chat's page has some dozens of levels.
MAX_DEEP_ELEMENTS = 500


def check_nesting(html: str, path: Path) -> None:
    gauge = _Gauge(path)
    try:
        gauge.feed(html.replace("<![", "<!-["))  # html.parser rejects some `<![`.
        gauge.close()
    except ValueError:
        raise InvalidRequest(f"{path} has a character reference of thousands of digits.") from None


class _Gauge(HTMLParser):
    """Opens and closes elements as Beautiful Soup does, and builds nothing."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._open: list[str] = []
        self._deep = 0
        self._is_void = HTMLTreeBuilder().can_be_empty_element

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if not self._is_void(tag):
            self._open.append(tag)
        self._deep += len(self._open) > DEEP
        if self._deep > MAX_DEEP_ELEMENTS:
            raise InvalidRequest(
                f"{self._path} nests hundreds of elements more than {DEEP} levels deep, as no "
                "chat's page does. Save it again from the browser."
            )

    def handle_endtag(self, tag: str) -> None:
        if tag in self._open:
            while self._open.pop() != tag:
                pass
