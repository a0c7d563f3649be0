"""A Panel chat, whose message box and messages lie several shadow roots deep."""

import asyncio
import itertools

import panel as pn
from replies import pieces_of_reply

pn.extension(inline=True)
turns = itertools.count(1)


async def answer(message):
    text = ""
    for piece in pieces_of_reply(message, next(turns)):
        text += piece
        yield text
        await asyncio.sleep(0.05)


pn.chat.ChatInterface(callback=answer).servable()
