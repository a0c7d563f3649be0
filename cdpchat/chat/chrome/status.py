"""The user's browser itself: how it stands, and showing them pages in it."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import trio

from cdpchat.browser.attach import everyday_endpoint
from cdpchat.browser.bodies import OLDEST_CHROME, TOO_OLD
from cdpchat.browser.launch import open_without_debugging
from cdpchat.browser.targets import show
from cdpchat.cdp import CdpError
from cdpchat.cdp.protocol.browser import GetVersion
from cdpchat.chat.chrome.connections import UsersBrowser
from cdpchat.errors import CdpUnavailable, InvalidRequest
from cdpchat.settings.config import Config
from cdpchat.settings.home import Home

SHOW_LIMIT_S = 15.0
STATUS_LIMIT_S = 4.0

_UNASKED = "Not connected yet. Chrome will ask for your approval at the first question."
_UNANSWERED = "Chrome does not respond. It may be waiting for your approval; if not, restart it."


async def browser_status(browser: UsersBrowser, config: Config) -> dict[str, Any]:
    """Whether the browser can be reached. It starts none, and touches no tab."""
    try:
        would_ask = config.everyday_chrome and not (config.cdp_url or config.extension)
        if would_ask and not browser.is_connected(config):
            await trio.to_thread.run_sync(everyday_endpoint, config.everyday_chrome_dir)
            return {"connected": False, "problem": _UNASKED}
        with trio.fail_after(STATUS_LIMIT_S):
            async with browser.connection(config, may_start=False) as connection:
                version = await connection.execute(GetVersion())
    except CdpUnavailable as error:
        return {"connected": False, "problem": error.message}
    except (CdpError, trio.TooSlowError):
        return {"connected": False, "problem": _UNANSWERED}
    major = re.search(r"/(\d+)", version.product)
    too_old = {"problem": TOO_OLD} if major and int(major[1]) < OLDEST_CHROME else {}
    return {"connected": True, "version": version.product, **too_old}


async def show_pages(
    browser: UsersBrowser, config: Config, urls: Iterable[str], on_approval: Callable[[], None]
) -> None:
    """Start the browser if need be, and open these in front, for the user."""
    async with browser.connection(config, on_approval=on_approval) as connection:
        try:
            with trio.fail_after(SHOW_LIMIT_S):
                for url in urls:
                    await show(connection, url)
        except (CdpError, trio.TooSlowError) as error:
            raise CdpUnavailable(
                "Chrome did not open the page. Restart it, then try again."
            ) from error


async def show_pages_without_debugging(home: Home, config: Config, urls: list[str]) -> None:
    if config.cdp_url or config.extension or config.everyday_chrome:
        raise InvalidRequest(
            "--no-debugging is for cdpchat's own profile, and your settings name another browser. "
            "Sign in there as you always do."
        )
    await open_without_debugging(config.chrome or None, home.profile_dir, home.state_dir, urls)
