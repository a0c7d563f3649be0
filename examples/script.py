"""A plain script: print an answer as it comes, and then ask a follow-up.

python examples/script.py demo "Name a river."
"""

import sys

import cdpchat

provider, prompt = sys.argv[1:]

with cdpchat.sync.connect() as chat:
    with chat.stream(provider, prompt) as turn:
        for event in turn:
            if isinstance(event, cdpchat.TextDelta):
                print(event.text, end="", flush=True)
            elif isinstance(event, cdpchat.TextReplace):
                print(f"\n(rewritten)\n{event.text}", end="", flush=True)
    shorter = chat.ask(provider, "Now in five words.", session=turn.session)
    print(f"\n{shorter.text}")
