import json
import tomllib

import pytest

from cdpchat.cdp import browser
from tools.generate_cdp import ALLOWLIST, OUTPUT, Mismatch, download, generate

GENERATED_FROM = 156
ALLOWED = tomllib.loads(ALLOWLIST.read_text("utf-8"))


@pytest.fixture(scope="module")
def protocol(chrome_url):
    return json.loads(download(chrome_url))


async def test_committed_types_are_what_this_browser_and_the_allow_list_give(conn, protocol):
    product = (await conn.execute(browser.GetVersion())).product
    if int(product.partition("/")[2].partition(".")[0]) < GENERATED_FROM:
        pytest.skip(f"{product} is older than the types, so it may lack an optional field")
    generated = generate(protocol, ALLOWED)
    assert generated == {path.name: path.read_text("utf-8") for path in OUTPUT.glob("*.py")}


@pytest.mark.parametrize(
    ("allowed", "complaint"),
    [
        ({"teleport": ""}, "no Page.teleport"),
        ({"navigate": "url speed"}, "no field speed"),
        ({"navigate": "referrer"}, "requires url"),
        ({"frameNavigated": "frame"}, "needs Page.Frame"),
    ],
)
def test_allow_list_that_does_not_fit(protocol, allowed, complaint):
    with pytest.raises(Mismatch, match=complaint):
        generate(protocol, {"Page": allowed})
