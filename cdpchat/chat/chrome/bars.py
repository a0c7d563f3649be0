"""What a turn comes to when the extension bars our way. None of these is worth another try."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from cdpchat.cdp import Connection
from cdpchat.cdp.errors import ForeignFrame, OffLimits
from cdpchat.chat.context import TurnContext
from cdpchat.errors import AuthRequired, CdpUnavailable


@asynccontextmanager
async def heeding_bars(connection: Connection, turn: TurnContext) -> AsyncIterator[None]:
    name = turn.request.provider
    if connection.cancelled_at >= turn.started_at:
        turn.transcript.withdraw("RECOVERED")
        turn.scopes.cancel()
        await trio.lowlevel.checkpoint()
        raise CdpUnavailable(f"{name}: Cancel was pressed on Chrome's debugging bar.")
    try:
        yield
    except ForeignFrame as error:
        raise CdpUnavailable(
            f"{name}: another extension, such as a password manager, has put a frame in the page, "
            "and Chrome then shuts ours out. Switch that one off for this site, or use cdpchat's "
            "own profile: `cdpchat config unset extension`."
        ) from error
    except OffLimits as error:
        if turn.state.may_be_sent:
            raise
        raise AuthRequired(
            f"{name}: the site leads to {error}, where the extension does not follow. If that is "
            f"its sign-in, run `cdpchat login {name}`. To let a turn pass through it, add it to "
            "walls.sign_in_at in the site's file."
        ) from error
