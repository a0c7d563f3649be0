"""Looking things up: dom.js and modules/matches.js."""

import json

import pytest

from cdpchat_drivers.site import Switch, UploadHooks, Walls

from .page import answer, describe, question


async def test_find_gives_the_matches_of_the_first_selector_that_shows_any(page):
    page.open("<u>u</u><b hidden>b</b><i>1</i><i hidden>2</i><i>3</i>")
    assert await page.call("find", ["s", "b", "i", "u"]) == ["1", "3"]
    assert await page.call("find", ["s", "b"]) == []


@pytest.mark.parametrize(
    ("outer", "inner", "rendered"),
    [
        ("", "", True),
        ("", "opacity: 0", True),
        ("", "display: contents", True),
        ("", "visibility: hidden", False),
        ("display: none", "", False),
        ("display: none", "display: contents", False),
    ],
)
async def test_rendered(page, outer, inner, rendered):
    page.open(f'<div style="{outer}"><p id="it" style="{inner}">x</p></div>')
    assert await page.value("rendered(it)") is rendered


async def test_what_is_transparent_is_not_visible(page):
    page.open('<p>shown</p><div style="opacity: 0"><p>faded</p></div>')
    assert await page.value("find(['p'], visible)") == ["shown"]


async def test_enabled(page):
    page.open("""
        <button>plain</button>
        <button aria-disabled="false">denied</button>
        <button class="disabled:grey">styled</button>
        <button disabled>attribute</button>
        <button class="send--disabled">class</button>
        <div aria-disabled="true"><button>inherited</button></div>""")
    assert await page.value("find(['button'], enabled)") == ["plain", "denied", "styled"]


async def test_outermost(page):
    page.open('<div id="one"><div><div></div></div><div></div></div><div id="two"></div>')
    assert await page.value("outermost(find(['div']))") == ["one", "two"]


async def test_in_message(page):
    page.open('<div class="q"><b>asked</b></div><b>no</b><div class="a"><b>said</b></div>')
    assert await page.value("find(['b'], inMessage)") == ["asked", "said"]


async def test_values_come_from_around_and_inside_and_are_never_prose(page):
    page.open("""
        <div data-id="around"><div id="it" data-key="m-1"><p data-id="in around é!"></p></div></div>
        <p data-id="beside"></p>""")
    values = await page.value("valuesOf(['[data-id]', '[id][data-key^=m]'], [it])")
    assert values == ["around", "in", "m-1"]


@pytest.mark.parametrize(
    ("site", "hooks", "place"),
    [
        ({}, {"stop": ("button", "[unclosed=]")}, "page.stop[1]"),
        ({"walls": Walls(limit=("p:nonsense",))}, {}, "walls.limit[0]"),
        ({"modes": {"think": Switch(item=("!",))}}, {}, "modes.think.item[0]"),
        ({"walls": Walls(titles=("Wait!",), paths=("/in",))}, {}, None),
        ({"upload": UploadHooks(input=("input",), transfers=("*/up",))}, {}, None),
    ],
)
async def test_a_bad_selector_is_named_by_its_place(page, site, hooks, place):
    assert await page.evaluate(f"keep({json.dumps(describe(site, **hooks))})") == place


async def test_matched_selectors_names_the_first_that_finds_something(page):
    page.open(
        f'{question("Private")}{answer("Secret")}<b hidden>x</b><i style="opacity: 0">x</i>',
        answer=(".gone", ".a", "div"),
        stop=("b",),
        done=("b", "i"),
        reasoning=("div",),
    )
    assert await page.value("scripts.matchedSelectors()") == {
        "composer": None,
        "stop": None,
        "question": ".q",
        "answer": ".a",
        "done": "i",
    }


async def test_matched_selectors_follows_the_page_for_every_key(page):
    keys = ["composer", "send", "stop", "busy", "question", "answer", "done", "error", "notice"]
    page.open("", **dict.fromkeys(keys, ("p",)))
    assert await page.value("scripts.matchedSelectors()") == dict.fromkeys(keys)
    page.add("<p>x</p>")
    assert await page.value("scripts.matchedSelectors()") == dict.fromkeys(keys, "p")
