"""From asyncio: take as much of an answer as comes in so many seconds. The site is then stopped.

python examples/deadline.py demo "Tell a long story." 20
"""

import asyncio
import sys
from contextlib import suppress

import cdpchat


async def main(provider: str, prompt: str, seconds: float) -> None:
    async with cdpchat.aio.connect() as chat, chat.stream(provider, prompt) as turn:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                async for _ in turn:
                    pass
    print(f"{turn.answer.state}: {turn.text}")


asyncio.run(main(sys.argv[1], sys.argv[2], float(sys.argv[3])))
