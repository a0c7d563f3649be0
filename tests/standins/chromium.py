"""A real Chromium that can reach nothing but the stand-in server, and a test's own view into it."""

import itertools
import json
import os
import shutil
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import trio
from trio_websocket import open_websocket_url

from .processes import running
from .waiting import PATIENCE_S, patiently

_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
_PATHS = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Google\Chrome\Application\chrome.exe",
]

# Chromium starts these renderers ahead of need. No page can tell, and each costs a process.
LEAN = ["--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup"]


class DevToolsError(Exception):
    pass


class Chromium:
    """Each call makes its own connection, so none of this shares state with the code under test."""

    def __init__(self, process, port, path):
        self.process = process
        self.port = int(port)
        self.cdp_url = f"http://127.0.0.1:{port}"
        self.ws_url = f"ws://127.0.0.1:{port}{path}"
        self._blank = None

    async def call(self, method, **params):
        async with self._connect() as call:
            return await call(method, params)

    async def tabs(self, url=""):
        """Target id -> address, for each tab whose address starts with `url`."""
        targets = (await self.call("Target.getTargets"))["targetInfos"]
        return {
            target["targetId"]: target["url"]
            for target in targets
            if target["type"] == "page" and target["url"].startswith(url)
        }

    async def open_tab(self, url):
        """Open a tab in front, as the user would."""
        return (await self.call("Target.createTarget", url=url))["targetId"]

    async def close_tab(self, tab):
        await self.call("Target.closeTarget", targetId=tab)
        await self.until_closed(tab)

    async def until_closed(self, *tabs):
        """Chrome answers a request to close at once, and lists the tab until its page has gone."""
        with patiently("the tabs to close"):
            while (await self.tabs()).keys() & tabs:  # noqa: ASYNC110
                await trio.sleep(0.01)

    async def call_in(self, tab, method, **params):
        async with self._connect() as call:
            return await call(method, params, await _attach(call, tab))

    async def evaluate(self, tab, expression, world=None):
        """In the page's own world, or in the isolated one of that name."""
        options = {"expression": expression, "returnByValue": True, "awaitPromise": True}
        async with self._connect() as call:
            session = await _attach(call, tab)
            if world:
                place = {"frameId": tab, "worldName": world}
                made = await call("Page.createIsolatedWorld", place, session)
                options["contextId"] = made["executionContextId"]
            reply = await call("Runtime.evaluate", options, session)
        if "exceptionDetails" in reply:
            raise DevToolsError(reply["exceptionDetails"])
        return reply["result"].get("value")

    async def until(self, tab, expression):
        """Wait for an expression to be true, across navigations."""
        with patiently(expression):
            while True:
                with suppress(DevToolsError):
                    if await self.evaluate(tab, f"Boolean({expression})"):
                        return
                await trio.sleep(0.02)

    @asynccontextmanager
    async def watching_downloads(self, folder, *, expected=0):
        """After the block, the list has the name of each download that Chrome began."""
        behaviour = {"behavior": "allow", "downloadPath": str(folder), "eventsEnabled": True}
        names = []

        async def call(id, method, params, enough):
            await socket.send_message(json.dumps({"id": id, "method": method, "params": params}))
            replied = False
            with patiently(method):
                while not replied or len(names) < enough:
                    message = json.loads(await socket.get_message())
                    replied |= message.get("id") == id
                    if message.get("method") == "Browser.downloadWillBegin":
                        names.append(message["params"]["suggestedFilename"])

        async with open_websocket_url(self.ws_url) as socket:
            await call(1, "Browser.setDownloadBehavior", behaviour, 0)
            yield names
            await call(2, "Browser.getVersion", {}, expected)

    async def stop_service_workers(self, tab):
        """Put them to sleep, as Chrome does after half a minute without work."""
        async with self._connect() as call:
            session = await _attach(call, tab)
            await call("ServiceWorker.enable", {}, session)
            await call("ServiceWorker.stopAllWorkers", {}, session)

    async def reset(self, origins):
        """Leave one blank tab, no cookies, and nothing stored for `origins`."""
        others = await self.tabs()
        if others.get(self._blank) == "about:blank":  # A new tab would cost a process.
            del others[self._blank]
        else:
            self._blank = await self.open_tab("about:blank")
        async with self._connect() as call:
            for tab in others:
                with suppress(DevToolsError):  # It may be closing already.
                    await call("Target.closeTarget", {"targetId": tab})
            await self.until_closed(*others)
            await call("Storage.clearCookies", {})
            session = await _attach(call, self._blank)
            kinds = "local_storage,indexeddb,cache_storage,service_workers"
            for origin in origins:
                stored = {"origin": origin, "storageTypes": kinds}
                await call("Storage.clearDataForOrigin", stored, session)

    @asynccontextmanager
    async def _connect(self):
        ids = itertools.count(1)

        async def call(method, params, session=None):
            command = {"id": next(ids), "method": method, "params": params}
            if session:
                command["sessionId"] = session
            with patiently(method):
                await socket.send_message(json.dumps(command))
                while (reply := json.loads(await socket.get_message())).get("id") != command["id"]:
                    pass
            if "error" in reply:
                raise DevToolsError(method, reply["error"])
            return reply["result"]

        async with open_websocket_url(self.ws_url, max_message_size=2**26) as socket:
            yield call


async def _attach(call, tab):
    attached = await call("Target.attachToTarget", {"targetId": tab, "flatten": True})
    return attached["sessionId"]


def find_chromium():
    for candidate in [os.environ.get("CDPCHAT_CHROME"), *_NAMES, *_PATHS]:
        if candidate and (path := shutil.which(candidate)):
            return path
    raise RuntimeError("the tests need Chrome or Chromium: install one, or set CDPCHAT_CHROME")


@contextmanager
def launch_chromium(server, desktop=None, flags=(), *, profile=None, port=True):
    """Headless, unless given a desktop. Background tabs are throttled, as a user's would be."""
    with tempfile.TemporaryDirectory(prefix="standin-", ignore_cleanup_errors=True) as scratch:
        profile = profile or scratch
        Path(profile, "DevToolsActivePort").unlink(missing_ok=True)
        command = [
            find_chromium(),
            f"--user-data-dir={profile}",
            *["--remote-debugging-port=0"] * port,
            f"--host-resolver-rules=MAP * 127.0.0.1:{server.port}, EXCLUDE 127.0.0.1",
            f"--ignore-certificate-errors-spki-list={server.key_pin}",
            "--no-proxy-server",
            "--no-first-run",
            "--no-default-browser-check",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-dev-shm-usage",
            "--disable-gpu",
            "--password-store=basic",
            "--use-mock-keychain",
            "--window-size=1200,800",
            "--ozone-platform=x11" if desktop else "--headless",
            *flags,
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        with running([*command, "about:blank"], env=desktop and desktop.env) as process:
            where = _endpoint(process, Path(profile, "DevToolsActivePort")) if port else (0, "")
            yield Chromium(process, *where)


def _endpoint(process, port_file):
    deadline = time.monotonic() + PATIENCE_S
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            if len(lines := port_file.read_text().split()) == 2:
                return lines
        time.sleep(0.02)
    raise RuntimeError(f"Chromium opened no debugging port (exit status {process.returncode})")
