"""The watcher's script. It stays in its world, compiled, for the next turn on the same site."""

import hashlib
import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from importlib.resources.abc import Traversable

from cdpchat_drivers.site import Site

_FOLDER = files(__package__) / "js"
_FILES = "dom composer walls thread anchor serialize picker files pace"

_IMPORT = r'(?m)^import \{(\s*\w+(?:,\s*\w+)*,?\s*)\} from "%s(\w+\.js)";$'
_EXPORT = r"(?m)^export (?=(?:const|function|async function) (\w+)[ (])"

START = """(key, binding, manner) =>
  globalThis.kept?.key === key ? kept.make(binding).watch(manner) : null"""


@cache
def keeper(tools: tuple[str, ...]) -> str:
    """A function that leaves the script for `START`, or else returns a bad selector's place."""
    return assemble(_read(*tools) or "const tools = {};")


@cache
def editor_reader() -> str:
    """The script for the page's own world."""
    return _read("editor_reader")


def key(site: Site, tools: tuple[str, ...]) -> str:
    return hashlib.sha256(f"{site!r}{keeper(tools)}".encode(errors="replace")).hexdigest()


def assemble(tools: str, modules: Traversable = _FOLDER / "modules") -> str:
    """`keeper`'s function, given the source that defines `tools`: the watcher's further calls."""
    script = "\n".join([_read(*_FILES.split()), tools, _read("watcher")])
    body, imports = _link("the script", script, "./modules/")
    # The modules are outside `make`, so they run once in a world and cannot see the script's names.
    return f"""(site, key) => {{
      "use strict";
      const $modules = {{}};
      {_define(imports, modules)}
      function make(binding) {{
        const report = globalThis[binding];
        {body}
      }}
      const bad = make().badSelector();
      if (!bad) globalThis.kept = {{ key, make }};
      return bad;
    }}"""


def _read(*names: str) -> str:
    return "\n".join((_FOLDER / f"{name}.js").read_text("utf-8") for name in names)


def _define(imports: list[tuple[str, str]], folder: Traversable) -> str:
    """Source that fills `$modules` with the imported modules, each after those that it needs.

    A real `import` would be a request, which a page's Content-Security-Policy may forbid.
    """
    definitions: dict[str, str] = {}
    exports: dict[str, list[str]] = {}
    order: TopologicalSorter[str] = TopologicalSorter()
    pending = list(imports)
    while pending:
        file, name = pending.pop()
        if file not in definitions:
            source = (folder / file).read_text("utf-8")
            exports[file] = re.findall(_EXPORT, source)
            body, needs = _link(file, re.sub(_EXPORT, "", source), "./")
            body += f"\nreturn {{ {', '.join(exports[file])} }};"
            definitions[file] = f'$modules["{file}"] = (() => {{\n{body}\n}})();'
            order.add(file, *(needed for needed, _ in needs))
            pending += needs
        if name not in exports[file]:
            raise ValueError(f"{file} does not export {name}")
    return "\n".join(definitions[file] for file in order.static_order())


def _link(where: str, source: str, prefix: str) -> tuple[str, list[tuple[str, str]]]:
    """The source with its imports taken from `$modules`, and each import as (file, name)."""
    statement = re.compile(_IMPORT % re.escape(prefix))
    linked = statement.sub(r'const {\1} = $modules["\2"];', source)
    if stray := re.search(r"(?m)^\s*((?:import|export)[ {*].*)", linked):
        raise ValueError(
            f'{where}: cannot link `{stray[1]}`. Write `import {{ a, b }} from "{prefix}x.js";`, '
            "or in a module `export function` or `export const`."
        )
    found = statement.findall(source)
    return linked, [(file, name) for names, file in found for name in re.findall(r"\w+", names)]
