"""A worker between the page and the network changes nothing for the caller."""

import pytest

from cdpchat.cdp import Session, runtime
from tests.standins import Drop, Gate, Painted

from .support import Live, codes, failure, only_tab, ways
from .test_sending import GZIPPED, SENDS_AGAIN

START, REST = "The stream begins with this sentence.", " It goes on."
START_REWRITING = """new Promise((resolve) => {
  navigator.serviceWorker.onmessage = () => resolve();
  navigator.serviceWorker.controller.postMessage("rewrite");
})"""
INSTALL_UPDATE = """navigator.serviceWorker.register(
  trustedTypes.createPolicy("update", { createScriptURL: (url) => url })
    .createScriptURL("/service-worker.js?waits"),
  { scope: "/" },
).then((registration) => void (window.registration = registration))"""
WAKE_UPDATE = START_REWRITING.replace("navigator.serviceWorker.controller", "registration.waiting")
either_worker = pytest.mark.parametrize("worker", ["service_worker", "web_worker"])


async def with_worker(chat, chromium, site, worker):
    """Returns the tab, and a session in it, once the worker is in place."""
    setattr(site.faults, worker, True)
    first = await chat.ask(site.name, "First")
    tab = await only_tab(chromium, site)
    if worker == "service_worker":
        await chromium.until(tab, "navigator.serviceWorker.controller")
    return tab, first.session


@either_worker
async def test_the_answer_comes_by_the_wire_and_can_be_stopped(chat, chromium, perplexity, worker):
    _, session = await with_worker(chat, chromium, perplexity, worker)
    perplexity.reply("**Whole**", " and exact.")
    perplexity.reply(START, Gate())

    answer = await chat.ask("perplexity", "Second", session=session)
    async with chat.stream("perplexity", "In a new chat") as turn:
        await Live(turn).until(START)

    assert (answer.text, answer.capture, codes(answer)) == ("**Whole** and exact.", "wire", [])
    assert (turn.answer.state, turn.answer.capture, codes(turn.answer)) == ("stopped", "wire", [])
    assert perplexity.generations[-1].stopped


@either_worker
@ways("page", matrix=["plain"])
async def test_a_stream_that_the_page_aborts_at_its_end_is_whole(chat, chromium, way, worker):
    _, session = await with_worker(chat, chromium, way.site, worker)

    answer = await chat.ask(way.provider, "Second", session=session)

    assert (answer.state, answer.text, codes(answer)) == ("complete", "Echo: Second", [])


@either_worker
@ways("page", "plain", matrix=["wire"])
async def test_a_stream_that_breaks_behind_it_is_truncated(chat, chromium, way, worker):
    way.site.faults.reconnects = False
    _, session = await with_worker(chat, chromium, way.site, worker)
    way.site.reply(START, Painted(), Drop(), REST)

    answer = await chat.ask(way.provider, "Second", session=session)

    assert (answer.state, answer.text) == ("truncated", START)


@pytest.mark.parametrize("asleep", [False, True], ids=["awake", "asleep"])
async def test_a_second_send_is_held_back_behind_a_service_worker(
    chat, chromium, perplexity, asleep
):
    tab, session = await with_worker(chat, chromium, perplexity, "service_worker")
    await chromium.evaluate(tab, SENDS_AGAIN % GZIPPED)
    if asleep:
        await chromium.stop_service_workers(tab)
    perplexity.reply("Once", gate := Gate(), " only.")

    turn = await chat.start("perplexity", "Second", session=session)
    await chromium.until(tab, "window.fates?.length === 5")
    gate.open()

    assert (await chat.result(turn.id)).text == "Once only."
    assert await chromium.evaluate(tab, "fates") == ["held"] * 5
    assert perplexity.prompts == ["First", "Second"]


