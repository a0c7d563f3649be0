"""A NiceGUI chat, with one line of input and no control."""

import asyncio
import sys

from nicegui import ui
from replies import pieces_of_reply


@ui.page("/")
def page():
    turns = []

    async def send():
        turns.append(box.value)
        box.value = ""
        with thread:
            ui.chat_message(turns[-1], name="You", sent=True)
            with ui.chat_message(name="Bot", stamp="now"):
                body = ui.markdown("")
            spinner = ui.spinner(type="dots")
        for piece in pieces_of_reply(turns[-1], len(turns)):
            body.content += piece
            await asyncio.sleep(0.05)
        spinner.delete()

    thread = ui.column().classes("w-full items-stretch")
    with ui.footer():
        box = ui.input(placeholder="message").classes("w-full").on("keydown.enter", send)


ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)
