"""Writes the site files through which a test points cdpchat at a stand-in."""

import json


def write_site_file(home, name, *, page=None, **settings):
    # The JSON of a string, a number or a list of them is also TOML.
    def lines(table):
        return [f"{key} = {json.dumps(value)}" for key, value in table.items()]

    path = home / "sites" / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    tables = lines(settings) + (["[page]", *lines(page)] if page else [])
    path.write_text("\n".join(tables) + "\n", encoding="utf-8")
    return path
