"""A stock Chainlit chat."""

import asyncio

import chainlit
from replies import pieces_of_reply


@chainlit.on_message
async def reply(message):
    turn = chainlit.user_session.get("turn", 0) + 1
    chainlit.user_session.set("turn", turn)
    answer = chainlit.Message(content="")
    for piece in pieces_of_reply(message.content, turn):
        await answer.stream_token(piece)
        await asyncio.sleep(0.05)
    await answer.send()
