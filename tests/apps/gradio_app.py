"""A stock Gradio chat. It runs in its own environment, and prints its address and its events."""

import threading

import gradio

TABLE = "| a | b |\n| --- | --- |\n| 1 | 2 |"
CODE = "```python\ndef f():\n    return 1\n```"


def reply(message, history):
    if message == "count":
        try:
            for number in range(1, 100_000):
                yield " ".join(map(str, range(number + 1)))
                threading.Event().wait(0.05)
        finally:
            print("stopped", flush=True)
        return
    text = f"Turn {len(history) // 2 + 1}: you said **{message}**.\n\n{TABLE}\n\n{CODE}"
    for end in [*range(6, len(text), 6), len(text)]:
        yield text[:end]
        threading.Event().wait(0.05)


chat = gradio.ChatInterface(reply, analytics_enabled=False)
_, url, _ = chat.launch(server_name="127.0.0.1", prevent_thread_lock=True, quiet=True)
print(url, flush=True)
chat.block_thread()
