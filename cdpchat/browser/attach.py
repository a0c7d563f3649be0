"""Browsers that we did not start: where they listen, and what to say when they do not let us in."""

import os
import platform
import re
import sys
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path
from typing import Literal

from attrs import frozen

from cdpchat.browser.find import data_dirs
from cdpchat.cdp import AddressError, CdpError, Connection, open_cdp
from cdpchat.cdp.address import check_address
from cdpchat.cdp.errors import NotAdmitted
from cdpchat.errors import CdpUnavailable, InvalidRequest

APPROVAL_LIMIT_S = 120.0
SWITCH = "chrome://inspect/#remote-debugging"

_PORT_FILE = re.compile(r"\s*([0-9]{1,5})\s+(/[!-~]*)\s*")
_WSL = (
    " This is WSL, whose 127.0.0.1 is not that of Windows. Run cdpchat on Windows, use a Chrome "
    "installed in WSL, or set networkingMode=mirrored in .wslconfig. Keep the debugging port on "
    "loopback: whoever reaches it controls your accounts."
)


class Absent(CdpUnavailable):
    """No browser is there. Unlike a refusal, this may be tried again without pestering anyone."""


@frozen
class Endpoint:
    """The address of a browser, and how we came by it, which decides the advice if it fails."""

    url: str
    kind: Literal["given", "everyday", "dedicated"]

    @property
    def asks_user(self) -> bool:
        """Whether Chrome may want their approval of each connection."""
        return self.kind != "dedicated"

    def open(self) -> AbstractAsyncContextManager[Connection]:
        return open_cdp(self.url, handshake_timeout_s=APPROVAL_LIMIT_S)

    def explain(self, error: CdpError) -> CdpUnavailable:
        why = error.why if isinstance(error, NotAdmitted) else "absent"
        if why == "unanswered":
            return CdpUnavailable(
                f"Chrome did not let cdpchat in within {APPROVAL_LIMIT_S:g} s. If it asks whether "
                "to allow remote debugging, press Allow. Then ask again."
            )
        if why == "refused" and self.kind != "dedicated":
            return CdpUnavailable(
                "Chrome refused the connection, as it does when you deny its request to allow "
                "remote debugging. Ask again, and press Allow."
            )
        if why == "unlisted":
            return CdpUnavailable(
                f"{error}. If debugging was switched on at {SWITCH}, unset CDPCHAT_CDP_URL and set "
                "everyday_chrome = true in config.toml."
            )
        if self.kind == "dedicated":
            return Absent("Chrome has closed. The next question starts it again.")
        if self.kind == "everyday":
            return Absent(
                "Chrome's DevToolsActivePort file is stale: that browser has closed, or its "
                f"debugging is off. Start it, and switch debugging on at {SWITCH}.{_wsl_advice()}"
            )
        return Absent(
            f"No browser answers, so Chrome is closed or listens elsewhere: {error}. Start it with "
            "debugging at that address, or unset CDPCHAT_CDP_URL to let cdpchat start its own."
            + _wsl_advice()
        )


def given_endpoint(url: str) -> Endpoint:
    try:
        return Endpoint(check_address(url).url, "given")
    except AddressError as error:
        raise InvalidRequest(
            f"CDPCHAT_CDP_URL (or cdp_url) is refused: {error}.{_wsl_advice()}"
        ) from None


def everyday_endpoint(data_dir: str) -> Endpoint:
    """Read the port file, which is all that we touch of the user's own profile."""
    folders = (
        [Path(os.path.expanduser(data_dir))]  # noqa: PTH111 - Path's raises on an unknown user.
        if data_dir
        else data_dirs(sys.platform, os.environ, Path.home())
    )
    found = []
    for file in (folder / "DevToolsActivePort" for folder in folders):
        with suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as text:
            found.append((file.stat().st_mtime, text.read(1000)))
    if not found:
        raise Absent(
            f"No Chrome with debugging on was found ({folders[0]} has no DevToolsActivePort). "
            f"Start Chrome 144 or later, and switch it on at {SWITCH}. For a profile elsewhere, "
            f"set everyday_chrome_dir.{_wsl_advice()}"
        )
    # A browser that crashed leaves its file behind, so the latest is the likeliest.
    if not (address := _PORT_FILE.fullmatch(max(found)[1])) or not 0 < int(address[1]) < 2**16:
        raise Endpoint("", "everyday").explain(CdpError())
    return Endpoint(f"ws://127.0.0.1:{address[1]}{address[2]}", "everyday")


def _wsl_advice() -> str:
    in_wsl = sys.platform == "linux" and (
        "WSL_DISTRO_NAME" in os.environ or "microsoft" in platform.release().lower()
    )
    return _WSL if in_wsl else ""
