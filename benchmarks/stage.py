"""One browser, the stand-in sites, and the timed clients as processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import trio

from tests.standins import Gate, Pause, Plain, launch_chromium, serve
from tests.standins.catalog import standin_class
from tests.standins.extension import linked, with_extension
from tests.standins.processes import running
from tests.standins.sitefile import write_site_file

SITES = ("perplexity", "chatgpt", "claude", "gemini", "deepseek")
FIRST_TOKEN_S = 0.1
HALT_AFTER, HALT_S = 30, 0.5
REST_S = 0.15  # For the page to finish with one turn before the next is timed.


class Stage:
    def __init__(self, stack):
        self._stack, self._workers = stack, {}
        self._server = stack.enter_context(serve())
        self._browser = stack.enter_context(launch_chromium(self._server))
        self._homes = Path(stack.enter_context(TemporaryDirectory()))
        self.sites = {n: stack.enter_context(self._server.mount(standin_class(n)())) for n in SITES}
        self.light = stack.enter_context(self._server.mount(Plain()))
        for site in self.sites.values():
            site.faults.shows_one_turn = True  # Text that is out of view costs nothing to draw.

    def order(self, name, **order):
        worker = self._worker(name)
        print(json.dumps(order), file=worker.stdin, flush=True)
        return json.loads(worker.stdout.readline() or sys.exit(f"{name} failed"))

    def turn(self, name, tokens=1, rate=100, prompt="Count", halting=False, **order):
        """What the client reports, and in `ms` how long each thing took.

        A `halting` answer pauses early on, after which cdpchat keeps its tab drawing.
        """
        sites = [self.sites[provider] for provider in order.get("providers", SITES[:1])]
        together = Gate()
        for place, site in enumerate(sites):
            # Several sites start together, once all have been asked, and then take turns.
            steps = [together, Pause(FIRST_TOKEN_S + place / rate / len(sites))]
            for number in range(tokens):
                pause = HALT_S if halting and number == HALT_AFTER else 1 / rate
                steps += [f"{' ' * bool(number)}t{number:04}", Pause(pause)]
            site.reply(*steps[:-1], *([Gate()] if order.get("stop") else []))
        asked = [len(site.prompts) for site in sites]
        worker = self._worker(name)
        print(
            json.dumps(order | {"prompt": prompt, "tokens": tokens}), file=worker.stdin, flush=True
        )
        if len(sites) > 1:
            while any(len(site.prompts) == n for site, n in zip(sites, asked, strict=True)):
                time.sleep(0.05)
            time.sleep(0.5)  # Until the pages have stopped loading.
        together.open()
        facts = json.loads(worker.stdout.readline() or sys.exit(f"{name} failed"))
        time.sleep(REST_S)
        return facts | {"ms": _durations(facts, [site.generations[-1] for site in sites])}

    def dismiss(self, name):
        worker = self._workers.pop(name)
        worker.stdin.close()
        worker.wait(30)

    def environment(self, name):
        """That of a client with a home of its own. It keeps bytecode, as an installed one does."""
        home = self._homes / name
        for site in SITES:
            write_site_file(home, site, min_interval_s=0)
        light = {"url": self.light.url, "page": self.light.hooks()}
        write_site_file(home, "light", **light)
        write_site_file(home, "unsettled", **light, settle_s=0)
        env = os.environ | {"CDPCHAT_HOME": str(home), "CDPCHAT_CDP_URL": self._browser.cdp_url}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        return env

    def _worker(self, name):
        if name not in self._workers:
            env, home = self.environment(name), self._homes / name
            addresses = {"socket": str(self._server.port), "tap": self._browser.ws_url}
            arguments = ["benchmarks.baselines", name, addresses.get(name, self._browser.cdp_url)]
            if name == "extension":  # It has a browser of its own, with no debugging port.
                self._stack.enter_context(with_extension(self._server, home, home / "profile"))
                trio.run(linked, home)
                del env["CDPCHAT_CDP_URL"]
                arguments = ["benchmarks.ours", "library"]
            if name in ("library", "traced", "mcp", "http"):
                arguments = ["benchmarks.ours", name]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": None}
            worker = running([sys.executable, "-m", *arguments], env=env, text=True, **pipes)
            self._workers[name] = self._stack.enter_context(worker)
            self._stack.callback(lambda: name in self._workers and self.dismiss(name))
        return self._workers[name]

    def start(self, *names):
        for name in names:
            self._worker(name)


def _durations(facts, generations):
    last = generations[0]
    spans = {
        "send": (last.asked_at, facts.get("called")),
        "stop": (last.stop_asked_at, facts.get("stopped")),
        "finish": (facts.get("returned"), last.closed_at),
    }
    tokens = [
        (seen - wrote) * 1000
        for generation, arrivals in zip(generations, facts["arrivals"], strict=True)
        for seen, (_, wrote) in zip(arrivals, generation.writes, strict=False)
    ]
    return {key: (a - b) * 1000 for key, (a, b) in spans.items() if a and b} | {"tokens": tokens}


@contextmanager
def open_stage():
    with ExitStack() as stack:
        yield Stage(stack)
