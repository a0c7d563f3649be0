"""A CDP user's everyday jobs, and the three ways to name a command or an event."""

import base64

import cdp
import pytest

from cdpchat.cdp import CommandError, RawEvent, dom, input_, page, runtime, target

PAGE = "data:text/html,<button id=go onclick=\"console.log('pressed', 2)\">Go</button><p>a<p>b"


@pytest.fixture
async def shown(conn):
    tab = await conn.execute(target.CreateTarget(url="about:blank"))
    async with conn.open_session(tab.target_id) as session:
        await session.execute(page.Enable())
        async with session.wait_for("Page.loadEventFired"):
            await session.execute(page.Navigate(url=PAGE))
        yield session
    await conn.execute(target.CloseTarget(target_id=tab.target_id))


async def test_a_query_a_click_the_console_a_picture_and_a_pdf(shown):
    root = (await shown.execute(dom.GetDocument())).root.node_id
    button = (await shown.execute(dom.QuerySelector(node_id=root, selector="#go"))).node_id
    found = await shown.execute(dom.QuerySelectorAll(node_id=root, selector="p"))
    last = await shown.execute(dom.GetOuterHTML(node_id=found.node_ids[-1]))
    x, y, *_ = (await shown.execute(dom.GetBoxModel(node_id=button))).model.content
    await shown.execute(runtime.Enable())
    async with shown.wait_for(runtime.ConsoleAPICalled) as logged:
        for kind in ("mousePressed", "mouseReleased"):
            press = input_.DispatchMouseEvent(
                type=kind, x=x + 2, y=y + 2, button="left", click_count=1
            )
            await shown.execute(press)
    files = [await shown.execute(each) for each in (page.CaptureScreenshot(), page.PrintToPDF())]

    assert (last.outer_html, [each.value for each in logged.value.args]) == (
        "<p>b</p>",
        ["pressed", 2],
    )
    assert [base64.b64decode(each.data)[1:4] for each in files] == [b"PNG", b"PDF"]


async def test_strings_and_pycdps_classes(shown):
    async with shown.listen("Page.domContentEventFired", cdp.page.LoadEventFired) as events:
        assert await shown.execute("Page.reload", {"ignoreCache": True}) == {}
        first, second = await events.receive(), await events.receive()
    assert (type(first), first.method, list(first.params)) == (
        RawEvent,
        "Page.domContentEventFired",
        ["timestamp"],
    )
    assert isinstance(second, cdp.page.LoadEventFired)
    with pytest.raises(CommandError):
        await shown.execute("Page.noSuchThing")
    with pytest.raises(TypeError, match="is no event"):
        async with shown.listen(page.Navigate):
            pass
