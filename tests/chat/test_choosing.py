"""What a site cannot do is refused before the browser is looked for."""

import pytest

import cdpchat
from cdpchat.browser.watcher import Item
from cdpchat.chat.exchange.choosing import _named


@pytest.mark.parametrize(
    ("provider", "options", "code", "advice"),
    [
        ("deepseek", {"temporary": True}, "INVALID_REQUEST", "no temporary chats"),
        ("deepseek", {"mode": "research"}, "INVALID_REQUEST", "It has: thinking"),
        ("deepseek", {"mode": "search,no-search"}, "INVALID_REQUEST", "cannot go together"),
        ("gemini", {"mode": "low, High"}, "INVALID_REQUEST", "cannot go together"),
        ("chatgpt", {"mode": "effort:high,pro"}, "INVALID_REQUEST", "cannot go together"),
        ("demo", {"model": "big"}, "MODEL_UNAVAILABLE", "no model picker"),
        ("demo", {"attachments": [__file__]}, "ATTACHMENT_FAILED", "no upload"),
        ("deepseek", {"mode": "thinking,no-search"}, "CDP_UNAVAILABLE", "CDPCHAT_CHROME"),
    ],
)
async def test_a_wish_is_never_dropped(monkeypatch, home, provider, options, code, advice):
    monkeypatch.setenv("CDPCHAT_CHROME", str(home / "no-such-browser"))
    async with cdpchat.connect() as chat:
        with pytest.raises(cdpchat.ChatError, match=advice) as caught:
            await chat.ask(provider, "?", **options)
    assert (caught.value.code, caught.value.sent) == (code, "no")


@pytest.mark.parametrize(
    ("wanted", "found"), [("gpt-6", "6"), ("5.5", "GPT-5.5"), ("GPT 6 pro", "6 Pro"), ("gpt", None)]
)
def test_a_label_may_leave_out_the_family(wanted, found):
    items = [Item(name, "", 0, False, False) for name in ("6", "6 Pro", "GPT-5.5")]
    item = _named(items, [wanted], "GPT")
    assert (item and item.name) == found
