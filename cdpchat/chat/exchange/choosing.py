"""Making the caller's choice of model, modes and temporary chat, and proving that it holds."""

from collections.abc import Mapping, Sequence
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from cdpchat.browser.picker import Picker
from cdpchat.browser.tab import Tab
from cdpchat.browser.watcher import Item
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.opening import raise_if_blocked
from cdpchat.errors import ChatError, ModelUnavailable, SiteChanged
from cdpchat.settings.names import essence_of_model
from cdpchat_drivers.site import Menu, Site, Switch
from cdpchat_policy import quoted

MAX_ROUNDS = 4
TAKES_EFFECT_S = 2.0


class Chooser:
    """Sets the site up as the caller chose, through its own menus."""

    def __init__(
        self, tab: Tab, site: Site, turn: TurnContext, switches: Mapping[str, Switch]
    ) -> None:
        self.model: Item | None = None
        self.temporary_unseen = False  # The page gave no sign, so only the request can prove it.
        self._tab, self._site, self._turn = tab, site, turn
        self._picker = Picker(tab.page.watcher, site, turn.scopes.shielded)
        self._temporary_pressed = False
        self._switches = switches

    @property
    def may_write_in_box(self) -> bool:
        """Whether a mode may show as a chip in the message box, with a space beside it."""
        modes = (switch for name, switch in self._switches.items() if name != "temporary")
        return any(switch.item and switch.shows for switch in modes)

    async def settle(self) -> None:
        """Go round until nothing needed changing: one choice, or the page, may undo another."""
        if not (self._turn.request.choices.model or self._switches):
            return
        for _ in range(MAX_ROUNDS):
            changed = [name for name, s in self._switches.items() if await self._set(name, s)]
            if await self._set_model():
                changed.append("model")
            self._turn.trace("choices: changed %s", ", ".join(changed) or "none")
            if not changed:
                menus = [self._site.models if self.model else None, *self._switches.values()]
                await self._tab.page.watcher.pin([menu for menu in menus if menu])
                return
        raise self._failure(changed[-1], f"the choice of {changed[-1]} does not hold")

    async def models(self, as_far_as: str | None = None) -> list[Item]:
        assert self._site.models is not None
        return await self._items(self._site.models, "models", as_far_as)

    async def _set_model(self) -> bool:
        wanted, conversation = self._turn.request.choices.model, self._turn.conversation
        if wanted is None or self._site.models is None:
            return False
        items = await self.models(self.model.name if self.model else None)
        if not items and conversation and conversation.model == wanted:
            return False  # This site fixes the model when a conversation starts.
        self.model = _named(items, [wanted], self._site.models.family)
        if self.model is None or self.model.locked:
            why = "is not open to this account" if self.model else "is not on offer"
            offered = ", ".join(item.name for item in items if not item.locked) or "none"
            raise ModelUnavailable(
                f"{self._site.name}: model {quoted(wanted)} {why}. On offer: {offered}."
            )
        if not self.model.selected:
            await self._picker.pick(self._site.models, self.model)
        return not self.model.selected

    async def _set(self, name: str, switch: Switch) -> bool:
        """Say whether it had to be changed."""
        if switch.shows:
            patience = 0 if switch.item else TAKES_EFFECT_S
            if await self._picker.shows(switch, within_s=patience):
                return False
        if switch.slider:
            if await self._picker.slide(switch):
                return False
        elif switch.item:
            items = await self._items(switch, name)
            item = _named(items, switch.names) if switch.names else _at(items, switch.position)
            if item and item.selected != switch.off and not switch.shows:
                return False
            if name == "temporary" and self._temporary_pressed and self._site.wire:
                if self._site.wire.sends_over_socket:  # No gate could hold an ordinary send back.
                    raise self._failure(name, "the page does not show that the chat is temporary")
                self.temporary_unseen = True  # A second press could switch it off again.
                return False
            if item and not item.locked:
                self._temporary_pressed |= name == "temporary"
                await self._picker.pick(switch, item)
                if switch.shows:
                    await self._picker.shows(switch, within_s=TAKES_EFFECT_S)
                return True
        elif not switch.shows and _has_query(self._tab.page.state.url, switch.query):
            return False
        raise self._failure(name, f"{name} is not on offer to this account, or in this chat")

    async def _items(self, menu: Menu, name: str, as_far_as: str | None = None) -> list[Item]:
        items = await self._picker.items(menu, as_far_as=as_far_as)
        if not items:
            await self._tab.page.refresh()
            raise_if_blocked(self._tab, self._site)
        if items is None:
            raise SiteChanged(
                f"{self._site.name}: the menu for {name} did not open ({len(menu.open)} selectors "
                f"tried). It can be repaired in sites/{self._site.name}.toml."
            )
        return items

    def _failure(self, name: str, problem: str) -> ChatError:
        kind = SiteChanged if name == "temporary" else ModelUnavailable
        return kind(f"{self._site.name}: {problem}. Look at the site, or ask without it.")


def _named(items: Sequence[Item], names: Sequence[str], family: str = "") -> Item | None:
    essence = partial(essence_of_model, family=family)
    exact = [item for item in items if item.name in names or item.id in names]
    wanted = [essence(name) for name in names if essence(name)]
    alike = [item for item in items if essence(item.name) in wanted]
    by_id = [item for item in items if any(len(n) > 7 and item.id.endswith(n) for n in names)]
    matches = exact[:1] or alike or by_id
    return matches[0] if len(matches) == 1 else None


def _at(items: Sequence[Item], position: int | None) -> Item | None:
    if position is None:  # With no way to tell several apart, we click none.
        return items[0] if len(items) == 1 else None
    return items[position] if position < len(items) else None


def _has_query(url: str, query: str) -> bool:
    keys = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
    return all(key in keys for key, _ in parse_qsl(query, keep_blank_values=True))
