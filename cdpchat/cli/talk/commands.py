"""What the commands of a chat do. One that cannot be done raises, and changes nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from cdpchat.chat.service import Service
from cdpchat.cli.escapes import harmless
from cdpchat.cli.markdown import print_dim
from cdpchat.cli.output import note, report_warnings
from cdpchat.cli.talk import saving
from cdpchat.cli.talk.course import Course
from cdpchat.cli.talk.entries import COMMANDS, Command, CommandCompleter, paths_in
from cdpchat.cli.talk.gate import Files, Gate
from cdpchat.cli.talk.keyboard import Keyboard
from cdpchat.errors import InvalidRequest
from cdpchat_policy import quoted

NONE = "none"
LISTED_FILES = 20
_KEYS = {
    "Enter": "Send",
    "Alt-Enter, Ctrl-J": "Begin a new line",
    "Up, Ctrl-R": "Bring back what you typed before",
    "Ctrl-C": "Stop the answer, or clear the prompt",
    "Ctrl-D": "Leave",
}


def aside(text: str) -> None:
    print_dim(harmless(text))


class Commands:
    def __init__(self, service: Service, course: Course, gate: Gate, *, reasoning: bool) -> None:
        self.shows_reasoning = reasoning
        self.keyboard = Keyboard(CommandCompleter(self._choices))
        self._service, self._course, self._gate = service, course, gate
        self._models: list[dict[str, Any]] = []

    async def run(self, command: Command) -> None:
        await getattr(self, f"_{command.name}")(command.argument)

    def _choices(self, command: str) -> Sequence[str]:
        return {
            "model": [*(model["name"] for model in self._models if model["available"]), NONE],
            "mode": [*self._course.site.modes, NONE],
            "reasoning": ["on", "off"],
        }.get(command, [])

    async def _help(self, _: str) -> None:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", overflow="fold")
        table.add_column(overflow="fold")
        rows = {f"/{name} {takes}": about for name, (takes, about) in COMMANDS.items()}
        for row in (rows | {"": ""} | _KEYS).items():
            table.add_row(*row)
        Console(stderr=True, markup=False).print(table)
        note(f"\n`{NONE}` after /model, /mode or /files takes the choice back.")
        note("To send a message that looks like a command, put a space before it.")

    async def _model(self, name: str) -> None:
        if not name:
            await self._list_models()
            return
        numbered = {str(number): model for number, model in enumerate(self._models, start=1)}
        named = {model["name"].casefold(): model for model in self._models}
        listed = named.get(name.casefold()) or numbered.get(name)
        if listed and not listed["available"]:
            raise InvalidRequest(f"{listed['name']} is not open to this account.")
        if name.isdecimal() and not listed:
            raise InvalidRequest(f"No model has the number {name}. /model lists them.")
        chosen = listed["name"] if listed else None if name == NONE else name
        self._course.choose_model(chosen)
        aside(f"The next message asks for {chosen}." if chosen else "The site's own choice holds.")

    async def _list_models(self) -> None:
        site = self._course.site
        if site.models and not self._models:
            conversation = await self._course.conversation(self._service)
            if conversation and (conversation.temporary or not conversation.url):
                raise InvalidRequest(
                    "Reading the list would close this chat, which has no address to come back "
                    "to. /model NAME still chooses one."
                )
            aside(f"Reading {site.name}'s models…")
            self._models = (await self._service.models(site.name))["models"]
        chosen = self._course.options.get("model")
        for number, model in enumerate(self._models, start=1):
            is_chosen = model["name"] == chosen if chosen else model["selected"]
            mark = " (selected)" if is_chosen else "" if model["available"] else " (locked)"
            note(f"{number:>3}  {model['name']}{mark}")
        advice = "Choose with /model NAME or /model NUMBER."
        aside(advice if self._models else f"{site.name} offers no choice of model.")

    async def _mode(self, argument: str) -> None:
        site, options = self._course.site, self._course.options
        offered = f"{site.name} has: {', '.join(site.modes)}."
        if argument == NONE:
            options["mode"] = None
        elif not site.modes:
            raise InvalidRequest(f"{site.name} has no modes.")
        elif names := argument.casefold().replace(",", " ").split():
            if unknown := [name for name in names if name not in site.modes]:
                raise InvalidRequest(f"There is no mode {quoted(unknown[0])}. {offered}")
            options["mode"] = ",".join(dict.fromkeys(names))
        aside(f"Mode: {options.get('mode') or NONE}." + f" {offered}" * (not argument))

    async def _files(self, argument: str) -> None:
        context, attached = self._course.files
        added = [*context, *paths_in(argument)], attached
        await self._take(([], []) if argument == NONE else added)

    async def _attach(self, argument: str) -> None:
        site, (context, attached) = self._course.site, self._course.files
        if argument and site.upload is None:
            raise InvalidRequest(f"{site.name} has no upload that we know. /files sends text.")
        added = [*attached, *paths_in(argument)]
        await self._take((context, [] if argument == NONE else added))

    async def _take(self, files: Files) -> None:
        files = list(dict.fromkeys(files[0])), list(dict.fromkeys(files[1]))
        if any(files):
            inspection = await self._gate.check_files(files)
            aside("With the next message:")
            for name, size in inspection.files[:LISTED_FILES]:
                note(f"{size:>10,} bytes  {name}")
            if (count := len(inspection.files)) > LISTED_FILES:
                note(f"… {count:,} files, of {sum(s for _, s in inspection.files):,} bytes in all")
            report_warnings([w for w in inspection.warnings if w.code != "REDACTED"])
        else:
            aside("No files go with the next message.")
        self._course.files = files

    async def _new(self, _: str) -> None:
        if way_back := await self._course.way_back(self._service):
            aside(way_back)
        self._course.start_afresh()
        aside("The next message starts a new chat.")

    async def _reasoning(self, argument: str) -> None:
        wanted = {"on": True, "off": False, "": not self.shows_reasoning}.get(argument.lower())
        if wanted is None:
            raise InvalidRequest("Say /reasoning on or /reasoning off.")
        self.shows_reasoning = wanted
        aside("Reasoning is shown, where the site gives it." if wanted else "Reasoning is hidden.")

    async def _save(self, argument: str) -> None:
        said = await saving.gather(self._service, self._course, reasoning=self.shows_reasoning)
        saved = await saving.save(said, Path(" ".join(paths_in(argument))), self.keyboard.agrees)
        aside(f"Saved {saved}" if saved else "Nothing was saved.")
        if saved and not said.complete:
            aside("It is not the whole conversation, and says so.")
