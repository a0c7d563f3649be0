"""A saved page that nests without end is refused, and a merely long one is read."""

import pytest

from cdpchat import InvalidRequest
from cdpchat.chat.repair.replay import replay
from cdpchat.settings.sites import builtin_site

ANSWER = '<div data-message-author-role="assistant"><div class="markdown">{}</div></div>'
ODD = {
    "unclosed": ("<div>" * 50_000, "150 levels"),
    "lists": ("<blockquote><ul><li>a" * 8000, "150 levels"),
    "wrongly closed": ("<b></i>" * 50_000, "150 levels"),
    "many times": (("<div>" * 400 + "</div>" * 400) * 10, "150 levels"),
    "reference": (f"&#{'9' * 5000};", "thousands of digits"),
}


@pytest.mark.parametrize(("content", "hint"), ODD.values(), ids=ODD)
def test_an_odd_page_is_refused(tmp_path, content, hint):
    (path := tmp_path / "page.html").write_text(ANSWER.format(content))
    with pytest.raises(InvalidRequest, match=hint):
        replay(builtin_site("chatgpt"), path)


def test_elements_that_need_no_end_tag_do_not_count(tmp_path):
    (path := tmp_path / "page.html").write_text(ANSWER.format("<p><b>Tea</p>" * 170 + "<hr>" * 700))
    assert replay(builtin_site("chatgpt"), path).text.count("Tea") == 170
