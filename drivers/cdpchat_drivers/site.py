"""A site's description, as its TOML file gives it."""

from typing import Literal

from attrs import frozen

FORMAT_VERSION = 1

Selectors = tuple[str, ...]
"""CSS selectors, best first."""


@frozen(kw_only=True)
class PageHooks:
    """Where things are in the page."""

    composer: Selectors
    answer: Selectors
    send: Selectors = ()
    stop: Selectors = ()
    busy: Selectors = ()
    done: Selectors = ()
    error: Selectors = ()
    question: Selectors = ()
    reasoning: Selectors = ()
    ignore: Selectors = ()
    citation: Selectors = ()
    code_language: Selectors = ()
    insert: Literal["auto", "type", "value", "paste", "paste-html"] = "auto"

    def roles(self) -> dict[str, Selectors]:
        """The parts of an answer that are not plain prose. An element takes the first that fits."""
        return {
            "reasoning": self.reasoning,
            "citation": self.citation,
            "code-language": self.code_language,
            "ignore": self.ignore,
        }


@frozen(kw_only=True)
class WireHooks:
    """Which requests carry the answer, as globs on a URL's path, and in what format."""

    format: str
    send: tuple[str, ...]
    resume: tuple[str, ...] = ()


@frozen(kw_only=True)
class Walls:
    """How to tell that the site wants its user, beyond the signs that all sites share."""

    sign_in: Selectors = ()
    challenge: Selectors = ()
    limit: Selectors = ()
    titles: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    # The page's own account request: the user is signed out if its JSON reply lacks the key.
    account_path: str = ""
    account_key: str = ""


@frozen(kw_only=True)
class Site:
    name: str
    url: str
    page: PageHooks
    version: int = FORMAT_VERSION
    min_interval_s: float = 0
    settle_s: float = 0.5
    provisional_paths: tuple[str, ...] = ()
    capture: Literal["wire", "page"] = "wire"
    wire: WireHooks | None = None
    walls: Walls = Walls()

    @property
    def tapped(self) -> WireHooks | None:
        """The wire hooks, unless the answer is to be read from the page."""
        return self.wire if self.capture == "wire" else None
