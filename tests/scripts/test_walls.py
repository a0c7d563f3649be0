"""Sign-in walls, human checks, limits and errors: walls.js."""

import pytest

from cdpchat_drivers.site import Walls

from .page import HOST

WALLS = Walls(
    sign_in=(".guest",),
    challenge=(".puzzle",),
    limit=(".quota",),
    titles=("Einen Moment",),
    paths=("/welcome",),
)
CHECK = '<div class="cf-turnstile">Verify</div>'
PASSWORD = '<input type="password">'
SIGN_IN_DIALOG = '<div role="dialog"><input type="email"></div>'

# The arguments of `findWall`.
WORKING = "'ready', false, null"
HIDDEN = "'missing', false, null"
COVERED = "'covered', true, null"
HISTORY_ONLY = "'missing', true, null"
SENT = "'ready', true, recent"


def show(page, html="", url=f"https://{HOST}/", **where):
    page.open(html, {"walls": WALLS, "url": url}, error=(".error",), **where)


async def kind(page, situation):
    return await page.value(f"findWall({situation})?.kind")


@pytest.mark.parametrize(
    ("name", "expected"), [("guest", "sign-in"), ("puzzle", "challenge"), ("quota", "limit")]
)
async def test_a_declared_wall_counts_even_on_a_working_page(page, name, expected):
    show(page, f'<p class="{name}">Not\n  <b>now</b></p>')
    assert await page.value(f"findWall({WORKING})") == {"kind": expected, "notice": "Not now"}


@pytest.mark.parametrize(
    "html",
    [
        '<p class="quota" hidden>Limit</p>',
        '<p class="quota" style="opacity: 0">Limit</p>',
        '<p class="quota" style="height: 1px">Limit</p>',
        '<div class="a"><p class="quota">Limit</p></div>',
        f'<div class="q">{CHECK}</div>',
        "<h1>Just a moment</h1><p>Sign in. You have reached your limit.</p>",
    ],
    ids=["hidden", "transparent", "flat", "in an answer", "in a question", "mere words"],
)
async def test_what_is_no_wall(page, html):
    show(page, html)
    assert await kind(page, HIDDEN) is None


@pytest.mark.parametrize(
    ("sign", "expected"),
    [
        ({"title": "Just a moment..."}, "challenge"),
        ({"title": "EINEN MOMENT bitte"}, "challenge"),
        ({"html": CHECK}, "challenge"),
        ({"path": "/auth/sign-in"}, "sign-in"),
        ({"html": PASSWORD}, "sign-in"),
        ({"html": SIGN_IN_DIALOG}, "sign-in"),
    ],
    ids=["title", "declared title", "check", "path", "password", "dialog"],
)
async def test_a_weak_sign_counts_only_while_the_app_is_hidden(page, sign, expected):
    show(page, **sign)
    kinds = [await kind(page, each) for each in (HIDDEN, COVERED, WORKING, HISTORY_ONLY)]
    assert kinds == [expected, expected, None, None]


@pytest.mark.parametrize(
    ("path", "situation", "expected"),
    [
        ("/cdn-cgi/challenge-platform/x", WORKING, "challenge"),
        ("/welcome/back", WORKING, "sign-in"),
        ("/c/login-help", HIDDEN, None),
    ],
)
async def test_paths(page, path, situation, expected):
    show(page, path=path)
    assert await kind(page, situation) == expected


@pytest.mark.parametrize(("host", "expected"), [("other.test", "elsewhere"), (f"www.{HOST}", None)])
async def test_another_host_is_elsewhere(page, host, expected):
    show(page, url=f"https://{host}/")
    assert await kind(page, WORKING) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (CHECK, "challenge"),
        (SIGN_IN_DIALOG, "sign-in"),
        ('<p class="error">Failed</p>', "error"),
        ('<p class="error"></p>', None),
        (PASSWORD, None),
    ],
    ids=["check", "dialog", "error", "empty error", "password"],
)
async def test_what_appears_after_the_send(page, html, expected):
    show(page)
    page.do("rememberNotices()")
    page.add(html)
    assert await kind(page, SENT) == expected


async def test_what_showed_before_the_send_counts_only_once_it_changes(page):
    show(page, CHECK + '<p class="error" id="banner">Failed</p>')
    assert await kind(page, WORKING) is None
    page.do("rememberNotices()")
    assert await kind(page, SENT) is None
    page.do("banner.append(' again')")
    assert await page.value(f"findWall({SENT})") == {"kind": "error", "notice": "Failed again"}


async def test_a_notice_is_cut_short_but_keeps_its_time(page):
    show(page, f'<p class="quota">{"x" * 400}<time datetime="2030-01-02T03:04Z"></time></p>')
    notice = await page.value(f"findWall({WORKING}).notice")
    assert notice == "x" * 300 + " (2030-01-02T03:04Z)"
