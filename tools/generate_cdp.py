"""Write cdpchat/cdp/protocol/ from Chrome's description of its protocol and cdp_allowlist.toml.

python tools/generate_cdp.py                          # asks a throw-away Chrome
python tools/generate_cdp.py http://127.0.0.1:9222    # asks a running one
python tools/generate_cdp.py protocol.json
"""

import argparse
import builtins
import json
import os
import re
import tomllib
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ALLOWLIST = Path(__file__).with_name("cdp_allowlist.toml")
OUTPUT = Path(__file__).parents[1] / "cdpchat" / "cdp" / "protocol"
NOTICE = "Written by tools/generate_cdp.py: do not edit."
PLAIN_TYPES = {
    "any": "Any",
    "binary": "str",
    "boolean": "bool",
    "integer": "int",
    "number": "float",
    "object": "dict[str, Any]",
    "string": "str",
}


class Mismatch(Exception):
    """The allow-list asks for something that the protocol does not offer."""


def module_name(domain: str) -> str:
    name = domain.lower()
    return f"{name}_" if hasattr(builtins, name) else name


def snake_case(name: str) -> str:
    """`messages.camel_case` undoes it, but for a run of capitals. Such a field states its name."""
    return re.sub("[A-Z]+", lambda start: f"_{start[0].lower()}", name)


class Module:
    """The source of one domain's module."""

    def __init__(self, domain: str, protocol: dict[str, Json], allowed: Json) -> None:
        self.domain = domain
        self.protocol = protocol
        self.allowed = allowed
        self.bases: set[str] = set()
        self.siblings: set[str] = set()

    def source(self) -> str:
        body = "\n\n\n".join(
            text
            for name, fields in self.allowed[self.domain].items()
            for text in self.classes(name, fields)
        )
        ours = [
            f"from cdpchat.cdp.{module} import {', '.join(sorted(names))}"
            for module, names in (("messages", self.bases), ("protocol", self.siblings))
            if names
        ]
        head = [
            f'"""The {self.domain} domain. {NOTICE}"""',
            "from __future__ import annotations",
            "from typing import Any" if re.search(r"\bAny\b", body) else "",
            "import attrs",
            "\n".join(ours),
        ]
        return "\n\n".join(filter(None, head)) + f"\n\n\n{body}\n"

    def classes(self, name: str, fields: str) -> Iterator[str]:
        section, entry = self.look_up(self.domain, name)
        title = name[0].upper() + name[1:]
        if section == "types":
            yield self.record(title, self.fields(name, entry["properties"], fields))
            return
        parameters, _, results = fields.partition("->")
        offered = entry.get("parameters", [])
        lines = self.fields(name, offered, parameters)
        method = [f'cdp_method = "{self.domain}.{name}"']
        if section == "events":
            self.bases.add("Event")
            yield self.record(f"{title}(Event)", method, lines)
            return
        listed = re.findall(r"\w+", parameters)
        for parameter in offered:
            if not parameter.get("optional") and parameter["name"] not in listed:
                raise Mismatch(f"{self.domain}.{name} requires {parameter['name']}")
        self.bases.add("Command")
        result = f"{title}Result" if results else "None"
        if results:
            yield self.record(result, self.fields(name, entry.get("returns", []), results))
            method.append(f"cdp_result = {result}")
        yield self.record(f"{title}(Command[{result}])", method, lines)

    def record(self, heading: str, *paragraphs: list[str]) -> str:
        body = "\n\n".join(
            "\n".join(f"    {line}" for line in lines) for lines in paragraphs if lines
        )
        return f"@attrs.frozen(kw_only=True)\nclass {heading}:\n{body}"

    def fields(self, owner: str, offered: list[Json], wanted: str) -> list[str]:
        by_name = {field["name"]: field for field in offered}
        lines = []
        for name, marks in re.findall(r"(\w+)([?!]*)", wanted):
            if name not in by_name:
                raise Mismatch(f"{self.domain}.{owner} has no field {name}")
            annotation = self.annotation(self.domain, by_name[name])
            optional = "?" in marks or by_name[name].get("optional")
            if optional and annotation != "Any":
                annotation += " | None"
            options = ["repr=False"] * ("!" in marks)
            if re.search("[A-Z]{2}", name):
                options.append(f'metadata={{"cdp": "{name}"}}')
            if options:
                default = (
                    f" = attrs.field({', '.join(['default=None'] * bool(optional) + options)})"
                )
            else:
                default = " = None" if optional else ""
            lines.append(f"{snake_case(name)}: {annotation}{default}")
        return lines

    def annotation(self, domain: str, shape: Json) -> str:
        if "$ref" not in shape:
            if shape["type"] == "array":
                return f"list[{self.annotation(domain, shape['items'])}]"
            return PLAIN_TYPES[shape["type"]]
        home, _, name = shape["$ref"].rpartition(".")
        home = home or domain
        _, entry = self.look_up(home, name)
        if "properties" not in entry:  # Ids, enums and free-form objects get no class.
            return self.annotation(home, entry)
        if name not in self.allowed.get(home, {}):
            raise Mismatch(f"{self.domain} needs {home}.{name}, which is not in the allow-list")
        if home == self.domain:
            return str(name)
        self.siblings.add(module_name(home))
        return f"{module_name(home)}.{name}"

    def look_up(self, domain: str, name: str) -> tuple[str, Json]:
        for section in ("types", "commands", "events"):
            for entry in self.protocol.get(domain, {}).get(section, []):
                if name == entry.get("id", entry.get("name")):
                    return section, entry
        raise Mismatch(f"the protocol has no {domain}.{name}")


def generate(protocol: Json, allowed: Json) -> dict[str, str]:
    """Return the package's source, by file name."""
    domains = {domain["domain"]: domain for domain in protocol["domains"]}
    files = {"__init__.py": f'"""One module for each protocol domain. {NOTICE}"""\n'}
    for domain in allowed:
        files[f"{module_name(domain)}.py"] = Module(domain, domains, allowed).source()
    return files


# The imports below are late so that a file can restore the package even when it cannot be imported.


def download(url: str) -> bytes:
    from cdpchat.cdp.address import check_address

    http = HTTPConnection(check_address(url).authority, timeout=30)
    try:
        http.request("GET", "/json/protocol")
        return http.getresponse().read()
    finally:
        http.close()


def download_from_throwaway() -> bytes:
    import trio

    from cdpchat.browser.launch import throwaway_chrome

    async def ask() -> bytes:
        async with throwaway_chrome(os.environ.get("CDPCHAT_CHROME")) as url:
            return await trio.to_thread.run_sync(download, url)

    return trio.run(ask)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("source", nargs="?", help="a debugging address, or a JSON file")
    source = parser.parse_args().source
    if source is None:
        description = download_from_throwaway()
    else:
        description = download(source) if "://" in source else Path(source).read_bytes()
    try:
        files = generate(json.loads(description), tomllib.loads(ALLOWLIST.read_text("utf-8")))
    except Mismatch as error:
        raise SystemExit(f"{ALLOWLIST.name}: {error}") from None
    for stale in OUTPUT.glob("*.py"):
        if stale.name not in files:
            stale.unlink()
    for name, text in files.items():
        (OUTPUT / name).write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    main()
