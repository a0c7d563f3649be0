"""The contract suite covers every shipped site, and all that each one offers."""

import pytest

from cdpchat_drivers.catalog import builtin_site_tables
from tests.selection import SITES
from tests.standins.catalog import standin_class


def test_every_shipped_site_has_a_stand_in():
    assert sorted(builtin_site_tables()) == SITES


@pytest.mark.parametrize("name", SITES)
def test_a_stand_in_has_what_its_driver_offers(name):
    table, features = builtin_site_tables()[name], standin_class(name).features

    assert sorted(features.modes) == sorted(table.get("modes", {}))
    assert features.temporary == ("temporary" in table)
    assert features.projects == ("project" in table["addresses"])
    assert features.uploads == ("upload" in table)
    assert features.known_history == ("history" in table["wire"])
    assert features.known_chat_list == ("recent" in table)
    assert features.images == ("image" in table["page"])
