"""The client against a peer that says what no browser of today would."""

from contextlib import suppress

import pytest
import trio
import trio.testing

from cdpchat.cdp import (
    Disconnected,
    ListenerOverflow,
    ProtocolError,
    browser,
    input_,
    network,
    page,
    runtime,
    target,
)
from cdpchat.cdp.fast import shortcut


async def finished(peer, **params):
    await peer.send(method="Network.loadingFinished", params=params)


async def test_unknown_events_fields_and_enum_values(wired):
    conn, peer = wired
    async with conn.listen(network.LoadingFinished, page.JavascriptDialogOpening) as events:
        await peer.send(method="Future.happened", params={"x": 1})
        await peer.send(method="Future.happenedPlainly")
        await peer.send(id=10**6, result={})
        await peer.send(method="Network.loadingFinished", params={}, sessionId="not ours")
        await finished(peer, requestId="1", novelty={"a": []})
        dialog = {"type": "hologram", "message": ""}
        await peer.send(method="Page.javascriptDialogOpening", params=dialog)
        assert await events.receive() == network.LoadingFinished(request_id="1")
        assert (await events.receive()).type == "hologram"


@pytest.mark.parametrize(
    ("params", "complaint"), [({}, "no field 'requestId'"), ({"requestId": None}, "wrong kind")]
)
async def test_malformed_event_is_reported_in_its_place(wired, params, complaint):
    conn, peer = wired
    async with conn.listen(network.LoadingFinished) as events:
        await finished(peer, **params)
        await finished(peer, requestId="next")
        with pytest.raises(ProtocolError, match=complaint):
            await events.receive()
        assert (await events.receive()).request_id == "next"


async def test_malformed_reply_fails_only_its_command(wired, nursery):
    import cdp

    conn, peer = wired
    for command in (target.CreateTarget(url=""), cdp.target.create_target("")):
        nursery.start_soon(peer.answer)
        with pytest.raises(ProtocolError, match=r"Target\.createTarget with no field 'targetId'"):
            await conn.execute(command)
    assert not conn.closed


@pytest.mark.parametrize(
    "text", ["not JSON", "[]", "7", "{}", '{"id": 1}', '{"id": 1, "error": 3}']
)
async def test_message_that_is_not_cdp_ends_the_connection(wired, nursery, text):
    conn, peer = wired

    async def babble():
        await peer.receive()
        await peer.websocket.send_message(text)

    nursery.start_soon(babble)
    with pytest.raises(Disconnected, match="not CDP"):
        await conn.execute(browser.GetVersion())


async def test_unread_bytes_are_bounded_too(wired, nursery, monkeypatch):
    monkeypatch.setattr("cdpchat.cdp.listener.MAX_UNREAD_BYTES", 2500)
    conn, peer = wired
    async with conn.listen(network.LoadingFinished) as events:
        for _ in range(5):  # What has been read does not count.
            await finished(peer, requestId="x" * 1000)
            await events.receive()
        for _ in range(3):
            await finished(peer, requestId="x" * 1000)
        nursery.start_soon(peer.answer)
        await conn.execute(page.Enable())
        await events.receive()
        await events.receive()
        with pytest.raises(ListenerOverflow):
            await events.receive()


async def test_events_before_a_hang_up_are_delivered(wired):
    conn, peer = wired
    async with conn.listen(network.LoadingFinished) as events:
        for number in range(50):
            await finished(peer, requestId=str(number))
        await trio.aclose_forcefully(peer.websocket)
        await conn.wait_closed()
        for number in range(50):
            assert (await events.receive()).request_id == str(number)
        with pytest.raises(Disconnected):
            await events.receive()


async def test_only_unset_fields_are_left_out(wired):
    conn, peer = wired
    arguments = [runtime.CallArgument(value=v) for v in (0, False, {"snake_key": None})]
    command = runtime.CallFunctionOn(
        function_declaration="", arguments=arguments, await_promise=False
    )
    async with trio.open_nursery() as nursery:
        nursery.start_soon(conn.execute, command)
        request = await peer.answer(result={"type": "undefined"})
    assert request["params"] == {
        "functionDeclaration": "",
        "arguments": [{"value": 0}, {"value": False}, {"value": {"snake_key": None}}],
        "awaitPromise": False,
    }


async def test_cancelled_commands_are_sent_whole_or_not_at_all(wired, nursery):
    conn, peer = wired
    text = "x" * 2**23
    # The peer is not reading, so the socket fills up part of the way through one of these.
    async with trio.open_nursery() as senders:
        for _ in range(8):
            senders.start_soon(conn.execute, input_.InsertText(text=text))
        await trio.testing.wait_all_tasks_blocked()
        senders.cancel_scope.cancel()
    assert conn._calls == {}

    sent = []

    async def catch_up():
        while (request := await peer.answer())["method"] == "Input.insertText":
            sent.append(request["params"]["text"] == text)

    nursery.start_soon(catch_up)
    await conn.execute(page.Enable())
    assert all(sent)
    assert 0 < len(sent) < 8


async def test_silent_browser_cannot_hold_up_leaving_a_session(wired, nursery):
    conn, peer = wired

    async def attach():
        await peer.answer(sessionId="s")
        await peer.answer()

    nursery.start_soon(attach)
    async with conn.open_session("tab") as session:
        pass
    assert session.closed
    assert (await peer.receive())["method"] == "Target.detachFromTarget"
    assert (conn._calls, conn._sessions) == ({}, {})


async def test_a_shortcut_keeps_the_order_of_events(wired, nursery):
    conn, peer = wired
    seen, go_on = [], trio.Event()

    async def consume(events):
        with suppress(Disconnected):
            async for event in events:
                await go_on.wait()
                seen.append(f"queued {event.request_id}")

    async def report(method, request_id):
        await peer.send(method=method, params={"requestId": request_id, "errorText": ""})
        await trio.testing.wait_all_tasks_blocked(0.02)

    async with conn.listen(network.LoadingFinished, network.LoadingFailed) as events:
        shortcut(events, network.LoadingFinished, lambda event: seen.append(event.request_id))
        nursery.start_soon(consume, events)
        await trio.testing.wait_all_tasks_blocked()
        await report("Network.loadingFinished", "1")
        await report("Network.loadingFailed", "2")
        await report("Network.loadingFinished", "3")
        go_on.set()
        await trio.testing.wait_all_tasks_blocked()
        await report("Network.loadingFinished", "4")

    assert seen == ["1", "queued 2", "queued 3", "4"]


async def test_a_failing_shortcut_fails_its_listener_and_not_the_connection(wired, nursery):
    conn, peer = wired

    async def report():
        await trio.testing.wait_all_tasks_blocked()
        await finished(peer, requestId="1")

    async with conn.listen(network.LoadingFinished) as events:
        shortcut(events, network.LoadingFinished, lambda event: event.no_such_field)
        nursery.start_soon(report)
        with pytest.raises(AttributeError, match="no_such_field"):
            await events.receive()
    assert not conn.closed
