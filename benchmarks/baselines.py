"""The baselines: our re-creations of how such clients are written.

Usage: python -m benchmarks.baselines NAME ADDRESS
"""

import base64
import itertools
import json
import ssl
import sys
import time

import trio
from trio_websocket import open_websocket_url

from .worker import HOST, STOP_AFTER_S, URL, Arrivals, answer, cpu_seconds, next_order

ANSWER = "[data-workflow-final-text] div.prose"
STOP = 'button[aria-label="Stop response (Esc)"]'
POLL_S = 0.25
SETTLE_S = 0.4

OBSERVE = """(selector) => {
  const before = [...document.querySelectorAll(selector)].at(-1);
  let passed = 0;
  window.observer?.disconnect();
  window.observer = new MutationObserver(() => {
    const answer = [...document.querySelectorAll(selector)].at(-1);
    if (answer === before) return;
    const text = answer.textContent;
    if (text.length > passed) onText(text.slice(passed));
    passed = text.length;
  });
  observer.observe(document.body, { subtree: true, childList: true, characterData: true });
}"""


async def socket(port):
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # It is our own stand-in.
    while order := next_order():
        params = {"model_preference": "turbo", "is_incognito": False, "attachments": []}
        body = json.dumps({"query_str": order["prompt"], "params": params}).encode()
        head = f"POST /rest/sse/perplexity_ask HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: "
        stream = await trio.open_ssl_over_tcp_stream("127.0.0.1", int(port), ssl_context=context)
        await stream.send_all(f"{head}{len(body)}\r\n\r\n".encode() + body)
        arrivals = Arrivals()
        while len(arrivals) < order["tokens"]:
            arrivals.saw((await stream.receive_some()).decode())
        await trio.aclose_forcefully(stream)
        answer(arrivals=[arrivals])


async def tap(url):
    """The floor: the page's own bytes, with nothing decoded, from a hidden tab that draws none."""
    ids, session = itertools.count(), {}

    async def send(method, **params):
        command = {"id": next(ids), "method": method, "params": params, **session}
        await socket.send_message(json.dumps(command))
        return command["id"]

    async def call(method, **params):
        number = await send(method, **params)
        while (reply := json.loads(await socket.get_message())).get("id") != number:
            pass
        return reply["result"]

    async with open_websocket_url(url, max_message_size=2**26) as socket:
        target = (await call("Target.createTarget", url=URL, background=True))["targetId"]
        session = await call("Target.attachToTarget", targetId=target, flatten=True)
        await call("Network.enable")
        await call("Emulation.setFocusEmulationEnabled", enabled=True)
        loaded = "Boolean(document.querySelector('[data-lexical-editor]'))"
        while not (await call("Runtime.evaluate", expression=loaded))["result"].get("value"):  # noqa: ASYNC110
            await trio.sleep(0.05)
        while order := next_order():
            await call(
                "Runtime.evaluate", expression="document.querySelector('#ask-input').focus()"
            )
            await call("Input.insertText", text=order["prompt"])
            await send(
                "Input.dispatchKeyEvent", type="keyDown", key="Enter", windowsVirtualKeyCode=13
            )
            arrivals = Arrivals()
            while len(arrivals) < order["tokens"]:
                event = json.loads(await socket.get_message())
                params = event.get("params", {})
                if event.get("method") == "Network.requestWillBeSent":
                    await send("Network.streamResourceContent", requestId=params["requestId"])
                elif data := params.get("data") or event.get("result", {}).get("bufferedData"):
                    arrivals.saw(base64.b64decode(data).decode())
            answer(arrivals=[arrivals])


def playwright(url, follow):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        # In a context of its own, or it would also attach to the others' tabs and slow them.
        page = driver.chromium.connect_over_cdp(url).new_context().new_page()
        page.goto(URL)
        heard = [Arrivals()]
        page.expose_binding("onText", lambda source, text: heard[0].saw(text))
        while order := next_order():
            page.bring_to_front()
            heard[0] = arrivals = Arrivals()
            if follow is observe:
                page.evaluate(OBSERVE, ANSWER)
            cpu, called = cpu_seconds(), time.monotonic()
            page.fill("#ask-input", order["prompt"])
            page.press("#ask-input", "Enter")
            stopped = None
            if order.get("stop"):
                page.wait_for_timeout(STOP_AFTER_S * 1000)
                stopped = time.monotonic()
                page.click(STOP)
            else:
                follow(page, order["tokens"], arrivals)
            times = {"called": called, "stopped": stopped, "returned": time.monotonic()}
            answer(arrivals=[arrivals], cpu_s=cpu_seconds() - cpu, **times)


def observe(page, tokens, arrivals):
    while len(arrivals) < tokens:
        page.wait_for_timeout(200)  # Bindings are delivered at once during this wait.


def poll(page, tokens, arrivals):
    page.wait_for_selector(STOP)
    text, changed = None, time.monotonic()
    while time.monotonic() - changed < SETTLE_S or page.is_visible(STOP):
        time.sleep(POLL_S)
        if (latest := page.locator(ANSWER).last.text_content()) != text:
            text, changed = latest, time.monotonic()
            arrivals.saw(text[-12:])


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["socket" | "tap" as name, address]:
            trio.run(socket if name == "socket" else tap, address)
        case [name, address]:
            playwright(address, observe if name == "playwright" else poll)