@pytest.mark.parametrize("rewrites", [False, True], ids=["forwards", "rewrites"])
async def test_a_guests_send_is_held_back_behind_a_service_worker(
    chat, chromium, perplexity, site_file, rewrites
):
    tab, session = await with_worker(chat, chromium, perplexity, "service_worker")
    if rewrites:
        await chromium.evaluate(tab, START_REWRITING)
    site_file("perplexity", min_interval_s=0, wire={"guest": ["/rest/sse/perplexity_ask"]})

    error = await failure(chat.ask("perplexity", "Second", session=session))

    assert (error.code, error.sent, perplexity.prompts) == ("AUTH_REQUIRED", "no", ["First"])


@pytest.mark.parametrize("awake", ["none", "itself", "its_update"])
async def test_the_first_request_since_a_service_worker_slept_is_held_too(
    chat, chromium, perplexity, site_file, awake
):
    tab, session = await with_worker(chat, chromium, perplexity, "service_worker")
    if awake == "its_update":
        await chromium.evaluate(tab, INSTALL_UPDATE)
        await chromium.until(tab, "registration.waiting")
    await chromium.stop_service_workers(tab)
    if awake != "none":  # A message wakes a worker without its making a request.
        await chromium.evaluate(tab, START_REWRITING if awake == "itself" else WAKE_UPDATE)
    site_file("perplexity", min_interval_s=0, wire={"guest": ["/rest/sse/perplexity_ask"]})

    error = await failure(chat.ask("perplexity", "Second", session=session))

    assert (error.code, error.sent, perplexity.prompts) == ("AUTH_REQUIRED", "no", ["First"])


async def test_a_service_worker_that_stops_as_we_take_hold_of_it_does_not_crash_the_tab(
    chat, chromium, perplexity, site_file, monkeypatch
):
    tab, session = await with_worker(chat, chromium, perplexity, "service_worker")
    site_file("perplexity", min_interval_s=0, wire={"guest": ["/rest/sse/perplexity_ask"]})
    execute = Session.execute

    async def stop_first(target, command):  # The script then waits for the worker's next start.
        if isinstance(command, runtime.Evaluate) and target.target_id != tab:
            monkeypatch.setattr(Session, "execute", execute)
            await chromium.stop_service_workers(tab)
        return await execute(target, command)

    monkeypatch.setattr(Session, "execute", stop_first)

    error = await failure(chat.ask("perplexity", "Second", session=session))

    assert Session.execute is execute
    assert (error.code, error.sent, perplexity.prompts) == ("AUTH_REQUIRED", "no", ["First"])
    assert await only_tab(chromium, perplexity) == tab


async def test_the_user_may_send_the_same_words_through_the_same_service_worker(
    chat, chromium, perplexity
):
    tab, session = await with_worker(chat, chromium, perplexity, "service_worker")
    users = await chromium.open_tab(perplexity.url)
    await chromium.until(users, "document.querySelector('#ask-input')")
    perplexity.reply(START, gate := Gate(), REST)
    turn = await chat.start("perplexity", "Second", session=session)
    await Live(turn).until(START)
    await chromium.stop_service_workers(tab)  # It wakes with our hold still on it.

    await chromium.evaluate(users, "document.querySelector('#ask-input').focus()")
    await chromium.call_in(users, "Input.insertText", text="Second")
    await chromium.until(users, "document.querySelector('#ask-input').textContent")
    await chromium.call_in(
        users, "Input.dispatchKeyEvent", type="keyDown", key="Enter", windowsVirtualKeyCode=13
    )
    await chromium.until(users, "document.body.innerText.includes('Echo: Second')")
    gate.open()

    answer = await chat.result(turn.id)
    assert (answer.state, answer.text, codes(answer)) == ("complete", START + REST, [])
    assert perplexity.prompts == ["First", "Second", "Second"]


async def test_a_worklet_that_starts_in_mid_turn_is_not_left_waiting(chat, chromium, plain):
    plain.reply(START, Gate())
    async with chat.stream("plain", "Hello") as turn:
        await Live(turn).until(START)
        module = "URL.createObjectURL(new Blob([''], { type: 'text/javascript' }))"
        loaded = f"CSS.paintWorklet.addModule({module}).then(() => true)"
        assert await chromium.evaluate(await only_tab(chromium, plain), loaded)
