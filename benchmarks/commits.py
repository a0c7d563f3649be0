"""How many of a repository's newest commits the default policy blocks, as `git show` prints them.

It prints where each blocking finding stands, and never a value. Where no history is to be had,
`--releases` cuts commits from the difference between two unpacked releases.
"""

import argparse
import re
import subprocess
from collections import Counter
from pathlib import Path
from random import Random

import cdpchat

COLUMNS = ("commits", "too long", "blocked", "secret", "pii", "file")
GENERATED = re.compile(r"[/ ](dist/|PKG-INFO)|\.min\.(js|css)|\.map$|\.generated\.")
HEADER = """commit {}
Author: Ana Reis <ana.reis@fastmail.com>
Date:   Tue Dec 1 10:00:00 2026 +0000

    Change {}

"""


def git(repository, *arguments, check=True):
    command = ["git", "-C", str(repository), *arguments]
    output = subprocess.run(command, capture_output=True, check=check, timeout=120).stdout
    return output.decode(errors="replace")


def history(repository, count, colour):
    for commit in git(repository, "rev-list", "--no-merges", f"-{count}", "HEAD").split():
        yield commit, git(repository, "show", colour, commit)


def between_releases(project):
    """The hunks from its folder `a` to its folder `b`, in commits of varied size."""
    diff = git(project, "diff", "--no-index", "--no-prefix", "-M", "a", "b", check=False)
    files = re.split(r"(?m)^(?=diff --git )", diff)[1:]
    files = [file for file in files if not GENERATED.search(file.partition("\n")[0])]
    if not files:
        raise SystemExit(f"{project} must hold two releases that differ, in folders a and b.")
    random = Random(project.name)
    random.shuffle(files)

    def commit(changes):
        name = f"{random.getrandbits(160):040x}"
        body = "".join(head + hunks for head, hunks in changes.items())
        return name, HEADER.format(name, project.name) + body

    changes, room = {}, random.lognormvariate(4.6, 1.2)
    for file in files:
        head, *hunks = re.split(r"(?m)^(?=@@ )", file)
        for hunk in hunks or [""]:
            changes[head] = changes.get(head, "") + hunk
            room -= len(re.findall(r"(?m)^[-+]", hunk))
            if room <= 0:
                yield commit(changes)
                changes, room = {}, random.lognormvariate(4.6, 1.2)
    if changes:
        yield commit(changes)


def measure(repository, commits, *, verbose):
    policy, tally = cdpchat.Policy(), Counter()
    for commit, text in commits:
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
    parser.add_argument("--releases", action="store_true", help="each holds releases a and b")
    options = parser.parse_args()
    total = Counter()
    row("", COLUMNS)
    for path in map(Path.resolve, options.repositories):
        colour = f"--color={'always' if options.colour else 'never'}"
        commits = (
            between_releases(path) if options.releases else history(path, options.commits, colour)
        )
        tally = measure(path, commits, verbose=options.verbose)
        row(path.name, (tally[column] for column in COLUMNS))
        total += tally
    row("all", (total[column] for column in COLUMNS))
    row("", ["", "", *(f"{total[c] / max(total['commits'], 1):.2%}" for c in COLUMNS[2:])])


if __name__ == "__main__":
    main()
