"""What the timed clients share. Each is a process that takes one order a line, and answers it.

An order has a `prompt`, how many `tokens` to expect, and perhaps `stop` or `providers`. All times
are from the monotonic clock, which the stand-in server shares.
"""

import json
import re
import sys
import time
from functools import cache

import psutil

HOST = "www.perplexity.ai"
URL = f"https://{HOST}/"
STOP_AFTER_S = 0.5

_TOKEN = re.compile(r"t(\d{4})")


class Arrivals(list):
    """When each numbered token was first seen."""

    def saw(self, text):
        now = time.monotonic()
        if numbers := _TOKEN.findall(text):
            self += [now] * (int(numbers[-1]) + 1 - len(self))


def cpu_seconds():
    children = (child.cpu_times() for child in _children())
    return time.process_time() + sum(times.user + times.system for times in children)


@cache  # Listing them costs more than ten tokens do.
def _children():
    return psutil.Process().children()


def next_order():
    return json.loads(sys.stdin.readline() or "null")


def answer(**facts):
    print(json.dumps(facts), flush=True)
