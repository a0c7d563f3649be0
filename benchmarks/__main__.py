"""Time cdpchat beside its baselines, in one real Chromium: `python3 run.py bench`."""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles

from . import cold, report
from .growth import growth
from .stage import SITES, open_stage
from .tracing import timeline, token_split

STREAMERS = ("socket", "tap", "library", "extension", "playwright", "polling")
KILOBYTE = ("The quick brown fox jumps over the lazy dog, and then it takes a nap.\n" * 15)[:1024]


def say(text):
    print(text, file=sys.stderr, flush=True)


def spread(samples):
    return {"p50": median(samples), "p99": quantiles(samples, n=100, method="inclusive")[98]}


def race(stage, names, rounds, tokens, results, *, halting=False):
    """Rounds are interleaved, so that other load on the machine falls on all alike."""
    stage.start(*names)
    for name in names:
        stage.turn(name, 40 if name == "polling" else 1)
    for number in range(1, rounds + 1):
        say(f"tokens, round {number} of {rounds}: {', '.join(names)}")
        for name in names:
            results[name].append(stage.turn(name, tokens))
        if halting:
            results["library, drawing"].append(stage.turn("library", tokens, halting=True))


def measure(quick):
    rounds, tokens, presses = (1, 200, 3) if quick else (5, 300, 11)
    turns, sends, stops = defaultdict(list), defaultdict(list), defaultdict(list)
    results = {}
    with open_stage() as stage:
        race(stage, STREAMERS, rounds, tokens, turns, halting=not quick)
        for name in ("socket", "tap", "extension", "polling"):
            stage.dismiss(name)
        say("sending and stopping")
        for _ in range(presses):
            for name in ("library", "playwright"):
                ms = stage.turn(name, prompt=KILOBYTE, stop=True)["ms"]
                sends[name].append(ms["send"])
                stops[name].append(ms["stop"])
        stage.dismiss("playwright")
        say("five tabs at once")
        for _ in range(1 if quick else 3):
            turns["five tabs"].append(stage.turn("library", tokens // 5, 20, providers=SITES))
        say("starting up")
        follow_up = cold.follow_ups(stage, presses)
        start = cold.cold_starts(stage, presses)
        if not quick:
            race(stage, ("mcp", "http"), 3, tokens, turns)
            results = extras(stage)
    say("growth")
    grown = growth(1 if quick else 3)

    def medians(samples):
        return {name: median(values) for name, values in samples.items() if values}

    def each_turn(value):
        return medians({n: [value(t) for t in turns[n] if "cpu_s" in t] for n in STREAMERS})

    token = {n: spread([ms for t in each for ms in t["ms"]["tokens"]]) for n, each in turns.items()}
    finish = each_turn(lambda turn: turn["ms"]["finish"])
    del finish["playwright"]  # It counts tokens, and does not look for the end.
    cpu = each_turn(lambda turn: turn["cpu_s"] * 1000)
    send, stop, ours = medians(sends), medians(stops), token["library"]["p50"]
    ratios = cold.ratios(start, follow_up) | {
        "token_p50_vs_floor": ours / token["tap"]["p50"],
        "token_p50_vs_playwright": ours / token["playwright"]["p50"],
        "extension_vs_direct": token["extension"]["p50"] / ours,
        "finish_vs_polling": finish["library"] / finish["polling"],
        "send_vs_playwright": send["library"] / send["playwright"],
        "stop_vs_playwright": stop["library"] / stop["playwright"],
        "cpu_vs_playwright": cpu["library"] / cpu["playwright"],
        "five_tabs_vs_one": token["five tabs"]["p50"] / ours,
        "growth_10x": max(grown.values()),
    }
    times = {"finish_ms": finish, "send_ms": send, "stop_ms": stop, "cpu_ms": cpu}
    times |= {"start_ms": start, "follow_up_ms": follow_up}
    return {"ratios": ratios, "token_ms": token, **times, "growth": grown, **results}


def extras(stage):
    for name in ("mcp", "http"):
        stage.dismiss(name)
    say("a 100 KB prompt in each editor")
    prompt = (KILOBYTE * 100).strip()
    large = {
        name: median(
            stage.turn("library", prompt=prompt, providers=[name])["ms"]["send"] for _ in range(3)
        )
        for name in SITES
    }
    return {"send_100_kb_ms": large, "memory_mb": memory(stage)}


def memory(stage):
    stage.dismiss("library")
    sizes = {}
    for number in range(1, 1001):
        stage.order("library", prompt=f"Turn {number}", session=f"chat {number // 20}")
        if number % 200 == 0:
            say(f"memory: {number} of 1000 turns")
            sizes[f"{number} turns"] = stage.order("library", memory=True)["rss_mb"]
    return sizes


def trace():
    with open_stage() as stage:
        stage.turn("traced")
        sends = [stage.turn("traced", prompt=KILOBYTE, stop=True) for _ in range(9)]
        finishes = [stage.turn("traced", 200) for _ in range(9)]
    print(timeline("send", sends, lambda turn: turn["called"]))
    print(timeline("finish", finishes, lambda turn: turn["returned"] - turn["ms"]["finish"] / 1000))
    print(token_split(finishes))


def main():
    parser = argparse.ArgumentParser(prog="run.py bench", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the ratios alone, from few samples")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--chart", type=Path, help="also draw the token latencies, as SVG")
    parser.add_argument("--trace", action="store_true", help="instead, show where the time goes")
    parser.add_argument("--cold", action="store_true", help="instead, time only the starts")
    options = parser.parse_args()
    if options.cold:
        with open_stage() as stage:
            follow_up, start = cold.follow_ups(stage, 7), cold.cold_starts(stage, 7)
        times = {"start_ms": start, "follow_up_ms": follow_up}
        print(report.table({"ratios": cold.ratios(start, follow_up), **times}))
        return
    if options.trace:
        trace()
        return
    results = measure(options.quick)
    if options.chart:
        options.chart.write_text(report.chart(results["token_ms"]), "utf-8")
    print(json.dumps(results, indent=2) if options.json else report.table(results))


if __name__ == "__main__":
    main()
