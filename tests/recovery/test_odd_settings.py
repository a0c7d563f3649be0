"""Settings files that would exhaust their parser get a plain error that names them."""

import pytest

from cdpchat import InvalidRequest
from cdpchat.gateway.config import load_bridge_config
from cdpchat.settings.config import load_config
from cdpchat.settings.home import Home
from cdpchat.settings.sites import load_site

TOML = {
    "lists": ("a = " + "[" * 5000 + "]" * 5000, "100 levels"),
    "fewer lists": ("a = " + "[" * 150 + "]" * 150, "100 levels"),
    "tables": ("a = " + "{a = " * 5000 + "1" + "}" * 5000, "100 levels"),
    "dotted key": ("a" + " . \"b=\".'c'" * 500 + " = 1", "100 levels"),
    "heading": ("[" + "a." * 200_000 + "a]", "100 levels"),
    "400 digits": ("settle_s = " + "9" * 400, "settle_s must be a number"),
    "5000 digits": ("version = " + "9" * 5000, "thousands of digits"),
    "hex": ("version = 0x" + "f" * 5000, "version must be a number"),
}


@pytest.mark.parametrize(("text", "hint"), TOML.values(), ids=TOML)
def test_odd_toml(tmp_path, text, hint):
    home = Home.locate(tmp_path)
    home.sites_dir.mkdir()
    home.config_file.write_text(text)
    (home.sites_dir / "claude.toml").write_text(text)
    with pytest.raises(InvalidRequest, match=rf"config\.toml.* {hint}"):
        load_config(home)
    with pytest.raises(InvalidRequest, match=rf"claude\.toml.* {hint}"):
        load_site(home, "claude")


def test_dots_in_a_text_or_a_comment_are_no_nesting(tmp_path):
    home, dots = Home.locate(tmp_path), "a." * 500
    home.config_file.write_text(f'# {dots}\npolicy.allow_values = ["{dots}"]')
    assert load_config(home).policy.allow_values == (dots,)


@pytest.mark.parametrize("depth", [150, 100_000])
def test_a_deep_bridge_configuration(tmp_path, depth):
    (path := tmp_path / "mcp-config.json").write_text('{"a":' * depth + "1" + "}" * depth)
    with pytest.raises(InvalidRequest, match=r"mcp-config\.json.* 100 levels"):
        load_bridge_config(path)
