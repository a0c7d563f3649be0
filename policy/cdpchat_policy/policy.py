"""What to do about each kind of finding: the `[policy]` table of `config.toml`."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, cast, get_args

import re2
from attrs import Attribute, evolve, field, frozen

from cdpchat_policy.finding import Finding

Action = Literal["block", "redact", "allow"]


def _one_of(*choices: str) -> Any:
    def validate(_: object, attribute: "Attribute[str]", value: str) -> None:
        if value not in choices:
            raise ValueError(f"{attribute.name} must be one of {', '.join(map(repr, choices))}")

    return validate


def _texts(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given))


@frozen(slots=False)
class CustomRule:
    """A rule of your own. `pattern` is RE2; its first group, if it has one, is the value."""

    name: str
    pattern: str = field(repr=False)
    category: Literal["secret", "pii"] = field(default="secret", validator=_one_of("secret", "pii"))

    def __attrs_post_init__(self) -> None:
        try:
            matches_nothing = self.regex.fullmatch("")
        except re2.error:
            # RE2's own message quotes the pattern, which may spell out the secret.
            raise ValueError(
                "has a pattern that is not valid RE2 (no look-around or back-references)"
            ) from None
        if matches_nothing:
            raise ValueError("has a pattern that matches the empty text")

    @cached_property
    def regex(self) -> Any:
        options = re2.Options()
        options.log_errors = False
        return re2.compile(self.pattern, options)


def _globs(given: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(map(os.path.expanduser, _texts(given)))


def _rules(given: Iterable[CustomRule]) -> tuple[CustomRule, ...]:
    return tuple(given)


@frozen(kw_only=True)
class Policy:
    """What may leave the machine. By default, nothing that is found."""

    secret: Action = field(default="block", validator=_one_of(*get_args(Action)))
    pii: Action = field(default="block", validator=_one_of(*get_args(Action)))
    unscannable: Literal["warn", "block"] = field(
        default="warn", validator=_one_of("warn", "block")
    )
    rules: tuple[CustomRule, ...] = field(default=(), converter=_rules)
    allow_values: tuple[str, ...] = field(default=(), converter=_texts, repr=False)
    deny_files: tuple[str, ...] = field(default=(), converter=_globs)
    allow_files: tuple[str, ...] = field(default=(), converter=_globs)
    allowed_roots: tuple[str, ...] = field(default=(), converter=_globs)

    def redacting(self) -> "Policy":
        """The same, but redacting what it would block."""
        secret, pii = ("allow" if a == "allow" else "redact" for a in (self.secret, self.pii))
        return evolve(self, secret=cast(Action, secret), pii=cast(Action, pii))

    def action(self, finding: Finding) -> Action:
        """What becomes of a finding.

        A denied file is always blocked: there is no telling what in it to take out. An author's
        address never is, since nearly every commit has one.
        """
        action = {"secret": self.secret, "pii": self.pii}.get(finding.category, "block")
        return "redact" if finding.authorship and action == "block" else action
