"""Telling addresses apart, and noticing that a tab has left the turn's conversation."""

from types import SimpleNamespace

import pytest

from cdpchat.browser.page import PageState
from cdpchat.chat.addresses import same_place
from cdpchat.chat.context import TurnContext, TurnRequest
from cdpchat.chat.exchange.location import Location
from cdpchat.settings.sites import builtin_site

SITE = builtin_site("chatgpt")
OURS, OTHER = (f"https://chatgpt.com/c/{letter * 16}" for letter in "ab")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://a.test/c/1", "https://www.a.test/c/1/?utm=x", True),
        ("https://a.test/app/0123456789ab", "https://a.test/u/1/app/0123456789ab", True),
        ("https://a.test/c/1", "https://a.test/p/1", False),
        ("https://a.test/c/1", "https://b.test/c/1", False),
        ("https://a.test/chat?id=1", "https://a.test/chat?id=2", False),
        ("https://a.test/#/1", "https://a.test/", False),
    ],
)
def test_same_place(one, other, same):
    assert (same_place(one, other), same_place(other, one)) == (same, same)


def sent_in_a_new_chat():
    page, turn = SimpleNamespace(state=PageState(SITE.url)), TurnContext(TurnRequest(SITE.name))
    location = Location(SimpleNamespace(page=page), SITE, turn)
    turn.about_to_send()
    return page, turn, location


async def test_the_tab_strays_when_it_leaves_the_address_that_the_chat_was_given():
    page, turn, location = sent_in_a_new_chat()
    strayed = []
    threads = ("ours", "ours", "other", "unseen", "ours")
    for url, thread in zip((SITE.url, OURS, OTHER, SITE.url, OURS), threads, strict=True):
        page.state = PageState(url, thread=thread)
        location.note()
        strayed.append(location.strayed)
    assert (strayed, turn.place.url) == ([False, False, True, True, False], OURS)


async def test_asking_whether_it_strayed_changes_nothing():
    page, turn, location = sent_in_a_new_chat()
    page.state = PageState(OTHER, thread="ours")
    assert not location.strayed
    page.state = PageState(OURS, thread="ours")
    location.note()
    assert turn.place.url == OURS
