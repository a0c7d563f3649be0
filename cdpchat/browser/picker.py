"""Reading and working the site's own menus, toggles and sliders."""

from collections.abc import Sequence
from typing import Any

import cattrs
import trio
from attrs import asdict, frozen

from cdpchat.browser.composer import Shield
from cdpchat.browser.page import Page
from cdpchat.errors import SiteChanged
from cdpchat_drivers.site import Menu, Site, Switch

MENU_LIMIT_S = 30.0


@frozen
class Item:
    name: str
    id: str
    position: int
    selected: bool
    locked: bool


class Picker:
    """Each call opens the menu and closes it again, under `shield`, so that none is left open."""

    def __init__(self, page: Page, site: Site, shield: Shield) -> None:
        self._page = page
        self._name = site.name
        self._shield = shield

    async def items(self, menu: Menu, *, as_far_as: str | None = None) -> list[Item] | None:
        """None if the menu does not open."""
        found = await self._call("survey", asdict(menu), as_far_as)
        return None if found is None else cattrs.structure(found, list[Item])

    async def pick(self, menu: Menu, item: Item) -> None:
        await self._call("pick", asdict(menu), asdict(item))

    async def slide(self, switch: Switch) -> bool:
        return bool(await self._call("slide", asdict(switch)))

    async def shows(self, switch: Switch, *, within_s: float) -> bool:
        return bool(await self._call("shows", asdict(switch), within_s * 1000))

    async def pin(self, menus: Sequence[Menu]) -> None:
        """Have the press refused if these look any different by then."""
        await self._page.call("pin", [asdict(menu) for menu in menus])

    async def _call(self, name: str, *arguments: object) -> Any:
        await trio.lowlevel.checkpoint_if_cancelled()
        with self._shield(MENU_LIMIT_S):
            return await self._page.call(name, *arguments)
        await trio.lowlevel.checkpoint_if_cancelled()
        raise SiteChanged(f"{self._name}: a menu did not respond. Look at the browser.")
