"""Finding the browser, opening the sites in it, and learning which are ready to be asked."""

from collections.abc import Sequence

from cdpchat import demo
from cdpchat.browser.find import find_chrome
from cdpchat.chat.service import open_service
from cdpchat.errors import ChatError
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home
from cdpchat.settings.sites import site_names


def find_browser(home: Home) -> str:
    """Say which browser would be used. Starts nothing."""
    config = load_config(home)
    if config.cdp_url:
        return "the running one that CDPCHAT_CDP_URL or cdp_url names"
    if config.extension:
        return "your own, through the extension"
    if config.everyday_chrome:
        return "your own, by its debugging switch"
    return str(find_chrome(config.chrome or None))


def has_chosen_browser(home: Home) -> bool:
    """Whether a setting names a way into Chrome, or our own profile is in use."""
    config = load_config(home)
    return any(
        (config.cdp_url, config.extension, config.everyday_chrome, home.profile_dir.exists())
    )


def sites_with_accounts(home: Home) -> list[str]:
    return [name for name in site_names(home) if name != demo.NAME]


async def reach_browser() -> None:
    """Start it if need be, so that a failure comes once and not for each site."""
    async with open_service() as service:
        await service.reach_browser()


async def open_sites(names: Sequence[str]) -> None:
    async with open_service() as service:
        await service.login(names)


async def check_sites(names: Sequence[str]) -> dict[str, ChatError | None]:
    async with open_service() as service:
        return await service.readiness(names)
