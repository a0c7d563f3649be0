"""Reading and working the site's own menus, toggles and sliders."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from cdpchat.browser.composer import Shield
from cdpchat.browser.watcher import Item, Watcher
from cdpchat.errors import SiteChanged
from cdpchat_drivers.site import Menu, Site, Switch

MENU_LIMIT_S = 30.0

Result = TypeVar("Result")


class Picker:
    """The site's menus. Each call opens one and closes it, under `shield`, so none is left open."""

    def __init__(self, watcher: Watcher, site: Site, shield: Shield) -> None:
        self._watcher = watcher
        self._name = site.name
        self._shield = shield

    async def items(self, menu: Menu, *, as_far_as: str | None = None) -> list[Item] | None:
        """None if the menu does not open."""
        return await self._whole(lambda: self._watcher.survey(menu, as_far_as))

    async def pick(self, menu: Menu, item: Item) -> None:
        await self._whole(lambda: self._watcher.pick(menu, item))

    async def slide(self, switch: Switch) -> bool:
        return await self._whole(lambda: self._watcher.slide(switch))

    async def shows(self, switch: Switch, *, within_s: float) -> bool:
        return await self._whole(lambda: self._watcher.shows(switch, within_s))

    async def _whole(self, call: Callable[[], Awaitable[Result]]) -> Result:
        await trio.lowlevel.checkpoint_if_cancelled()
        with self._shield(MENU_LIMIT_S):
            return await call()
        await trio.lowlevel.checkpoint_if_cancelled()
        raise SiteChanged(f"{self._name}: a menu did not respond. Look at the browser.")
