"""Knowing our own browser again, when it has an address that it did not tell us.

Chrome restarts itself to update, on the same port with a new path. Some launchers hand over to
another process, too. But anyone may listen on that port, so the listener has to prove itself.
"""

import re
import secrets
from contextlib import suppress
from pathlib import Path

import trio

from cdpchat.browser.targets import close_tab
from cdpchat.cdp import CdpError, CommandError, Connection, open_cdp, runtime, target
from cdpchat.cdp.protocol import systeminfo

LIMIT_S = 10.0
_LOOK_S = 0.02


async def adopt(port: int, profile_dir: Path) -> str | None:
    """The ws:// address of the browser on that port, if it is proved to hold the profile."""
    with trio.move_on_after(LIMIT_S), suppress(CdpError, OSError):
        async with open_cdp(f"http://127.0.0.1:{port}") as connection:
            started_as = (await connection.execute(systeminfo.GetInfo())).command_line
            names_it = re.search(rf'=["\']?{re.escape(str(profile_dir))}["\']?( |$)', started_as)
            if names_it and await _can_read_in(connection, profile_dir):
                return connection.url
    return None


async def _can_read_in(connection: Connection, folder: Path) -> bool:
    """A command line is only its word. No other user's program can read our private folder."""
    secret, note = secrets.token_hex(16), trio.Path(folder, f"cdpchat-{secrets.token_hex(4)}.txt")
    await note.write_text(secret, "ascii")
    tab = None
    try:
        opening = target.CreateTarget(url=Path(note).as_uri(), background=True)
        tab = (await connection.execute(opening)).target_id
        async with connection.open_session(tab) as session:
            while True:
                with suppress(CommandError):  # It is between two documents.
                    reading = runtime.Evaluate(expression="document.body?.innerText")
                    if shown := (await session.execute(reading)).result.value:
                        return str(shown).strip() == secret
                await trio.sleep(_LOOK_S)
    finally:
        with trio.move_on_after(LIMIT_S, shield=True), suppress(CdpError):
            await note.unlink(missing_ok=True)
            if tab:
                await close_tab(connection, tab)
