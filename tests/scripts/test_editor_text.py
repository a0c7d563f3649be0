"""Reading the message box: composer.js."""

import pytest

LEXICAL = '<span data-lexical-text="true">{}</span>'.format
TRAILING = '<br class="ProseMirror-trailingBreak">'

EDITORS = {
    "empty": ("", ""),
    "bare text": ("one\n\n\ttwo  ", "one\n\n\ttwo  "),
    "typed by the browser": ("one<div><br></div><div>two</div>", "one\n\ntwo"),
    "line breaks": ("one<br><br>two", "one\n\ntwo"),
    "inline markup": ("<p>a <b>b</b><i> c</i> &lt;d&gt;<!-- e --></p>", "a b c <d>"),
    "indented source": ("\n  <p>one</p>\n  <p>two</p>\n", "one\ntwo"),
    "empty paragraph": ("<p>one</p><p></p><p>two</p>", "one\n\ntwo"),
    "nested blocks": (
        "<h1>a</h1><ul><li><p>b</p></li><li>c</li></ul><pre>d\ne</pre>",
        "a\nb\nc\nd\ne",
    ),
    "ProseMirror, empty": (f'<p data-placeholder="Ask">{TRAILING}</p>', ""),
    "ProseMirror": (f"<p>one</p><p>{TRAILING}</p><p>two</p>", "one\n\ntwo"),
    "ProseMirror, hard break": (f"<p>one<br>{TRAILING}</p><p>two</p>", "one\n\ntwo"),
    "Lexical": (f"<p>{LEXICAL('one')}<br><br>{LEXICAL('two')}</p>", "one\n\ntwo"),
    "Quill": ("<p><br></p><p>one</p><p><br></p><p><br></p><p>two</p>", "\none\n\n\ntwo"),
    "Slate, empty": ('<div><span data-slate-placeholder="true">Ask</span><br></div>', ""),
    "CodeMirror, empty": ('<div class="cm-line"><span class="cm-placeholder">Ask</span></div>', ""),
    "Draft": (
        "<div><div><div>one</div></div><div><div><br></div></div><div>two</div></div>",
        "one\n\ntwo",
    ),
    "a chip": ('<p><span contenteditable="false">Search</span>one</p>', "one"),
    "a suggestion": ('<p>one<span aria-hidden="true"> more</span></p>', "one"),
    "a break in a widget": ('<p>one<span contenteditable="false"><br></span>two</p>', "one\ntwo"),
}


@pytest.mark.parametrize(("markup", "text"), EDITORS.values(), ids=EDITORS)
async def test_an_editors_text(page, markup, text):
    page.open(f'<div id="box" contenteditable>{markup}</div>')
    assert await page.value("textOf(box)") == text


@pytest.mark.parametrize(
    "field", ['<textarea id="box">old</textarea>', '<input id="box" value="old">']
)
async def test_a_fields_text_is_its_present_value(page, field):
    page.open(field)
    assert await page.value("box.value = ' new ', textOf(box)") == " new "


@pytest.mark.parametrize(
    ("text", "held"),
    [("a  b", True), ("a  b\n\n", True), ("a b", False), ("\na  b", False), ("a  b ", False)],
)
async def test_only_no_break_spaces_and_last_line_ends_may_differ(page, text, held):
    page.open('<div id="box" contenteditable><p>a&nbsp; b</p></div>')
    assert await page.value(f"holds(box, {text!r})") is held


@pytest.mark.parametrize(
    ("html", "box", "state"),
    [
        ('<textarea id="one"></textarea>', "one", "ready"),
        ('<textarea hidden></textarea><textarea id="two"></textarea>', "two", "ready"),
        ("<textarea></textarea><textarea></textarea>", None, "ambiguous"),
        ("<textarea readonly></textarea>", None, "disabled"),
        ('<div class="a"><textarea></textarea></div>', None, "missing"),
        ('<textarea id="one"></textarea><p aria-modal="true">Hello</p>', "one", "covered"),
    ],
)
async def test_locating_the_box(page, html, box, state):
    page.open(html, composer=("textarea",))
    assert await page.call("locateComposer") == {"box": box, "state": state}
