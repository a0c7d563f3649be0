import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cdpchat_drivers.events import Source
from cdpchat_drivers.markdown import Citations, Rendered, to_markdown

render = MarkdownIt().enable(["table", "strikethrough"]).render
KEPT = 'style="white-space:pre-wrap"'
BLOCK = 'style="display:block"'


def convert(fragment):
    return to_markdown(fragment, Citations()).text


def test_a_headings_link_to_itself_is_left_out():
    assert convert('<h2>Tea <a href="https://chat.test/#tea">¶</a></h2>') == "## Tea"


@pytest.mark.parametrize(
    "markdown",
    [
        "# 1. One\n\n###### Six \\#\n\n---",
        "**Bold *both*** *it* ~~gone~~ `a*b` `` a`b` `` x<sup>2</sup>  \nnext",
        '[a [1]](https://a.test/x_(y) "T") <https://a.test/a_b_> ![alt](https://a.test/i.png)',
        "snake_case, 2 * 3, 2*3, arr[1], _private, a < b > c, R&D, "
        "$5, #1, C:\\dir, ~5 or ~6, a | b",
        "\\<b>bold\\</b> \\_\\_init\\_\\_ \\&amp; f[1]\\(x) \\`a\\`",
        "1\\. no list\n\n\\# no heading\n\n\\- no bullet\n\n\\> no quote",
        "- a\n  - b\n    1. c\n- d\n\n* another list",
        "9. nine\n10. ten\n    ```sh\n    ls\n\n      -l\n    ```",
        "1. one\n\n   more\n\n2. two\n\n   3. three",
        "> a\n>\n> > b\n>\n> - c\n>\n> ```\n>   d\n> ```",
        "| a | b | c |\n| :--- | :---: | ---: |\n| x \\| y | `p\\|q` | 1<br>2 |\n|  | **z** |  |",
        "````md\n```\n\n\n\ttab  \n```\n````",
        "```\n\n  first line blank\n\n```",
    ],
)
def test_markdown_comes_back_as_it_was(markdown):
    assert convert(render(markdown)) == markdown


@pytest.mark.parametrize(
    ("fragment", "markdown"),
    [
        ("<p>\n  a\n  <b> b </b>c<b>d</b><b>e</b><i></i>\n</p>", "a **b** c**de**"),
        ("<p><b>注意：</b>熱い</p>", "**注意**：熱い"),
        ("<p>a<b>(b)</b>c</p>", "a<strong>(b)</strong>c"),
        ("<p><span>&lt;</span><span>b&gt;</span></p>", "\\<b>"),
        ("<b><p>a</p><p>b</p></b>", "**a**\n\n**b**"),
        (
            "<ul><li><p>a</p></li><li><p>b</p></li><ul><li>c<li>d</ul></ul>",
            "- a\n- b\n  - c\n  - d",
        ),
        ('<ol><li value="4">a</li><li>b</li></ol>', "4. a\n5. b"),
        (
            '<ul><li><input type="checkbox" checked> a</li><li><p>'
            '<input type="checkbox">b</p></li></ul>',
            "- [x] a\n- [ ] b",
        ),
        ("<table><tr><td>a<td>b</table>", "|  |  |\n| --- | --- |\n| a | b |"),
        (
            '<table><caption>T</caption><tr><th colspan="2" align="right">h</th></tr>'
            '<tr><td rowspan="2">a</td><td><ul><li>b</li><li>c</li></ul></td>'
            "</tr><tr><td>d</td></tr>",
            "T\n\n| h |  |\n| ---: | --- |\n| a | - b<br>- c |\n|  | d |",
        ),
        (
            "a<button>Copy</button><svg><text>x</text></svg><script>x</script>"
            "<!-- x --><i hidden>x</i>"
            '<span class="sr-only">x</span><b aria-hidden="true">x</b>'
            '<p data-cdpchat="ignore">x</p>',
            "a",
        ),
        ('<a href="javascript:go()">a</a> <a href="/b c">b</a>', "a [b](/b%20c)"),
        ("<details><summary>More</summary>text</details>", "More\n\ntext"),
        (f"<div {KEPT}>  # a *b*\n\n\n<span>\t</span>&lt;c&gt;\n</div>", "  # a *b*\n\n\n\t<c>"),
        (f"<p {KEPT}><b {KEPT}>a</b>\n  - b</p>", "**a**\n  \\- b"),
        (f"<div {KEPT}>\n<p>a\nb</p>\n</div>", "a b"),
        (f"<span {BLOCK}>a</span><span {BLOCK}>b</span>", "a\n\nb"),
        (f'<p>a <a href="/b"><span {BLOCK}>b</span></a> c</p>', "a [b](/b) c"),
        ('<div class="line-numbers"><pre><code>42</code></pre></div>', "```\n42\n```"),
        ("notes.txt", "notes.txt"),
        ("a<![x]>b", "ab"),
    ],
)
def test_markup(fragment, markdown):
    assert convert(fragment) == markdown


