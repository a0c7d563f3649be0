"""How many of a repository's newest commits the default policy blocks, as `git show` prints them.

It prints where each blocking finding stands, and never a value.
"""

import argparse
import subprocess
from collections import Counter
from pathlib import Path

import cdpchat

COLUMNS = ("commits", "too long", "blocked", "secret", "pii", "file")


def git(repository, *arguments):
    command = ["git", "-C", str(repository), *arguments]
    output = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    return output.decode(errors="replace")


def measure(repository, count, *, colour, verbose):
    policy, tally = cdpchat.Policy(), Counter()
    for commit in git(repository, "rev-list", "--no-merges", f"-{count}", "HEAD").split():
        text = git(repository, "show", f"--color={'always' if colour else 'never'}", commit)
        try:
            blocking = [found for found in cdpchat.scan(text) if policy.action(found) == "block"]
        except cdpchat.InvalidRequest:
            tally["too long"] += 1
            continue
        tally.update(["commits", *{found.category for found in blocking}])
        tally["blocked"] += bool(blocking)
        for found in blocking if verbose else ():
            print(f"{repository.name} {commit[:12]} line {found.line}: {found.rule}")
    return tally


def row(name, cells):
    print(f"{name:<24}" + "".join(f"{cell:>10}" for cell in cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=200, help="from each; merges are left out")
    parser.add_argument("--colour", action="store_true", help="scan git's coloured output")
    parser.add_argument("--verbose", action="store_true", help="list each blocking finding")
    options = parser.parse_args()
    total = Counter()
    row("", COLUMNS)
    for path in map(Path.resolve, options.repositories):
        tally = measure(path, options.commits, colour=options.colour, verbose=options.verbose)
        row(path.name, (tally[column] for column in COLUMNS))
        total += tally
    row("all", (total[column] for column in COLUMNS))
    row("", ["", "", *(f"{total[c] / max(total['commits'], 1):.2%}" for c in COLUMNS[2:])])


if __name__ == "__main__":
    main()
