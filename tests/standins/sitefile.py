"""Writes the site files through which a test points cdpchat at a stand-in."""

import json


def write_site_file(home, name, **settings):
    """A dict among the settings becomes a table."""

    def lines(table):
        # The JSON of a string, a number or a list of them is also TOML.
        plain = {k: v for k, v in table.items() if v is not None and not isinstance(v, dict)}
        return [f"{key} = {json.dumps(value)}" for key, value in plain.items()]

    text = lines(settings)
    for key, table in settings.items():
        text += [f"[{key}]", *lines(table)] if isinstance(table, dict) else []
    path = home / "sites" / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(text) + "\n", encoding="utf-8")
    return path