CODE = "if a:\n    b()\n\n1"
LINES = CODE.split("\n")
COPY = "<button>Copy</button>"


def each_line(template, separator=""):
    return separator.join(template.format(line=line, n=n) for n, line in enumerate(LINES, 1))


@pytest.mark.parametrize(
    "body",
    [
        CODE + "\n",
        "<br>".join(LINES).replace("    ", "&nbsp;" * 4),
        each_line("<div>{line}</div>"),
        each_line("<div>{line}</div>", "\n  "),
        each_line("<div>{line}<br></div>"),
        each_line(f"<span {BLOCK}>{{line}}</span>"),
        each_line(f"<span {BLOCK}>{{line}}\n</span>"),
        each_line('<span class="line">{line}</span>', "\n"),
        each_line('<span class="linenumber">{n}</span>{line}\n'),
        each_line(f"<div><span {BLOCK}>{{n}}</span><span {BLOCK}>{{line}}</span></div>"),
        f"<table>{each_line('<tr><td>{n}</td><td>{line}</td></tr>')}</table>",
    ],
)
def test_code_is_exact(body):
    assert convert(f"<pre><code>{body}</code></pre>") == f"```\n{CODE}\n```"


@pytest.mark.parametrize(
    "frame",
    [
        '<pre><code class="hljs language-python">{}</code></pre>',
        '<div data-language="Python"><pre>{}</pre></div>',
        '<pre><div data-cdpchat="code-language">python</div><code>{}</code></pre>',
        '<div><div><i data-cdpchat="code-language">python</i></div><pre>{}</pre></div>',
        f"<div><div><span>Python</span>{COPY}</div><div><pre><code>{{}}</code></pre></div></div>",
        f"<div><span>python</span>{COPY}<pre>{{}}</pre></div>",
        f"<div>python{COPY}</div><pre>{{}}</pre>",
        "<div><div>Python</div><pre>{}</pre></div>",
        '<div><div><i data-cdpchat="code-language">python</i> a.py</div><pre>{}</pre></div>',
        f"<pre><div>python{COPY}</div>{{}}</pre>",
        f"<pre><div>python{COPY}</div><div><pre><code>{{}}</code></pre></div></pre>",
        f"<div><div>python{COPY}</div><div><code {BLOCK}>{{}}</code></div></div>",
        '<table class="lang-python"><tr><td class="linenos"><pre>1\n2</pre>'
        "</td><td><pre>{}</pre></table>",
    ],
)
def test_a_code_header_is_never_prose(frame):
    fragment = f"<p>Before</p>{frame.format(CODE)}<p>After</p>"
    assert convert(fragment) == f"Before\n\n```python\n{CODE}\n```\n\nAfter"


@pytest.mark.parametrize("prose", ["<p>Example</p>", "<div>Example</div>", "Example"])
def test_short_prose_before_code_is_no_header(prose):
    assert convert(f"<div>{prose}<div>{COPY}<pre>x</pre></div></div>") == "Example\n\n```\nx\n```"


KATEX = (
    '<span class="katex"><span class="katex-mathml"><math><semantics><mi>drawn</mi>'
    '<annotation encoding="application/x-tex">x_1 *\n   y_1\n</annotation></semantics></math>'
    '</span><span class="katex-html" aria-hidden="true">drawn</span></span>'
)


@pytest.mark.parametrize(
    ("fragment", "markdown"),
    [
        (KATEX, "a $x_1 * y_1$ b"),
        (f'<span class="katex-display">{KATEX}</span>', "a\n\n$$x_1 * y_1$$\n\nb"),
        (f'<span data-math="z">{KATEX}</span>', "a $z$ b"),
        ('<div data-math="z % note\n+ 5\\%">drawn</div>', "a\n\n$$z + 5\\%$$\n\nb"),
        (
            '<span class="MathJax_Preview">z</span><span class="MathJax">drawn</span>'
            '<script type="math/tex">z<1</script>',
            "a $z<1$ b",
        ),
        (
            '<mjx-container><mjx-math aria-hidden="true">drawn</mjx-math><math><mfrac><mn>1</mn>'
            "<msup><mi>x</mi><mn>2</mn></msup></mfrac></math></mjx-container>",
            "a $\\frac{1}{x^{2}}$ b",
        ),
    ],
)
def test_each_formula_comes_once(fragment, markdown):
    assert convert(f"<div>a {fragment} b</div>") == markdown


def test_reasoning_is_kept_apart():
    panel = '<details data-cdpchat="reasoning"><summary>Thought</summary><p><b>Hm</b></p></details>'
    assert to_markdown(f"{panel}Yes", Citations()) == Rendered("Yes", "**Hm**")


