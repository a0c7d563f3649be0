"""The client against a real browser."""

import base64
import os
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
import trio

from cdpchat.browser.launch import throwaway_chrome
from cdpchat.cdp import (
    CommandError,
    Disconnected,
    ListenerOverflow,
    browser,
    fetch,
    inspector,
    network,
    open_cdp,
    page,
    runtime,
    target,
)

NEVER = runtime.Evaluate(expression="report('waiting'); new Promise(() => {})", await_promise=True)


async def evaluate(session, expression):
    reply = await session.execute(runtime.Evaluate(expression=expression, return_by_value=True))
    assert reply.exception_details is None
    return reply.result.value


async def bind(session):
    await session.execute(runtime.Enable())
    await session.execute(runtime.AddBinding(name="report"))


async def leave_in_flight(nursery, session):
    """Start a command that only Disconnected can end, and return once the page is running it."""

    async def wait():
        with pytest.raises(Disconnected):
            await session.execute(NEVER)

    await bind(session)
    async with session.wait_for(runtime.BindingCalled):
        nursery.start_soon(wait)


async def is_attached(conn, tab):
    return (await conn.execute(target.GetTargetInfo(target_id=tab))).target_info.attached


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_http_address_leads_to_the_websocket(chrome_url, host):
    async with open_cdp(f"http://{host}:{urlsplit(chrome_url).port}") as conn:
        assert conn.url == chrome_url.replace("127.0.0.1", host)
        assert (await conn.execute(browser.GetVersion())).protocol_version == "1.3"
        assert not conn.closed
    assert conn.closed
    with pytest.raises(Disconnected):
        await conn.execute(browser.GetVersion())


async def test_address_of_another_run_is_refused(chrome_url):
    with pytest.raises(Disconnected, match="restarts"):
        async with open_cdp(chrome_url.rpartition("/")[0] + "/another-run"):
            pass


async def test_refused_command(conn):
    with pytest.raises(CommandError, match=r"Target\.attachToTarget") as caught:
        async with conn.open_session("no such tab"):
            pass
    assert caught.value.code == -32602
    assert "No target" in caught.value.message
    await conn.execute(browser.GetVersion())


async def test_network_and_fetch_types_fit_a_real_page_load(session, nursery):
    async def serve(stream):
        if await stream.receive_some():
            await stream.send_all(b"HTTP/1.1 201 Created\r\nContent-Type: text/plain\r\n\r\nhello")

    listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
    nursery.start_soon(trio.serve_listeners, serve, listeners)
    url = f"http://127.0.0.1:{listeners[0].socket.getsockname()[1]}/"
    await session.execute(page.Enable())
    await session.execute(network.Enable())
    async with (
        session.wait_for(network.ResponseReceived) as received,
        session.wait_for(page.FrameNavigated) as navigated,
        session.wait_for(page.LoadEventFired),
    ):
        await session.execute(page.Navigate(url=url))
    assert navigated.value.frame == (await session.execute(page.GetFrameTree())).frame_tree.frame
    response = received.value.response
    assert (response.url, response.status, response.mime_type) == (url, 201, "text/plain")
    assert response.headers == {"Content-Type": "text/plain"}

    await session.execute(fetch.Enable(patterns=[fetch.RequestPattern(url_pattern="*/ask")]))
    async with session.wait_for(fetch.RequestPaused) as paused:
        await evaluate(session, "void fetch('/ask', {method: 'POST', body: 'private'})")
    (entry,) = paused.value.request.post_data_entries
    assert base64.b64decode(entry.bytes) == b"private"
    assert "private" not in repr(paused.value)
    assert entry.bytes not in repr(paused.value)
    async with session.listen(network.LoadingFailed) as failures:
        refuse = fetch.FailRequest(request_id=paused.value.request_id, error_reason="Aborted")
        await session.execute(refuse)
        assert (await failures.receive()).request_id == paused.value.network_id


async def test_slow_listener_misses_nothing_and_overflow_is_its_own(session):
    await bind(session)
    async with (
        session.listen(runtime.BindingCalled) as roomy,
        session.listen(runtime.BindingCalled, max_unread=10) as cramped,
    ):
        await evaluate(session, "for (let i = 0; i < 2000; i++) report(`${i}`)")
        assert [int((await roomy.receive()).payload) for _ in range(2000)] == list(range(2000))
        seen = []
        with pytest.raises(ListenerOverflow):
            async for event in cramped:
                seen.append(int(event.payload))
                await evaluate(session, "report('-1')")  # There is room again, but also a gap.
        assert seen == list(range(10))


