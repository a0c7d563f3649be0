"""A stock Gradio chat."""

import sys
import threading

import gradio
from replies import pieces_of_reply


def reply(message, history):
    text = ""
    for piece in pieces_of_reply(message, len(history) // 2 + 1):
        yield (text := text + piece)
        threading.Event().wait(0.05)


chat = gradio.ChatInterface(reply, analytics_enabled=False)
chat.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]), quiet=True)
