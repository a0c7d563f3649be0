"""Setup's offer of the browser extension, and taking it back."""

from collections.abc import Callable, Iterator

from cdpchat.errors import InvalidRequest
from cdpchat.extension import installation
from cdpchat.extension.places import Places
from cdpchat.settings.home import Home
from cdpchat.setup.outcome import Outcome
from cdpchat.setup.settings_file import set_key, unset_key

NAME = "extension"
OFFER = (
    "cdpchat starts a Chrome profile of its own, in which you sign in again. With its extension, "
    "it can use your everyday Chrome instead. Keep to a profile of its own?"
)
SELECT = "cdpchat config set extension true"


def steps(home: Home) -> str:
    """What only the user can do."""
    return (
        "In the browser in which you are signed in:\n"
        "  1. Open chrome://extensions (in Edge, edge://extensions).\n"
        "  2. Switch on Developer mode.\n"
        f"  3. Press Load unpacked, and choose {Places(home).folder}\n"
        "     If cdpchat is listed already, press its Reload instead."
    )


def offer(
    home: Home, decide: Callable[[str], bool | None], say: Callable[[str], None]
) -> Iterator[Outcome]:
    """It is selected only once the user says that the browser has it."""
    if decide(OFFER) is not False:
        return
    places = Places(home)
    try:
        installation.install(places)
        say(steps(home))
        notes = (f"Once the browser has it, run: {SELECT}",)
        if is_loaded := decide("Have you done that?"):
            set_key(home, (NAME,), ["true"])
        yield Outcome(NAME, places.folder, "added", notes=() if is_loaded else notes)
    except InvalidRequest as error:
        yield Outcome(NAME, places.folder, "failed", notes=(error.message,))


def take_back(home: Home, *, dry_run: bool = False) -> Outcome:
    places = Places(home)
    was_there = installation.is_installed(places)
    try:
        if not dry_run:
            installation.uninstall(places)
            was_there |= unset_key(home, (NAME,)).changed
    except InvalidRequest as error:
        return Outcome(NAME, places.folder, "failed", notes=(error.message,))
    if not was_there:
        return Outcome(NAME, places.folder, "unchanged")
    notes = ("Press Remove on cdpchat at chrome://extensions too.",)
    return Outcome(NAME, places.folder, "removed", notes=notes)
