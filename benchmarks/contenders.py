"""The clients that are timed. Each runs in a process of its own, asks once, and prints when it
first saw each token. The Playwright ones are our re-creations of how such tools are written.

Usage: contenders.py NAME CDP_URL TOKENS
"""

import json
import re
import sys
import time

URL = "https://www.perplexity.ai/"
ANSWER = "[data-workflow-final-text] div.prose"
POLL_S = 0.25

OBSERVE = """(selector) => new MutationObserver(() => {
  const answer = document.querySelector(selector);
  if (answer) onText(answer.textContent);
}).observe(document.body, { subtree: true, childList: true, characterData: true })"""


class Arrivals:
    def __init__(self):
        self.times = []

    def saw(self, text):
        now = time.monotonic()
        if numbers := re.findall(r"t(\d{4})", text[-12:]):
            self.times += [now] * (int(numbers[-1]) + 1 - len(self.times))


def with_cdpchat(cdp_url, tokens, arrivals):
    import trio

    import cdpchat

    async def ask():
        async with cdpchat.connect(cdp_url=cdp_url) as chat:
            async with chat.stream("perplexity", "Count") as turn:
                async for event in turn:
                    if isinstance(event, cdpchat.TextDelta | cdpchat.TextReplace):
                        arrivals.saw(event.text)
            assert (turn.answer.capture, turn.answer.warnings) == ("wire", [])

    trio.run(ask)


def with_playwright(watch):
    def ask(cdp_url, tokens, arrivals):
        from playwright.sync_api import sync_playwright

        with sync_playwright() as playwright:
            page = playwright.chromium.connect_over_cdp(cdp_url).contexts[0].new_page()
            page.goto(URL)
            page.fill("#ask-input", "Count")
            watch(page, tokens, arrivals)
            page.close()

    return ask


def observe(page, tokens, arrivals):
    page.expose_binding("onText", lambda source, text: arrivals.saw(text))
    page.evaluate(OBSERVE, ANSWER)
    page.press("#ask-input", "Enter")
    while len(arrivals.times) < tokens:
        page.wait_for_timeout(500)  # Bindings are delivered at once during this wait.


def poll(page, tokens, arrivals):
    page.press("#ask-input", "Enter")
    while len(arrivals.times) < tokens:
        time.sleep(POLL_S)
        arrivals.saw(page.locator(ANSWER).text_content())


CONTENDERS = {
    "cdpchat": with_cdpchat,
    "Playwright, MutationObserver": with_playwright(observe),
    "Playwright, 250 ms polling": with_playwright(poll),
}

if __name__ == "__main__":
    name, cdp_url, tokens = sys.argv[1:]
    arrivals = Arrivals()
    CONTENDERS[name](cdp_url, int(tokens), arrivals)
    print(json.dumps(arrivals.times))