async def test_sessions_hear_only_their_own_events(conn, tab, session):
    async with conn.open_session(tab) as other:
        await other.execute(page.Enable())
        await bind(session)
        async with session.listen(runtime.BindingCalled, page.NavigatedWithinDocument) as events:
            async with other.wait_for(page.NavigatedWithinDocument):
                await evaluate(other, "location.hash = 'moved'")
            await evaluate(session, "report('mine')")
            assert isinstance(await events.receive(), runtime.BindingCalled)


async def test_message_of_64_mb(session):
    assert await evaluate(session, "'x'.repeat(2 ** 26)") == "x" * 2**26


async def test_lone_surrogates_travel_both_ways(session):
    text = "a\ud83d b\ude00 😀"
    assert await evaluate(session, f"['{text}', '{text}'.length]") == [text, 8]


async def test_closing_the_tab_fails_commands_and_listeners(conn, tab, session):
    async with session.listen(runtime.BindingCalled) as events:
        async with trio.open_nursery() as nursery:
            await leave_in_flight(nursery, session)
            await conn.execute(target.CloseTarget(target_id=tab))
        assert session.closed
        assert (await events.receive()).payload == "waiting"
        with pytest.raises(Disconnected):
            await events.receive()
    with pytest.raises(Disconnected):
        async with session.wait_for(page.LoadEventFired):
            pass
    await conn.execute(browser.GetVersion())


async def test_crash_fails_commands_and_later_sessions(conn, tab, session):
    async with session.wait_for(inspector.TargetCrashed), trio.open_nursery() as nursery:
        await leave_in_flight(nursery, session)
        with suppress(Disconnected):
            await session.execute(page.Navigate(url="chrome://kill"))
    with pytest.raises(Disconnected, match="crashed"):
        async with conn.open_session(tab):
            pass


async def test_browser_exit_fails_everything():
    async with throwaway_chrome(os.environ.get("CDPCHAT_CHROME")) as url, open_cdp(url) as conn:
        created = await conn.execute(target.CreateTarget(url="about:blank"))
        async with conn.open_session(created.target_id) as session, trio.open_nursery() as nursery:
            await leave_in_flight(nursery, session)
            with suppress(Disconnected):
                await conn.execute(browser.Close())
        await conn.wait_closed()
        with pytest.raises(Disconnected, match="lost"):
            await conn.execute(browser.GetVersion())


async def test_leaving_a_session_fails_its_commands_and_keeps_the_tab(conn, tab):
    async with trio.open_nursery() as nursery, conn.open_session(tab) as session:
        await leave_in_flight(nursery, session)
        assert await is_attached(conn, tab)
    assert not await is_attached(conn, tab)


async def test_cancelling_at_any_step_leaves_no_session(conn, tab, monkeypatch):
    monkeypatch.setattr("cdpchat.cdp.connection.DETACH_GRACE", 30)  # The machine may be busy.

    async def use():
        async with conn.open_session(tab) as session:
            await evaluate(session, "1")

    for steps in range(30):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(use)
            for _ in range(steps):
                await trio.lowlevel.checkpoint()
            nursery.cancel_scope.cancel()
        assert not await is_attached(conn, tab)
        assert (conn._calls, conn._sessions) == ({}, {})


async def test_shielded_clean_up_can_still_execute(chrome_url, tab):
    with trio.CancelScope() as scope:
        async with open_cdp(chrome_url) as conn, conn.open_session(tab) as session:
            try:
                scope.cancel()
                await trio.sleep_forever()
            finally:
                with trio.CancelScope(shield=True):
                    answer = await evaluate(session, "6 * 7")
    assert scope.cancelled_caught
    assert answer == 42


@pytest.mark.parametrize(
    "error", [OSError("mine"), trio.TooSlowError(), ExceptionGroup("mine", [KeyError()])]
)
async def test_exception_of_the_body_comes_out_as_it_is(chrome_url, tab, error):
    with pytest.raises(type(error)) as caught:
        async with (
            open_cdp(chrome_url) as conn,
            conn.open_session(tab) as session,
            session.wait_for(page.LoadEventFired),
        ):
            raise error
    assert caught.value is error


async def test_pycdp_commands(conn, tab, session):
    import cdp

    result, _ = await session.execute(cdp.runtime.evaluate("6 * 7"))
    assert isinstance(result, cdp.runtime.RemoteObject)
    assert result.value == 42
    assert tab in [info.target_id for info in await conn.execute(cdp.target.get_targets())]
    enable = cdp.page.enable()
    assert await session.execute(enable) is None
    with pytest.raises(ValueError, match="only once"):
        await session.execute(enable)
    with pytest.raises(CommandError):
        await conn.execute(cdp.target.activate_target(cdp.target.TargetID("no such tab")))
