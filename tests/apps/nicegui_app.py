"""A NiceGUI chat, with one line of input and no control."""

import asyncio
import sys

from nicegui import ui
from replies import pieces_of_reply


def list_chats():
    with ui.left_drawer(value=True):
        ui.link("Forty turns", "/stored/40")


@ui.page("/stored/{count}")
async def stored(count: int):
    """An old conversation, which comes over the socket: ten turns for each scroll to the top."""
    left = list(range(count))

    def load(event=None):
        if event and event.vertical_position > 0:
            return
        for _ in range(min(10, len(left))):
            with thread, ui.chat_message(name="Bot") as answer:
                ui.markdown(f"Turn **{left.pop()}**")
            answer.move(thread, 0)
            ui.chat_message("yes\nplease", name="You", sent=True).move(thread, 0)
        if left:
            pane.scroll_to(pixels=500)

    list_chats()
    with ui.scroll_area(on_scroll=load).classes("h-96") as pane:
        thread = ui.column().classes("w-full items-stretch")
    ui.input()
    await ui.context.client.connected()
    load()


@ui.page("/")
def page():
    list_chats()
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
