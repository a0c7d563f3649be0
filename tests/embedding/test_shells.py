"""`cdpchat.sync` and `cdpchat.aio`: the same calls, and whatever interrupts them stops the site."""

import asyncio
import inspect
import signal
import subprocess
import sys
import threading

import pytest
import trio

import cdpchat
from tests.frontends.support import posix_only, read_until
from tests.selection import matrix
from tests.standins import Gate

pytestmark = pytest.mark.usefixtures("attached")


def calls_of(owner):
    members = inspect.getmembers(owner, inspect.isfunction)
    return {n: list(inspect.signature(f).parameters) for n, f in members if not n.startswith("_")}


def test_they_have_the_same_calls():
    assert calls_of(cdpchat.sync.Client) == calls_of(cdpchat.Client) | {"close": ["self"]}
    assert calls_of(cdpchat.aio.Client) == calls_of(cdpchat.Client) | {"aclose": ["self"]}


def test_a_script_asks_lists_stops_and_leaves_no_thread(perplexity):
    perplexity.reply("Whole.")
    perplexity.reply("So far", Gate())
    with cdpchat.sync.connect() as chat:
        answer = chat.ask("perplexity", "One", session="s")
        with chat.stream("perplexity", "Two", session="s") as turn:
            next(event for event in turn if isinstance(event, cdpchat.TextDelta))
            assert turn.text == "So far"
        with pytest.raises(cdpchat.InvalidRequest, match="no provider"):
            chat.ask("nowhere", "Three")
        (session,), sites = chat.sessions(), {each.name: each for each in chat.providers()}
    assert (answer.text, turn.answer.state, len(perplexity.stops)) == ("Whole.", "stopped", 1)
    assert (session.name, session.turn_id) == ("s", turn.id)
    assert (sites["perplexity"].url, "research" in sites["gemini"].modes) == (perplexity.url, True)
    with pytest.raises(cdpchat.InvalidRequest, match="closed"):
        chat.ask("perplexity", "Four")
    turn.stop()
    for thread in [each for each in threading.enumerate() if each.name == "cdpchat"]:
        thread.join(30)
        assert not thread.is_alive()


def test_a_cancelled_task_has_stopped_the_site_when_it_ends(perplexity):
    perplexity.reply("So far", Gate())

    async def main():
        async with cdpchat.aio.connect() as chat:
            task = asyncio.create_task(chat.ask("perplexity", "One"))
            await asyncio.to_thread(trio.run, perplexity.asked)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert len(perplexity.stops) == 1
            return await chat.ask("perplexity", "Two")

    assert asyncio.run(main()).text == "Echo: Two"


def test_a_wait_for_an_event_that_times_out_loses_none(perplexity):
    perplexity.reply("One", gate := Gate(), " two")

    async def main():
        async with cdpchat.aio.connect() as chat, chat.stream("perplexity", "Hi") as turn:
            while not isinstance(await anext(turn), cdpchat.TextDelta):
                pass
            with pytest.raises(TimeoutError):
                while True:
                    await asyncio.wait_for(anext(turn), 0.01)
            gate.open()
            return [event.text async for event in turn if isinstance(event, cdpchat.TextDelta)]

    assert asyncio.run(main()) == [" two"]


BLOCKS = "chat.ask('perplexity', 'One')"
LEAVES = "turn = chat.start('perplexity', 'One'); input()"


@posix_only
@pytest.mark.parametrize("call", [BLOCKS, matrix(LEAVES)], ids=["in a call", "at exit"])
async def test_ctrl_c_stops_the_site(perplexity, call):
    perplexity.reply("So far", Gate())
    program = f"import cdpchat; chat = cdpchat.sync.connect(); {call}"
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = await trio.lowlevel.open_process([sys.executable, "-c", program], **pipes)
    try:
        await perplexity.asked()
        process.send_signal(signal.SIGINT)
        await read_until(process.stderr, b"KeyboardInterrupt")
        await process.wait()
    finally:
        process.kill()
    assert len(perplexity.stops) == 1


@pytest.mark.lengthy
def test_in_a_jupyter_kernel(perplexity, tmp_path, monkeypatch):
    from jupyter_client.manager import start_new_kernel

    for name in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    perplexity.reply("So far", Gate())
    manager, kernel = start_new_kernel()

    def cell(code):
        return kernel.execute_interactive(code, timeout=60)["content"]["status"]

    try:
        assert cell("import cdpchat; chat = cdpchat.sync.connect()") == "ok"
        kernel.execute("chat.ask('perplexity', 'One')", stop_on_error=False)
        trio.run(perplexity.asked)
        manager.interrupt_kernel()
        assert kernel.get_shell_msg(timeout=60)["content"]["ename"] == "KeyboardInterrupt"
        assert len(perplexity.stops) == 1
        assert cell("assert chat.ask('perplexity', 'Two').text == 'Echo: Two'") == "ok"
        asks = "async with cdpchat.aio.connect() as other: await other.ask('perplexity', 'Three')"
        assert cell(asks) == "ok"
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel()
    assert perplexity.prompts == ["One", "Two", "Three"]
