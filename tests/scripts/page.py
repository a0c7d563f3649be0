"""A tab that shows static HTML, with the real scripts in its isolated world."""

import json
from html import escape

from attrs import asdict

from cdpchat.browser import script
from cdpchat_drivers.site import PageHooks, Site

HOST = "static.example.test"
WORLD = "scripts"

# A direct `eval` sees every name in the scripts' scope.
_TOOLS = "const tools = { evaluate: (code) => eval(code) };"


def describe(site=None, /, **hooks):
    """A site as the scripts take it. `site` holds its fields other than `page`."""
    page = PageHooks(**{"composer": ("#box",), "answer": (".a",), "question": (".q",), **hooks})
    whole = Site(**{"name": "static", "url": f"https://{HOST}/", "page": page, **(site or {})})
    return {**asdict(whole), "roles": page.roles()}


def question(text, message_id=None):
    return f'<div class="q"{_id_attribute(message_id)}>{escape(text)}</div>'


def answer(text, message_id=None):
    return f'<div class="a"{_id_attribute(message_id)}>{escape(text)}</div>'


def _id_attribute(message_id):
    return f' data-id="{message_id}"' if message_id else ""


class Page:
    """Changes to the page are queued, and travel with the next reading: a round trip is dear."""

    def __init__(self, browser, tab):
        self.browser = browser
        self._tab = tab
        self._steps = []

    async def install(self):
        await self.browser.until(self._tab, f"location.host === '{HOST}' && document.body")
        await self.evaluate(f"void (globalThis.keep = {script.assemble(_TOOLS)})")

    def open(self, html, site=None, /, *, title="", path="/", **hooks):
        """Show `html` to scripts that have seen nothing yet."""
        self._steps = [
            # Chrome ignores these once a page has made too many.
            f"if (location.pathname !== '{path}') history.replaceState(null, '', '{path}')",
            f"document.title = {json.dumps(title)}",
            "globalThis.kept = null",
            f"keep({json.dumps(describe(site, **hooks))}, 'key')",
            "globalThis.scripts = kept.make()",
        ]
        self.show(html)

    def do(self, code):
        """Run `code` in the scripts' scope."""
        self._steps.append(f"scripts.evaluate({json.dumps(code)})")

    def show(self, html):
        """Replace every node, as a page does that mounts its thread again."""
        self.do(f"document.body.innerHTML = {json.dumps(html)}")

    def add(self, html):
        self.do(f"document.body.insertAdjacentHTML('beforeend', {json.dumps(html)})")

    def write(self, text):
        """Add to the last answer, in place."""
        self.do(f"[...document.querySelectorAll('.a')].at(-1).append({json.dumps(text)})")

    def begin_turn(self, prompt):
        self.do(f"beginTurn({json.dumps(prompt)})")

    async def value(self, code):
        """What `code` gives in the scripts' scope. An element comes back as its id or its text."""
        return await self.evaluate(f"""JSON.parse(JSON.stringify(
          scripts.evaluate({json.dumps(code)}) ?? null,
          (_, value) => (value instanceof Element ? value.id || value.textContent : value),
        ))""")

    async def call(self, function, *arguments):
        return await self.value(f"{function}(...{json.dumps(arguments)})")

    async def evaluate(self, code):
        """What `code` gives in the world, outside the scripts' scope."""
        steps, self._steps = self._steps, []
        return await self.browser.evaluate(self._tab, ";\n".join([*steps, code]), WORLD)
