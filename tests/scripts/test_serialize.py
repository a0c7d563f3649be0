"""The answer as passages and as HTML: serialize.js."""

import pytest

from cdpchat_drivers.markdown import Citations, to_markdown

from .page import HOST

ROLES = {"reasoning": (".r",), "citation": (".cite",), "ignore": (".ad",), "strong": (".bold",)}
MATH = "<math><annotation>x^2</annotation></math>"

PASSAGES = {
    "inline markup": ("<p>a <b>b</b> <a href='/x'>c</a></p>", ["a b c"]),
    "blocks": ("<h2>a</h2> <ul><li>b<ul><li>c</li></ul></li></ul>d", ["a", "b", "c", "d"]),
    "table": ("<table><tr><th>a</th><td>b</td></tr></table>", ["a", "b"]),
    "code": ("<pre><code>if x:\n  y</code></pre>", ["if x:\n  y"]),
    "line break": ("a<br>b", ["a\nb"]),
    "control": ("a<button>Copy</button>b", ["a\nb"]),
    "hidden": ("a<span hidden>x</span>b<span class='sr-only'>x</span>c", ["a\nb\nc"]),
    "drawing": ("a<svg><text>x</text></svg>b<!-- x -->", ["a\nb"]),
    "formula": ("a<span class='katex'>x</span>b", ["a\nb"]),
    "not prose": (
        "<p class='r'>x</p><p>a<i class='cite'>1</i>b<i class='ad'>x</i>c</p>",
        ["a\nb\nc"],
    ),
    "a role that is prose": ("a <span class='bold'>b</span>", ["a b"]),
    "no box of its own": ("<div style='display: contents'><p>a</p></div>", ["a"]),
    "blank": ("<p> </p>", []),
}

HTML = {
    "text": ('<p title="&quot;">1 &lt; 2 &amp; 3</p>', '<p title="&quot;">1 &lt; 2 &amp; 3</p>'),
    "void": ("<p>a<br>b</p>", "<p>a<br>b</p>"),
    "not shown": ("<p>a<b hidden>x</b><svg></svg><!-- x --></p>", "<p>a</p>"),
    "link": ('<a href="/x">a</a>', f'<a href="https://{HOST}/x">a</a>'),
    "kept spaces": ("<pre> a</pre>", '<pre style="white-space:pre-wrap"> a</pre>'),
    "other styles": (
        '<p style="color: red; text-align: right">a</p>',
        '<p style="text-align:right">a</p>',
    ),
    "drawn as a block": ('<b style="display: flex">a</b>', '<b style="display:block">a</b>'),
    "first role": ('<i class="ad cite">1</i>', '<i class="ad cite" data-cdpchat="citation">1</i>'),
    "bold by style": (
        '<span style="font-weight: 600">a</span>',
        '<span data-cdpchat="strong">a</span>',
    ),
    "italic by style": (
        '<span style="font-style: italic">a</span>',
        '<span data-cdpchat="emphasis">a</span>',
    ),
    "bold already": ("<h1><span>a</span></h1>", "<h1><span>a</span></h1>"),
    "a page's own role": ('<p data-cdpchat="ignore">a</p>', "<p>a</p>"),
    "formula": (f'<span>{MATH}<span class="katex-html">x2</span></span>', f"<span>{MATH}</span>"),
}

BLOCKS = {
    "paragraphs": ("<p>a</p>\n<ul><li>b</li></ul>", ["<p>a</p>", "<ul><li>b</li></ul>"]),
    "wrapped": ("<div><div><p>a</p><p>b</p></div></div>", ["<p>a</p>", "<p>b</p>"]),
    "loose text": ("<div>a <b>b</b><p>c</p></div>", ["<div>a <b>b</b></div>", "<p>c</p>"]),
    "text outside": ("a<div><p>b</p></div>", ['<div id="part">a<div><p>b</p></div></div>']),
}


def show(page, html):
    page.open(f'<div id="part">{html}</div>', **ROLES)


@pytest.mark.parametrize(("html", "passages"), PASSAGES.values(), ids=PASSAGES)
async def test_passages(page, html, passages):
    show(page, html)
    assert await page.value("passagesOf([part])") == passages


@pytest.mark.parametrize(("html", "written"), HTML.values(), ids=HTML)
async def test_html(page, html, written):
    show(page, html)
    assert await page.value("toHtml(part.firstChild)") == written


@pytest.mark.parametrize(("html", "blocks"), BLOCKS.values(), ids=BLOCKS)
async def test_blocks(page, html, blocks):
    show(page, html)
    assert await page.value("blocksOf(part)") == blocks


async def test_a_tick_is_written_though_no_attribute_holds_it(page):
    show(page, '<input id="tick" type="checkbox">')
    written = await page.value("tick.checked = true, toHtml(tick)")
    assert written == '<input id="tick" type="checkbox" checked="checked">'


async def test_half_a_character_is_replaced(page):
    show(page, "")
    assert await page.value(r"toHtml(new Text('a\ud83d'))") == "a\ufffd"


async def test_only_a_block_that_was_touched_is_written_again(page):
    show(page, "<p>a</p><p><b>b</b></p>")
    page.do("blocksOf(part)")
    page.do("part.firstChild.append('1'), part.querySelector('b').append('2')")
    page.do("forgetHtml([{ target: part.querySelector('b') }])")
    assert await page.value("blocksOf(part)") == ["<p>a</p>", "<p><b>b2</b></p>"]


@pytest.mark.parametrize(("chip", "folds"), [("example.test +2", True), ("example.test", False)])
async def test_a_chip_may_stand_for_more_sources(page, chip, folds):
    show(page, f'1 + 2 <span class="cite">{chip}</span>')
    (block,) = await page.value("blocksOf(part)")
    assert to_markdown(block, Citations()).findings.folds_sources is folds
