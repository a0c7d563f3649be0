"""What each of the real apps answers."""

TABLE = "| a | b |\n| --- | --- |\n| 1 | 2 |"
CODE = "```python\ndef f():\n    return 1\n```"


def whole_reply(message, turn):
    return f"Turn {turn}: you said **{message}**.\n\n{TABLE}\n\n{CODE}\n\nThat is all for now."


def pieces_of_reply(message, turn):
    if message == "count":
        try:
            yield from (f"{number} " for number in range(100_000))
        finally:
            print("stopped", flush=True)
    text = whole_reply(message, turn)
    yield from (text[start : start + 6] for start in range(0, len(text), 6))
