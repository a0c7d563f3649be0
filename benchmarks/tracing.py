"""Where a send and a finish spend their time: each CDP message, and each job given to a thread."""

import time
from bisect import bisect
from statistics import median

import trio

from cdpchat.cdp.connection import Connection


def record():
    """Returns the list to which (time, what) is added from now on, in this process."""
    notes, sent = [], {}
    calling, take_reply = Connection._calling, Connection._take_reply
    take_event, run_sync = Connection._take_event, trio.to_thread.run_sync

    def note(text):
        notes.append((time.monotonic(), text))

    def noting_call(self, sender, request, *rest):
        params = request["params"]
        ours = f" {params['arguments'][0]['value']}" if "objectId" in params else ""
        sent[len(sent) + 1] = request["method"] + ours
        note(f"-> {sent[len(sent)]}")
        return calling(self, sender, request, *rest)

    def noting_reply(self, message):
        note(f"<- {sent.get(message['id'])}")
        take_reply(self, message)

    def noting_event(self, message, size):
        note(f"<  {message['method']}")
        take_event(self, message, size)

    async def noting_thread(work, *arguments, **options):
        began = time.monotonic()
        result = await run_sync(work, *arguments, **options)
        name = getattr(work, "func", work).__qualname__.replace(".<locals>", "")
        note(f"   {name}, {(time.monotonic() - began) * 1000:.1f} ms in a thread")
        return result

    Connection._calling, Connection._take_reply = noting_call, noting_reply
    Connection._take_event, trio.to_thread.run_sync = noting_event, noting_thread
    return notes


def timeline(title, turns, start):
    """Of the turn whose `title` took the median time. `start` gives when that began."""
    turn = sorted(turns, key=lambda turn: turn["ms"][title])[len(turns) // 2]
    total = turn["ms"][title]
    steps = [((at - start(turn)) * 1000, text) for at, text in turn["notes"]]
    lines = [f"{ms:7.1f}  {text}" for ms, text in steps if 0 <= ms <= total]
    return "\n".join([f"{title}: {total:.1f} ms", *lines])


def token_split(turns):
    """A token's time before its event has reached us, and after."""
    whole, ours = [], []
    for turn in turns:
        events = [at for at, text in turn["notes"] if text.endswith("Network.dataReceived")]
        ours += [(at - events[bisect(events, at) - 1]) * 1000 for at in turn["arrivals"][0]]
        whole += turn["ms"]["tokens"]
    return (
        f"token: {median(whole):.2f} ms, of which {median(ours):.2f} from its event to the caller"
    )
