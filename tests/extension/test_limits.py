"""What the extension refuses, whichever local program asks it."""

import json
import os
import stat
from pathlib import Path

import pytest

import cdpchat
from cdpchat.cdp import CommandError, network, page, runtime, target
from cdpchat.cdp.errors import OffLimits
from cdpchat.extension.places import Places
from cdpchat.settings.home import Home
from tests.library.conftest import sketch
from tests.library.sketch import HOOKS, Sketch
from tests.library.support import failure
from tests.standins.extension import open_link

__all__ = ["sketch"]

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it would write to the user's registry")


def raw(method, **params):
    return (yield {"method": method, "params": params})


async def test_only_its_own_tabs_methods_and_hosts(start, home, sketch, plain):
    sketch.headers = {"set-cookie": "session=canary; HttpOnly; Secure"}
    sketch.draw('post("Hello")')
    (home / "sites/plain.toml").unlink()
    browser = await start(port=True)
    users = await browser.open_tab(sketch.url)
    async with open_link(home) as link:
        made = await link.execute(target.CreateTarget(url="about:blank", background=True))
        listed = (await link.execute(target.GetTargets())).target_infos
        assert [each.url for each in listed if each.url] == ["about:blank"]
        for method in ("attachToTarget", "closeTarget", "getTargetInfo"):
            with pytest.raises(CommandError, match="no such tab"):
                await link.execute(raw(f"Target.{method}", targetId=users))
        with pytest.raises(CommandError, match="does not pass"):
            await link.execute(raw("Storage.getCookies"))

        async with link.open_session(made.target_id) as session:
            heard, take = [], link._take_event
            link._take_event = lambda message, size: (heard.append(message), take(message, size))
            await session.execute(network.Enable())
            async with session.listen(network.LoadingFinished) as ends:
                await session.execute(page.Navigate(url=sketch.url))
                for _ in ("the page", "its post"):
                    await ends.receive()
            for method in ("Network.getCookies", "Network.getAllCookies", "Page.captureScreenshot"):
                with pytest.raises(CommandError, match="does not pass"):
                    await session.execute(raw(method))
            for url in (plain.url, "file:///etc/hosts", "chrome://settings/"):
                with pytest.raises(OffLimits):
                    await session.execute(page.Navigate(url=url))
            with pytest.raises(OffLimits, match=plain.host):
                async with session.wait_for(page.JavascriptDialogOpening):
                    await session.execute(page.Enable())
                    await session.execute(runtime.Evaluate(expression=f"location = '{plain.url}'"))

    assert "responseReceived" in json.dumps(heard)
    assert "canary" not in json.dumps(heard)
    assert "cookie" not in json.dumps(heard).lower()
    address = Path(Places(Home.locate(home)).address_file.read_text())
    assert [stat.S_IMODE(each.stat().st_mode) for each in (address, address.parent)] == [
        0o600,
        0o700,
    ]


async def test_a_sign_in_on_an_unknown_host_is_named(start, home, sketch, plain, site_file):
    (home / "sites/plain.toml").unlink()
    sketch.status, sketch.headers = 302, {"location": plain.url}
    await start()
    async with cdpchat.connect(home=home) as chat:
        barred = await failure(chat.ask("sketch", "Hello"))
        site_file("sketch", url=Sketch.url, page=HOOKS, walls={"sign_in_at": [plain.url]})
    async with cdpchat.connect(home=home) as chat:
        let_in = await failure(chat.ask("sketch", "Hello"))
    assert [(each.code, each.sent) for each in (barred, let_in)] == [("AUTH_REQUIRED", "no")] * 2
    assert (plain.host in barred.message, "sign_in_at" in barred.message) == (True, True)
    assert ("sign_in_at" in let_in.message, plain.prompts) == (False, [])
