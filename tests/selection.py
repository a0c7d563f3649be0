"""Which cases a run takes, and the guard that keeps the default run whole."""

from collections import defaultdict
from itertools import product

import pytest

from tests.standins.catalog import NAMES

SITES = [name for name in NAMES if name != "plain"]
CAPTURES = ("wire", "page")

# A test that has one of these fixtures starts a browser or a process.
_BROWSERS = {"standin_server", "chrome_url"}
_COSTLY = {*_BROWSERS, "cli", "spawn"}


def matrix(*values, id=None):
    """A case that only widens the matrix."""
    return pytest.param(*values, id=id, marks=pytest.mark.matrix)


def cases(argument, values, default):
    """Give a fixture each of `values`, which are by id. Those not in `default` are `matrix`."""
    if unknown := set(default) - values.keys():
        raise ValueError(f"{argument} has no case {sorted(unknown)}, only {list(values)}")
    params = [(pytest.param if id in default else matrix)(v, id=id) for id, v in values.items()]
    return pytest.mark.parametrize(argument, params, indirect=True)


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="add the matrix and the large installs")
    parser.addoption("--quick", action="store_true", help="run only the set for the desk")
    parser.addoption("--no-browser", action="store_true", help="leave out all that start one")


def pytest_configure(config):
    if config.getoption("--all") and config.getoption("--quick"):
        raise pytest.UsageError("--quick and --all exclude each other; give one")


@pytest.hookimpl(tryfirst=True)  # The guard has to see the cases that -k and -m will drop.
def pytest_collection_modifyitems(config, items):
    # A node id or --last-failed collects only part of a function, so the guard cannot judge it.
    picked = set(items) if config.getoption("lf", False) else _named_by_id(config, items)
    for function, gap in _gaps(item for item in items if item not in picked):
        # As a collection error, which pytest-xdist passes on. An exception would crash its worker.
        report = pytest.CollectReport(function, "failed", gap, [])
        config.hook.pytest_collectreport(report=report)
    if config.getoption("--all"):
        return

    def runs(item):
        named = item in picked or config.getoption("keyword")
        if _has(item, "large_install") or (_has(item, "matrix") and not named):
            return False
        if config.getoption("--no-browser") and _BROWSERS.intersection(item.fixturenames):
            return False
        return _is_quick(item) or not config.getoption("--quick")

    config.hook.pytest_deselected(items=[item for item in items if not runs(item)])
    items[:] = filter(runs, items)


def _has(item, marker):
    return item.get_closest_marker(marker) is not None


def _is_quick(item):
    costly = _has(item, "lengthy") or _COSTLY.intersection(item.fixturenames)
    return _has(item, "quick") or not costly


def _named_by_id(config, items):
    named = set()
    for argument in config.args:
        file, _, name = argument.partition("::")
        if name:
            path = (config.invocation_params.dir / file).resolve()
            starts = (f"{name}[", f"{name}::")
            named.update(
                item
                for item in items
                if f"{item.nodeid.partition('::')[2]}::".startswith(starts)
                and item.path.resolve() == path
            )
    return named


def _gaps(items):
    """Each function of which the default run would leave out too much, and what is missing."""
    functions = defaultdict(list)
    for item in items:
        functions[item.nodeid.partition("[")[0]].append(item)
    for function, group in functions.items():
        small = [item for item in group if not _has(item, "large_install")]
        default = [item for item in small if not _has(item, "matrix")]
        if small and not default:
            yield function, "Every case is marked `matrix`. Leave one to run by default."
        elif any(_has(item, "core") for item in group):
            covered = {item.callspec.params.get("way") for item in default if "[" in item.name}
            if missing := ["-".join(way) for way in product(SITES, CAPTURES) if way not in covered]:
                yield function, f"A `core` test has to run by default on {', '.join(missing)}."
