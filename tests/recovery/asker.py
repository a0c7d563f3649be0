"""A process for the fault test. It takes one order a line, and reports how each begins and ends."""

import json
import sys

import trio

import cdpchat


def report(**fields):
    print(json.dumps(fields), flush=True)


async def carry_out(chat, provider, prompt, session, fault, after_text, delay_s):
    with trio.CancelScope() as scope:
        async with chat.stream(provider, prompt, session=session) as turn:
            report(turn_id=turn.id)
            shown = ""
            async for event in turn:
                if isinstance(event, cdpchat.TextDelta | cdpchat.TextReplace):
                    shown = event.text
                if shown or not (after_text or event == cdpchat.Status("queued")):
                    break
            report(running=True, shown=shown)
            if fault == "cancel":
                scope.deadline = trio.current_time() + delay_s
            await chat.result(turn.id, wait_s=delay_s if fault == "stop" else None)
    return turn.answer


async def main():
    async with cdpchat.connect() as chat:
        while line := await trio.to_thread.run_sync(sys.stdin.readline):
            try:
                report(outcome=(await carry_out(chat, **json.loads(line))).to_json())
            except cdpchat.ChatError as error:
                report(outcome=error.to_json())


trio.run(main)
