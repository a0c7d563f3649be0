"""The conversation of `cdpchat setup`: its questions, its progress and its report."""

import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

import trio
from attrs import Factory, define

from cdpchat.errors import AuthRequired, ChatError, InputRequired, InvalidRequest
from cdpchat.settings.home import Home
from cdpchat.settings.names import match_provider
from cdpchat.setup import extension, personal_data, sites
from cdpchat.setup.changes import make_changes
from cdpchat.setup.outcome import Outcome
from cdpchat.setup.undo import undo_changes


@define
class Guide:
    """Leads a user through `cdpchat setup`, or through undoing it."""

    home: Home
    say: Callable[[str], None]
    yes: bool
    dry_run: bool
    _outcomes: list[Outcome] = Factory(list)
    _input_ended: bool = False

    @property
    def failed(self) -> bool:
        return any(outcome.state == "failed" for outcome in self._outcomes)

    def set_up(self) -> dict[str, Any]:
        if not (self.yes or self.dry_run or (sys.stdin and sys.stdin.isatty())):
            raise InvalidRequest(
                "setup has no terminal to ask its questions in, so it changed nothing. Add --yes "
                "to accept every offer, or --dry-run to see them."
            )
        browser: dict[str, Any] = {"found": None, "problem": None}
        problems: dict[str, ChatError | None] = {}
        try:
            if not (self.yes or self.dry_run or sites.has_chosen_browser(self.home)):
                self._follow(extension.offer(self.home, self._decide, self.say))
            browser["found"] = sites.find_browser(self.home)
            self.say(f"Browser: {browser['found']}")
            problems = {} if self.dry_run else self._sign_in()
        except ChatError as error:
            browser["problem"] = error.message
            self.say(f"The browser cannot be used: {error.message}\nThe rest does not need it.")
        self.say("")
        self._follow(make_changes(self.home, self._agree, dry_run=self.dry_run))
        if not (self.yes or self.dry_run):  # The policy is loosened only by a person's own answer.
            self._follow(personal_data.ask_once(self.home, self._decide))
        self._conclude(browser_works=browser["problem"] is None, problems=problems)
        rows = [
            {"provider": name, "ready": error is None, **(error.to_json() if error else {})}
            for name, error in problems.items()
        ]
        return {**self._report(), "browser": browser, "sites": rows}

    def undo(self) -> dict[str, Any]:
        self._follow(undo_changes(self.home, dry_run=self.dry_run))
        if not self._outcomes:
            self.say("There is nothing to undo.")
        profile = self.home.profile_dir
        if kept := profile.is_dir():
            self.say(f"Your sign-ins were kept, in {profile}")
        return {**self._report(), "profile_kept": str(profile) if kept else None}

    def _sign_in(self) -> dict[str, ChatError | None]:
        names = self._choose(sites.sites_with_accounts(self.home))
        if not names:
            return {}
        trio.run(sites.reach_browser)
        self.say("Looking at the sites; nothing is sent...")
        problems = self._check(names)
        needy = [n for n, e in problems.items() if isinstance(e, AuthRequired | InputRequired)]
        if needy:
            trio.run(sites.open_sites, needy)
            self.say(f"Opened {', '.join(needy)}. Sign in to those that you use.")
        while needy and not self.yes and self._agree("Check them again, once you have signed in?"):
            problems |= self._check(needy)
            needy = [name for name in needy if problems[name]]
        return problems

    def _choose(self, names: list[str]) -> list[str]:
        while not self.yes:
            self.say(f"Sites: {', '.join(names)}")
            reply = self._ask("Which do you use? Type their names or 'none'; Enter takes all:")
            if reply is None or reply in ("none", "no", "n"):
                return []
            if reply in ("", "all", "yes", "y"):
                break
            try:
                words = re.findall(r"[^\s,;]+", reply)
                return list(dict.fromkeys(match_provider(word, names) for word in words))
            except InvalidRequest as error:
                self.say(error.message)
        return names

    def _check(self, names: list[str]) -> dict[str, ChatError | None]:
        problems = trio.run(sites.check_sites, names)
        for name, error in problems.items():
            if isinstance(error, AuthRequired):  # Its advice is what we are about to do.
                self.say(f"  {name:<14}needs you to sign in")
            else:
                self.say(f"  {name:<14}{error.message if error else 'ready'}")
        return problems

    def _follow(self, outcomes: Iterable[Outcome]) -> None:
        if self.dry_run:
            self.say("This is a dry run: nothing is changed.")
        for outcome in outcomes:
            self._outcomes.append(outcome)
            self.say(outcome.describe(dry_run=self.dry_run))

    def _conclude(self, browser_works: bool, problems: dict[str, ChatError | None]) -> None:
        clients = [
            o
            for o in self._outcomes
            if o.name not in ("shortcut", personal_data.NAME, extension.NAME)
        ]
        if not clients:
            self.say("No MCP client was found. `cdpchat register --help` lists those that we know.")
        if self.dry_run:
            return
        self.say("")
        if changed := [o.name for o in clients if o.state in ("added", "updated")]:
            self.say(f"Restart {', '.join(changed)} for this to take effect.")
        if ready := [name for name, error in problems.items() if error is None]:
            self.say(f'Ready: {", ".join(ready)}. Try: cdpchat ask {ready[0]} "Hello"')
        elif browser_works:
            self.say("No site is known to be ready. Sign in by the shortcut, or `cdpchat login`.")
        else:
            self.say("No site can be asked until the browser works. Then run setup again.")

    def _report(self) -> dict[str, Any]:
        return {"dry_run": self.dry_run, "changes": [o.to_json() for o in self._outcomes]}

    def _agree(self, question: str) -> bool:
        return self.yes or self.dry_run or bool(self._decide(question))

    def _decide(self, question: str) -> bool | None:
        """None if nobody answers."""
        while (reply := self._ask(f"{question} [Y/n]")) is not None:
            if reply in ("", "y", "yes", "n", "no"):
                return reply not in ("n", "no")
        return None

    def _ask(self, question: str) -> str | None:
        """None at the end of input, which must never pass for a yes."""
        if self._input_ended:
            return None
        print(question, end=" ", file=sys.stderr, flush=True)
        line = sys.stdin.buffer.readline(1000).decode(errors="replace")
        if not line:
            self._input_ended = True
            print(file=sys.stderr)
        return line.strip().lower() if line else None
