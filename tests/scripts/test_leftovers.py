"""Content beside an answer's text, and furniture, read alike in a live page and a saved one."""

import pytest
from attrs import asdict

from cdpchat.settings.sites import builtin_site
from cdpchat_drivers.markdown import Citations, read_saved_page, to_markdown
from cdpchat_drivers.omissions import left_out
from tests.selection import matrix

CARD, DRAWING, FRAME, PICTURE, VIDEO, WIDGET = map(
    left_out, ("a card", "a drawing", "an embedded page", "a picture", "a video", "a widget")
)
CHART = '<svg width="400" height="200"><rect width="9" height="9"/><text y="9">May</text></svg>'
ICON = '<svg width="20" height="20" viewBox="0 0 24 24"><path d="M0 0h9"/></svg>'
BIG = 'style="display: block; width: 300px; height: 200px"'
PHOTO = "https://photos.example.test/tide.jpg"
BOX = '<textarea name="search"></textarea>'
LONG = "The tide turns at six in the evening on most days of May."

# For each site: the question, a block of prose, and the answer around its blocks and other things.
LAYOUTS = {
    "claude": (
        '<div data-testid="user-message">A question</div>',
        '<div class="standard-markdown">%s</div>',
        '<div data-is-streaming="false"><div class="font-claude-response">%s</div>%s</div>',
    ),
    "chatgpt": (
        '<div data-user-message-bubble="true">A question</div>',
        '<div data-markdown-text-style="assistant-message">%s</div>',
        '<div><div data-chatgpt-search-unit-key="t:1:assistant">%s</div>%s</div>',
    ),
    "chatgpt classic": (
        '<article><div data-message-author-role="user">A question</div></article>',
        '<div class="markdown">%s</div>',
        '<article><div data-message-author-role="assistant">%s</div>%s</article>',
    ),
    "gemini": (
        '<user-query><div class="query-text">A question</div></user-query>',
        '<message-content><div class="markdown">%s</div></message-content>',
        '<model-response><div class="model-response-text">%s</div>%s</model-response>',
    ),
    "perplexity": (
        '<div data-message-bubble="right">A question</div>',
        '<div class="prose" data-renderer="lm">%s</div>',
        "<div><div data-workflow-final-text>%s</div>%s</div>",
    ),
    "deepseek": (
        '<div class="ds-message"><div class="ds-collapsible-text">A question</div></div>',
        '<div class="ds-markdown ds-assistant-message-main-content">%s</div>',
        '<div><div class="ds-message">%s</div>%s</div>',
    ),
}


def turn(site, place, thing):
    """A turn whose answer says "One." and "Two.", with the thing at that place."""
    question, prose, message = LAYOUTS[site]
    one, two = "<p>One.</p>", "<p>Two.</p>"
    inside = {
        "in": prose % (one + thing + two),
        "between": prose % one + thing + prose % two,
        "before": thing + prose % (one + two),
        "after": prose % (one + two) + thing,
        "below": prose % (one + two),
    }[place]
    answer = message % (inside, thing * (place == "below"))
    return f'<main><div class="conversation-container">{question}{answer}</div></main>{BOX}'


def expected(place, *texts):
    at = {"before": 0, "in": 1, "between": 1}.get(place, 2)
    return "\n\n".join([*["One.", "Two."][:at], *texts, *["One.", "Two."][at:]])


async def live(page, site, html):
    page.open("", **asdict(builtin_site(site).page, recurse=False))
    page.begin_turn("A question")
    page.show(html)
    blocks, citations = await page.value("turnBlocks(ownAnswer().parts)"), Citations()
    return "\n\n".join(filter(None, (to_markdown(block, citations).text for block in blocks)))


def saved(site, html):
    described = builtin_site(site)
    answer = read_saved_page(html, described.page, described.url)
    return answer.text if answer else ""


async def both(page, layout, place, thing):
    site, html = layout.split()[0], turn(layout, place, thing)
    return await live(page, site, html), saved(site, html)


def buttons(*labels, role=""):
    return "".join(f"<button {role}>{label}</button>" for label in labels)


