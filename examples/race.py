"""Ask several sites at once. The first whole answer wins, and the others are stopped.

python examples/race.py "Why is the sky blue?" gemini perplexity claude
"""

import sys

import trio

import cdpchat


async def first_answer(prompt: str, providers: list[str]) -> cdpchat.Answer | None:
    winner = None

    async def enter(provider: str) -> None:
        nonlocal winner
        try:
            answer = await chat.ask(provider, prompt)
        except cdpchat.ChatError as error:
            print(f"{provider} is out: {error.code}", file=sys.stderr)
            return
        if answer.state == "complete" and winner is None:
            winner = answer
            nursery.cancel_scope.cancel()

    async with cdpchat.connect() as chat, trio.open_nursery() as nursery:
        for provider in providers:
            nursery.start_soon(enter, provider)
    return winner


if __name__ == "__main__":
    best = trio.run(first_answer, sys.argv[1], sys.argv[2:])
    if best is None:
        sys.exit("No site gave a whole answer.")
    print(f"{best.provider}: {best.text}")