def test_citations_are_numbered_across_blocks():
    chip = 'data-cdpchat="citation"'
    known = [Source(1, "File", ""), Source(3, "Known", "https://k.test/")]
    citations = Citations(known)
    blocks = [
        f'<p title="no">A\u200b<span aria-label="Tea">'
        f'<span {chip} data-x-url="https://a.test/">a +2'
        f"</span>\u200b</span><sup>"
        f'<a {chip} href="https://k.test?utm_source=x">k</a></sup>(so)</p>',
        f'<p title="no">B<a href="https://www.b.test/x"><b {chip}>b</b></a>'
        f'<button><span {chip}><a href="https://a.test/">a</a></span></button>'
        f'<span {chip}>site +3</span><span {chip}>1</span> <a href="https://c.test/">link</a></p>',
    ]
    texts = [to_markdown(block, citations).text for block in blocks]
    assert texts == ["A[4][3]\\(so)", "B[5][4][1] [link](https://c.test/)"]
    cited = [Source(4, "Tea", "https://a.test/"), Source(5, "b.test", "https://www.b.test/x")]
    assert citations.sources == known + cited


@pytest.mark.parametrize(
    "opening",
    ["<div>", "<span>", "<b>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<pre>", "<math>"],
)
def test_deep_nesting_keeps_its_text(opening):
    assert "core" in convert(opening * 1500 + "core")


def same_spacing(markup):
    return re.sub(r"\s*(<br />|</?(?:li|p|td|h2)>)\s*", r"\1", " ".join(markup.split()))


awkward = st.lists(
    st.sampled_from([*"*_`~[]()<>!&#\\-+=|:.1a 茶", "amp;", "b>", "1.", "```", "---"]),
    min_size=1,
    max_size=8,
).map(lambda parts: html.escape("".join(parts), quote=False))
solid = awkward.map(str.strip).filter(bool)


@st.composite
def lines(draw):
    kinds = ["{}", "{}", "<strong>{}</strong>", "<em>{}</em>", "<s>{}</s>", "<code>{}</code>"]
    kinds += ['<a href="/x">{}</a>', "<strong><em>{}</em>a</strong>", "{}<br />a"]
    chosen = draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=4))
    line = draw(st.sampled_from(["", " "])).join(kind.format(draw(solid)) for kind in chosen)
    return re.sub(r'</(\w+)><\1( href="/x")?>', "", line).replace("</em><em>", "")


@settings(max_examples=400)
@given(lines(), st.sampled_from(["<p>{}</p>", "<ul><li>{}</li></ul>"]))
def test_any_text_renders_as_it_was_shown(line, frame):
    fragment = frame.format(line)
    again = render(convert(fragment)).replace("del>", "s>")
    assert same_spacing(again) == same_spacing(fragment)


NAMES = ["p", "b", "a", "li", "ol", "pre", "code", "td", "tr", "table", "h1", "br", "hr", "math"]
TAGS = [f"<{slash}{name}>" for slash in ("", "/") for name in NAMES]
TAGS += ["<input type=checkbox>", "<a href=/>", f"<span {KEPT}>"]
TAGS += ["<i data-cdpchat=citation>", "<div data-cdpchat=reasoning>"]
soup = st.lists(st.sampled_from([*TAGS, " ", "\n", "*", "\u200b", "x", "<", "&#"]))


@given(soup)
def test_tag_soup_keeps_what_came_first(pieces):
    assert convert("<p>first</p>" + "".join(pieces)).startswith("first")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p><span @strong>a</span> <span @emphasis>b</span></p>", "**a** *b*"),
        (
            "<p @strong>a</p><div @rule></div><p><span @inline-code>*</span></p>",
            "**a**\n\n---\n\n`*`",
        ),
        ("<p>a<span @display-math><math alttext='x^2'></math></span></p>", "a\n\n$$x^2$$"),
        (
            '<p><span data-math="a_1">a1</span></p><div data-math="b">b</div>',
            "$a_1$\n\n$$b$$",
        ),
        (
            "<div @code-block><div @ignore>Rust<button>Kopieren</button></div><code>a</code></div>",
            "```rust\na\n```",
        ),
        ("<div @code-block><div @ignore>Texte brut</div><code>a</code></div>", "```\na\n```"),
        ('<div @code-block data-x-copy-code="a\n b"><code>a</code></div>', "```\na\n b\n```"),
        (
            "<div @code-block><div><span @code-language>c</span><span>Run</span></div>"
            "<pre><span>a</span>\n<span> b</span></pre></div>",
            "```c\na\n b\n```",
        ),
        ('a<a href="https://a.test/"><span @citation><i>-</i><i>7</i></span></a>', "a[1]"),
        (
            'a<span @citation><a href="https://a.test/"></a><a href="https://b.test/"></a>',
            "a[1][2]",
        ),
        ('a<span @citation data-urls="https://a.test/,https://b.test/">2</span>', "a[1][2]"),
    ],
)
def test_roles_stand_in_for_tags(html, expected):
    marked = re.sub(r"@([a-z-]+)", r'data-cdpchat="\1"', html)
    assert to_markdown(marked, Citations()).text == expected
