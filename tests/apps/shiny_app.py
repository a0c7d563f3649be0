"""A stock Shiny chat."""

import asyncio

from replies import pieces_of_reply
from shiny.express import ui

turns = []
chat = ui.Chat("chat")
chat.ui(messages=["Hello! How can I help you today?"])


async def slowly(pieces):
    for piece in pieces:
        yield piece
        await asyncio.sleep(0.05)


@chat.on_user_submit
async def reply(prompt: str):
    turns.append(prompt)
    await chat.append_message_stream(slowly(pieces_of_reply(prompt, len(turns))))
