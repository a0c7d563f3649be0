"""Time from the server's write of a token to the caller's seeing it, in real Chromium.

All contenders use the same stand-in page and browser, in interleaved rounds. Run it with the
Python of an environment that has the `bench` extra; `python3 run.py test --all` makes one.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import trio

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from benchmarks.contenders import CONTENDERS  # noqa: E402
from tests.standins import Pause, Perplexity, launch_chromium, serve  # noqa: E402

TOKEN_INTERVAL_S = 0.01
FIRST_TOKEN_S = 0.5


def one_run(name, site, browser, tokens):
    steps = [Pause(FIRST_TOKEN_S)]
    for number in range(tokens):
        steps += [f" t{number:04}" if number else "t0000", Pause(TOKEN_INTERVAL_S)]
    site.reply(*steps)
    with tempfile.TemporaryDirectory() as home:
        printed = subprocess.check_output(
            [sys.executable, HERE / "contenders.py", name, browser.cdp_url, str(tokens)],
            env=os.environ | {"CDPCHAT_HOME": home},
            timeout=60 + tokens * TOKEN_INTERVAL_S * 2,
        )
    trio.run(browser.reset, [])
    written = [when for _, when in site.generations[-1].writes]
    return [(seen - wrote) * 1000 for seen, wrote in zip(json.loads(printed), written, strict=True)]


def measure(rounds, tokens):
    samples = {name: [] for name in CONTENDERS}
    with serve() as server, launch_chromium(server) as browser, server.mount(Perplexity()) as site:
        for number in range(1, rounds + 1):
            for name in CONTENDERS:
                print(f"round {number} of {rounds}: {name}", file=sys.stderr)
                samples[name] += one_run(name, site, browser, tokens)
    return {
        name: {"p50_ms": statistics.median(ms), "p99_ms": statistics.quantiles(ms, n=100)[98]}
        for name, ms in samples.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--tokens", type=int, default=300)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    results = measure(options.rounds, options.tokens)
    if options.json:
        print(json.dumps(results, indent=2))
        return
    print(f"{'server write to caller':<32}{'p50 ms':>9}{'p99 ms':>9}")
    for name, row in results.items():
        print(f"{name:<32}{row['p50_ms']:>9.2f}{row['p99_ms']:>9.2f}")


if __name__ == "__main__":
    main()
