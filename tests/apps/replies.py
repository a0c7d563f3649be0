"""What each of the real apps answers."""

TABLE = "| a | b |\n| --- | --- |\n| 1 | 2 |"
LIST = "- one grey cloud\n- one white cloud"
CODE = "```python\ndef f():\n    return 1\n```"
SAMPLE = f"""## A heading

A paragraph with **bold**, *slanted* and `coded` words, and [a link](https://example.org/page).

1. The first step
2. The second step

> A line that is quoted.

{TABLE}

{CODE}

The end of the answer."""
LINES = "\n".join(f"value_{number} = {number} * 2" for number in range(300))
THOUGHT = "The user wants me to weigh this up, so I shall take my time over it."
FIXED = {"sample": SAMPLE, "code": f"Here it is.\n\n```python\n{LINES}\n```\n\nThat was long."}


def whole_reply(message, turn):
    usual = [f"Turn {turn}: you said **{message}**.", LIST, TABLE, CODE, "That is all for now."]
    return FIXED.get(message) or "\n\n".join(usual)


def pieces_of_reply(message, turn):
    if message == "count":
        try:
            yield from (f"{number} " for number in range(100_000))
        finally:
            print("stopped", flush=True)
    text = whole_reply(message, turn)
    size = max(6, len(text) // 60)
    yield from (text[start : start + size] for start in range(0, len(text), size))
