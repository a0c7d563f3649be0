import pytest

from cdpchat_drivers.catalog import builtin_site_tables, new_decoder, wire_formats
from cdpchat_drivers.wire import Request


def test_sites_are_the_folders_with_a_site_file():
    tables = builtin_site_tables()
    assert tables["perplexity"]["url"] == "https://www.perplexity.ai/"
    assert "markdown" not in tables
    assert {table["wire"]["format"] for table in tables.values()} <= set(wire_formats())


@pytest.mark.parametrize("name", wire_formats())
def test_an_empty_body_says_nothing(name):
    assert new_decoder(name).open(Request("/")).close() == []


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(ValueError, match="openai-sse"):
        new_decoder("markdown")
