"""Every stand-in with each way of reading it, and what its user can do in cdpchat's tab."""

import json

import trio
from attrs import frozen

from cdpchat.settings.sites import builtin_site
from tests.contract.support import WAYS as SHIPPED
from tests.selection import cases
from tests.standins import StandIn
from tests.standins.chromium import Chromium
from tests.standins.switching import link, switch_chat

# The plain site's file has only the required keys.
WAYS = {"plain": ("plain", "page"), **SHIPPED}

HANGS_AFTER_S = 45
# Nobody types a message faster. An Enter that soon after cdpchat's press counts as part of it.
TYPING_S = 0.2

START = "Rivers carry silt down to the sea, where it settles."
REST = " That is how a delta grows."
PRIVATE_CHAT = "5ec2e75e-c2e7-4c2e-8c2e-75ec2e75ec2e"
PRIVATE = "Your test results came back on Tuesday, and all of them were normal."


def every_way(*default):
    """Run a test on these ways by default, as "claude-page" or "plain", and on all with --all."""
    return cases("way", WAYS, default)


@frozen
class Way:
    site: StandIn
    capture: str
    chromium: Chromium

    async def tab(self):
        (tab,) = await self.chromium.tabs(f"https://{self.site.host}")
        return tab

    async def user(self):
        return User(self.site, self.chromium, await self.tab())


@frozen
class User:
    """The person at the browser, with cdpchat's tab in front of them."""

    site: StandIn
    chromium: Chromium
    tab: str

    async def open_chat(self, conversation=""):
        await switch_chat(self.chromium, self.tab, conversation)

    async def sees_link(self, conversation):
        return await self._evaluate(f"Boolean({link(conversation)})")

    async def sees_in_thread(self, text):
        thread = "document.querySelector('main').textContent"
        return await self._evaluate(f"{thread}.includes({json.dumps(text)})")

    async def can_stop_ours(self):
        return await self._evaluate(f"!{link(PRIVATE_CHAT)}.ariaCurrent && !!{self._shown('stop')}")

    async def is_at_dead_address(self, ours):
        lasting = [*map(self.site.address, (ours, PRIVATE_CHAT))]
        if self.site.faults.renames_after_s is None:  # Else it may turn into the passing one.
            lasting.append(self.site.url)
        return await self._evaluate("location.href") not in lasting

    async def until_busy(self):
        await self.until(self._shown("stop"))

    async def press_stop(self):
        await self.until_busy()
        await self._evaluate(f"{self._shown('stop')}?.click()")

    async def send(self, text):
        """Type and press Enter, once the page will take a message."""
        await self.until(f"!{self._shown('stop')} && {self._shown('composer')}")
        await self._evaluate(f"{self._shown('composer')}.focus()")
        await self.chromium.call_in(self.tab, "Input.insertText", text=text)
        await trio.sleep(TYPING_S)
        await press_key(self.chromium, self.tab, "Enter", 13)

    async def reload(self):
        await self._evaluate("window.isOld = true; setTimeout(() => location.reload())")
        await self.until("!window.isOld && document.querySelector('#chats [aria-current]')")

    async def until(self, expression):
        await self.chromium.until(self.tab, expression)

    async def _evaluate(self, expression):
        return await self.chromium.evaluate(self.tab, expression)

    def _shown(self, key):
        name = self.site.name
        hooks = self.site.hooks()[key] if name == "plain" else getattr(builtin_site(name).page, key)
        found = f"document.querySelectorAll({json.dumps(', '.join(hooks))})"
        return f"[...{found}].find((each) => each.checkVisibility())"


async def press_key(chromium, tab, key, code):
    for kind in ("keyDown", "keyUp"):
        await chromium.call_in(
            tab, "Input.dispatchKeyEvent", type=kind, key=key, code=key, windowsVirtualKeyCode=code
        )


def conversations(site):
    return [generation.conversation for generation in site.generations]