CONTENT = {
    "frame": ('<div><iframe src="about:blank"></iframe></div>', FRAME),
    "chart": (f"<div>{CHART}</div>", DRAWING),
    "chart sized by a style": ('<svg style="width: 300px; height: 90px"><rect/></svg>', DRAWING),
    "canvas": ("<div><canvas></canvas></div>", DRAWING),
    "canvas kept from screen readers": (
        '<div><canvas aria-hidden="true" width="600" height="300"></canvas></div>',
        DRAWING,
    ),
    "chart under a button": (f'<div role="button">{CHART}</div>', DRAWING),
    "video": ("<video controls></video>", VIDEO),
    "unknown element": (f"<div><tide-map {BIG}></tide-map></div>", WIDGET),
    "unknown element with a plain name": (f"<map-container {BIG}></map-container>", WIDGET),
    "figure": (f'<div role="img" aria-label="Rain by month" {BIG}></div>', WIDGET),
    "application": (f'<div role="application" {BIG}></div>', WIDGET),
    "photo": (f'<div><img src="{PHOTO}" alt="Tide" {BIG}></div>', f"![Tide]({PHOTO})"),
    "photo that opens": (
        f'<div><button><img src="{PHOTO}" alt="Tide" {BIG}></button></div>',
        f"![Tide]({PHOTO})",
    ),
    "plot": (f'<div><img src="data:image/png;base64,AAAA" {BIG}></div>', PICTURE),
    "plot that opens": (f'<button><img src="data:image/png;base64,AAAA" {BIG}></button>', PICTURE),
    "draft": (
        '<div><input value="Tides"><textarea>Dear Ann,\nat six.</textarea></div>',
        "Tides",
        "Dear Ann,\nat six.",
    ),
    "draft with a menu": (
        f'<div><p>{LONG}</p><button aria-expanded="false">More</button></div>',
        LONG,
    ),
    "sentence": (f"<div><div>{LONG}</div>{buttons('Copy')}</div>", LONG),
    "sentence in spans": (
        "<div><p>" + "".join(f"<span>{word} </span>" for word in LONG.split()) + "</p></div>",
        LONG,
    ),
    "list": (
        "<div><h3>Tea</h3><ol><li>Boil</li><li>Pour</li></ol></div>",
        "### Tea",
        "1. Boil\n2. Pour",
    ),
    "figures": (
        "<div><div>Oslo</div><div>12°</div><div>Mon</div><div>9°</div><div>Tue</div><div>7°</div></div>",
        *("Oslo", "12°", "Mon", "9°", "Tue", "7°"),
    ),
    "table": (
        "<div><table><tr><th>a</th></tr><tr><td>1</td></tr></table></div>",
        "| a |\n| --- |\n| 1 |",
    ),
    "code": ("<pre><code>x = 1</code></pre>", "```\nx = 1\n```"),
    "options": (
        '<div><p>Which port?</p><div role="listbox">'
        + buttons("Oslo", "Bergen", role='role="option"')
        + "</div></div>",
        "Which port?",
        "- Oslo\n- Bergen",
    ),
    "draft under its buttons": (f"<div>{buttons('Copy to clipboard')}<p>{LONG}</p></div>", LONG),
    "radio buttons": (
        '<div><label><input type="radio">Oslo</label><label><input type="radio">Rome</label></div>',
        "- Oslo\n- Rome",
    ),
    "card that is a link": (
        '<a href="https://a.test/"><h3>Tides</h3><p>At six.</p></a>',
        "### [Tides](https://a.test/)",
        "[At six.](https://a.test/)",
    ),
    "card that is a button": (
        f"<button><h3>Tides</h3><p>{LONG}</p></button>",
        "### Tides",
        LONG,
    ),
}


@pytest.mark.parametrize("name", CONTENT)
async def test_content_is_returned_or_leaves_a_note(page, name):
    thing, *texts = CONTENT[name]
    cases = [("chatgpt", "in"), ("claude", "between")]
    for site, place in cases:
        assert await both(page, site, place, thing) == (expected(place, *texts),) * 2, (site, place)


@pytest.mark.parametrize("site", LAYOUTS)
@pytest.mark.parametrize("place", ["after", matrix("before"), matrix("between")])
async def test_a_card_around_the_prose_counts_on_every_site(page, site, place):
    thing = f"<div><p>{LONG}</p><tide-map {BIG}></tide-map></div>"
    assert await both(page, site, place, thing) == (expected(place, LONG, WIDGET),) * 2


FURNITURE = {
    "buttons": f"<div>{buttons(ICON + 'Copy', 'Retry')}</div>",
    "icon": f"<div>{ICON}</div>",
    "avatar": f'<div class="avatar"><img src="{PHOTO}" alt="Bot" width="32" height="32"></div>',
    "logo": '<div><svg class="logo" width="60"><path d="M0 0h9"/></svg></div>',
    "helper frame": '<iframe width="0" height="0" src="about:blank"></iframe>',
    "hidden chart": f"<div hidden>{CHART}</div>",
    "empty elements": "<tts-control></tts-control><memory-banner></memory-banner>",
    "status": f'<div role="status">{LONG}</div>',
    "label": "<div><span>Searched the web</span><span>10 results</span></div>",
    "label without spaces": "<div>三つのウェブページを検索して読み込みました</div>",
    "label with icons": '<div>Read 9 pages<img src="https://a.test/site-icons/b.test"></div>',
    "step": f'<div><button aria-expanded="true">Thought for 3 s</button><div>{LONG}</div></div>',
    "tool call": f"<div><button>Ran a search</button><div><a href='/x'>{LONG}</a></div></div>",
    "suggestions": f"<div><div>Related</div>{buttons(LONG, LONG)}</div>",
    "suggestions in a list": "<div><h3>Related</h3><ul>"
    + f"<li>{buttons(LONG)}</li>" * 2
    + "</ul></div>",
    "suggestions by name": f'<div class="follow-up-suggestions"><div>{LONG}</div></div>',
    "disclaimer": "<div>The assistant can make mistakes. Please double-check what it says.</div>",
    "disclaimer by name": f"<hallucination-disclaimer><p>{LONG}</p></hallucination-disclaimer>",
    "feedback": f"<div><div>Is this conversation helpful to you so far, or not?</div>"
    f"{buttons(ICON, ICON)}</div>",
    "advertisement": f'<div><div>Sponsored</div><img src="{PHOTO}" {BIG}><p>{LONG}</p></div>',
    "advertisement in a frame": '<div data-testid="ad-slot"><iframe></iframe></div>',
    "sources": f'<div><button><img src="{PHOTO}" width="16" height="16">'
    '<img src="https://www.google.com/s2/favicons?domain=a.test">Sources</button></div>',
}


