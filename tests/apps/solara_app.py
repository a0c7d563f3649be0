"""Solara's chat box, which has the newest message first in its document."""

import time

import solara
import solara.lab
from replies import pieces_of_reply

messages = solara.reactive([])


@solara.lab.task
def reply(message):
    earlier, text = [*messages.value, (True, message)], ""
    messages.value = earlier
    for piece in pieces_of_reply(message, (len(earlier) + 1) // 2):
        text += piece
        messages.value = [*earlier, (False, text)]
        time.sleep(0.05)


@solara.component
def Page():
    with solara.lab.ChatBox():
        for is_users, text in messages.value:
            with solara.lab.ChatMessage(user=is_users, classes=["mine" if is_users else "bot"]):
                solara.Markdown(text)
    if reply.pending:
        solara.ProgressLinear()
    solara.lab.ChatInput(send_callback=reply, disabled=reply.pending)
