"""The sanitizer's throughput beside detect-secrets, and how its time grows with its input.

Run it with the Python of an environment that has the `bench` extra.
"""

import argparse
import json
import sys
import sysconfig
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from detect_secrets import SecretsCollection
from detect_secrets.settings import default_settings

import cdpchat

SMALL = 50_000
MEGABYTES = 4

REPETITIVE = {
    "one letter": "a",
    "digits": "1234567890",
    "spaced digits": "4 1 ",
    "half addresses": "a.b@",
    "names of secrets": "password=",
    "URL starts": "a://a:",
    "key prefixes": "sk-",
    "key headers": "-----BEGIN PRIVATE KEY-----\n",
    "token headers": "eyJhbGciOiJ9.",
    "cookies": "cookie:a=",
    "phone numbers": "2025550100,\n",
    "base64": "aGVsbG8g",
    "escapes": "%5C\\u0025",
    "zero-width": "a\u200b",
    "colour": "\x1b[31ma\x1b[m\x1b[2J",
    "UTF-16": "a\0",
    "authors": "Author: Ana Reis <ana@quillmail.org>\n",
    "patch senders": "From: Ana <ana@quillmail.org>\nSubject: Fix\n",
    "findings": "ghp_" + "a1B2c3D4e5F6" * 3 + " ",
}


def seconds(work, repeats):
    """The least CPU time of several runs: other load can only add to it."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def source_code():
    """The standard library's top-level modules, in order of name."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return "".join(path.read_text("utf-8") for path in paths)


def with_detect_secrets(path):
    with default_settings() as settings:
        # It would otherwise try each finding on its vendor's servers.
        settings.disable_filters(
            "detect_secrets.filters.common.is_ignored_due_to_verification_policies"
        )
        SecretsCollection().scan_file(str(path))


def throughput():
    """Each tool reads each megabyte once: RE2 is several times as fast on text that it has seen."""
    tools = {
        "cdpchat": lambda path: cdpchat.scan(path.read_text("utf-8")),
        "detect-secrets": with_detect_secrets,
    }
    code, speeds = source_code(), {name: [] for name in tools}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "source.py")
        for start in range(0, MEGABYTES * 10**6, 10**6):
            path.write_text(code[start : start + 10**6], "utf-8")
            for name, tool in tools.items():
                took = seconds(partial(tool, path), repeats=1)
                speeds[name].append(path.stat().st_size / 1e6 / took)
    return {
        name: {"first": first, "later": median(later)} for name, (first, *later) in speeds.items()
    }


def growth(name, sample):
    print(f"growth: {name}", file=sys.stderr)
    small = (sample * (SMALL // len(sample) + 1))[:SMALL]
    large = small * 10
    once = seconds(lambda: [cdpchat.scan(small) for _ in range(10)], repeats=3) / 10
    tenfold = seconds(lambda: cdpchat.scan(large), repeats=3)
    return {"mb_s": len(large) / 1e6 / tenfold, "time_for_10x": tenfold / once}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    speed = throughput()
    inputs = {"repeated source": source_code(), **REPETITIVE}
    grown = {name: growth(name, sample) for name, sample in inputs.items()}
    if options.json:
        print(json.dumps({"throughput": speed, "growth": grown}, indent=2))
        return
    for name, mb_s in speed.items():
        print(f"{name:<20}{mb_s['later']:8.2f} MB/s; the first megabyte {mb_s['first']:.2f}")
    print(f"\n{'input':<20}{'MB/s':>8}{'time for 10x':>14}")
    for name, row in grown.items():
        print(f"{name:<20}{row['mb_s']:>8.1f}{row['time_for_10x']:>14.1f}")


if __name__ == "__main__":
    main()