@pytest.mark.parametrize("name", FURNITURE)
async def test_furniture_leaves_no_trace(page, name):
    for site, place in [("deepseek", "after"), ("gemini", "below")]:
        assert await both(page, site, place, FURNITURE[name]) == (expected(place),) * 2, (
            site,
            place,
        )


IN_A_SENTENCE = {
    "a name": ("Go to <button>Oslo</button> by boat.", "Go to Oslo by boat."),
    "a first word": ('<span role="button">Oslo</span> is far.', "Oslo is far."),
    "a last word": ("Here is <button><span>the table</span></button>.", "Here is the table."),
    "a chip": ("It is far. <button>Atlas</button>", "It is far."),
    "a chip that counts": ("It is far <button>Atlas +2</button>.", "It is far ."),
    "a footnote": ("It is far <button>2</button>.", "It is far ."),
}


@pytest.mark.parametrize("name", IN_A_SENTENCE)
async def test_a_control_in_a_sentence_is_kept_if_it_is_words_of_that(page, name):
    html, text = IN_A_SENTENCE[name]
    assert await both(page, "chatgpt", "in", f"<p>{html}</p>") == (expected("in", text),) * 2


async def test_a_file_that_is_only_two_buttons(page):
    card = buttons('<span title="tides.csv">tides.csv</span>') + f"<span>{buttons(ICON)}</span>"
    thing = f"<div data-dil-response><span>{card}</span></div>"
    assert await both(page, "chatgpt", "in", thing) == (expected("in", "[File: tides.csv]"),) * 2


async def test_a_canvas_document_outside_the_message(page):
    thing = f'<div role="button" id="textdoc-message-1"><p>{LONG}</p></div>'
    assert await both(page, "chatgpt classic", "below", thing) == (expected("below", CARD),) * 2


async def test_prose_of_another_style_is_the_answer_rather_than_a_part_of_it(page):
    html = turn("chatgpt", "in", "<div data-dil-response><p>Also.</p></div>")
    html = html.replace("assistant-message", "default").replace("chatgpt-search", "content-search")
    assert await live(page, "chatgpt", html) == saved("chatgpt", html) == expected("in", "Also.")


def monaco(numbers, of):
    lines = "".join(
        f'<div class="view-line" style="top:{n * 19}px;height:19px"><span>x{n}</span></div>'
        for n in numbers
    )
    return (
        '<div class="monaco-editor"><div class="overflow-guard" style="height:57px">'
        f'<div class="view-lines" style="height:{of * 19}px">{lines}</div></div></div>'
    )


def codemirror(numbers, of):
    lines = "".join(f'<pre class="CodeMirror-line">x{n}</pre>' for n in numbers)
    sizer = f'<div class="CodeMirror-sizer" style="min-height:{of * 19}px">{lines}</div>'
    return f'<div class="CodeMirror">{sizer}</div>'


LINES, THREE = left_out("some lines of code"), "```\nx0\nx1\nx2\n```"
EDITORS = {
    "Monaco, out of order": (monaco((2, 0, 1), 3), THREE),
    "Monaco, at the top": (monaco((0, 1, 2), 300), THREE, LINES),
    "Monaco, at the end": (monaco((298, 299), 300), LINES, "```\nx298\nx299\n```"),
    "CodeMirror 5, whole": (codemirror((0, 1, 2), 3), THREE),
    "CodeMirror 5, at the top": (codemirror((0, 1, 2), 300), THREE, LINES),
}


@pytest.mark.parametrize("name", EDITORS)
async def test_an_editor_whose_document_cannot_be_had(page, name):
    thing, *texts = EDITORS[name]
    assert await both(page, "chatgpt", "in", thing) == (expected("in", *texts),) * 2


async def test_a_block_with_icons_is_read_only_once(page):
    icons = (
        '<gem-icon></gem-icon><source-footnote><img src="/a.png" loading="lazy"></source-footnote>'
    )
    await live(page, "gemini", turn("gemini", "in", f"<p id='cited'>Three.{icons}</p>"))
    assert await page.value("htmlCache.has(document.getElementById('cited'))")
