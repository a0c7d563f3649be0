"""The watcher's script. It stays in its world, compiled, for the next turn on the same site."""

import hashlib
from functools import cache
from importlib.resources import files

from cdpchat_drivers.site import Site

_FILES = "dom composer walls thread anchor serialize picker files pace"

START = """(key, binding, manner) =>
  globalThis.kept?.key === key ? kept.make(binding).watch(manner) : null"""


@cache
def keeper(tools: tuple[str, ...]) -> str:
    """A function that leaves the script for `START`, or else returns a bad selector's place."""
    folder = files(__package__) / "js"
    names = [*_FILES.split(), *tools, "watcher"]
    body = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in names)
    return f"""(site, key) => {{
      "use strict";
      function make(binding) {{
        const report = globalThis[binding]; {"" if tools else "const tools = {};"}
        {body}
      }}
      const bad = make().badSelector();
      if (!bad) globalThis.kept = {{ key, make }};
      return bad;
    }}"""


def key(site: Site, tools: tuple[str, ...]) -> str:
    return hashlib.sha256(f"{site!r}{keeper(tools)}".encode(errors="replace")).hexdigest()
