"""One page for all these tests. Its browser is its own, since the kit's is reset after each."""

import pytest
import trio
from starlette.responses import HTMLResponse

from tests.standins import launch_chromium, serve

from .page import HOST, Page

STRICTEST = "default-src 'none'; require-trusted-types-for 'script'; trusted-types 'none'"


class Blank:
    """A site for the kit's server: an empty page, which at /strict forbids all that it can."""

    host = HOST
    extra_hosts = ()

    async def app(self, scope, receive, send):
        headers = {"content-security-policy": STRICTEST} if scope["path"] == "/strict" else {}
        await HTMLResponse("<!doctype html><body>", headers=headers)(scope, receive, send)

    def attach(self, nursery):
        pass

    def detach(self):
        pass


@pytest.fixture(scope="package")
def page():
    with serve() as server, server.mount(Blank()), launch_chromium(server) as browser:
        page = Page(browser, trio.run(browser.open_tab, f"https://{HOST}/"))
        trio.run(page.install)
        yield page


@pytest.fixture(params=[(".q",), ()], ids=["question selector", "no question selector"])
def questions(request):
    return request.param
