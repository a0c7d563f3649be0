"""The real client and policy over scripted turns, for the tests of programs that embed cdpchat.

It touches no disk and no browser, and runs under Trio's mock clock:

    script = cdpchat.testing.Script()
    script.reply("perplexity", "Can", Delay(600), "berra")
    async with cdpchat.testing.connect(script) as chat:
        answer = await chat.ask("perplexity", "The capital of Australia?")
    assert script.prompts == ["The capital of Australia?"]
"""

from cdpchat.testing.backend import connect
from cdpchat.testing.script import Delay, Script, SentPrompt

__all__ = ["Delay", "Script", "SentPrompt", "connect"]
