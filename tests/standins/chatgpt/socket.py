"""The account's one WebSocket, on which a page subscribes to turns by topic."""

from contextlib import suppress

import trio
from starlette.websockets import WebSocketDisconnect

from ..streaming import relay
from .wire import event, message


def envelope(topic, payload):
    outer = {"type": "conversation-turn-stream", "payload": payload}
    return {"type": "message", "topic_id": topic, "payload": outer}


def item(topic, number, data):
    payload = {
        "type": "stream-item",
        "stream_item_id": f"{topic}-{number}",
        "parent_stream_item_id": f"{topic}-{number - 1}" if number else None,
        "encoded_item": data.decode(),
    }
    return envelope(topic, payload)


_OTHER_CHAT = event({"v": {"message": message("x", "assistant", "Not yours.", end_turn=True)}})


async def serve(websocket, encoders):
    await websocket.accept()
    async with trio.open_nursery() as nursery:
        with suppress(WebSocketDisconnect):
            while True:
                for request in await websocket.receive_json():
                    topic = request["command"]["topic_id"]
                    encoder = next(each for each in encoders if each.topic == topic)
                    nursery.start_soon(_publish, websocket, encoder)
        nursery.cancel_scope.cancel()


async def _publish(websocket, encoder):
    """The first item is a catch-up. Each later one comes twice, around one of another chat."""
    count = 0

    async def write(data):
        nonlocal count
        ours = item(encoder.topic, count, data)
        if count == 0:
            await websocket.send_json([{"type": "reply", "reply": {"catchups": [ours]}}])
        else:
            await websocket.send_json([ours, item("another-turn", count, _OTHER_CHAT), ours])
        count += 1

    with suppress(WebSocketDisconnect, RuntimeError):  # The page went away.
        await relay(encoder.generation, encoder, write, encoder.position)
        await websocket.send_json([envelope(encoder.topic, {"type": "done"})])
