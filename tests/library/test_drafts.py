"""A restored draft is neither sent nor destroyed."""

import pytest

from .support import codes, failure, typed_text, ways

DRAFT = "My own unsent words,\nover two lines"

pytestmark = ways("wire", matrix=["page", "plain"])


@pytest.fixture
def site(way):
    way.configure(shipped_settle=True)
    way.site.faults.saves_drafts = True
    # Within the default settle of a site that is known from a site file alone.
    way.site.faults.draft_delay_s = 0.2 if way.name == "plain" else 0.6
    return way.site


async def test_the_users_draft_is_set_aside_and_put_back(chat, site, chromium):
    site.draft = DRAFT

    answer = await chat.ask(site.name, "The real prompt")

    assert site.prompts == ["The real prompt"]
    assert (answer.text, codes(answer)) == ("Echo: The real prompt", ["DRAFT_SET_ASIDE"])
    assert await typed_text(chromium, site) == DRAFT
    await site.until(lambda: site.draft == DRAFT, "the draft to be stored again")


async def test_a_failed_run_puts_the_users_draft_back(chat, site):
    site.draft = DRAFT
    site.faults.editor_limit = 100

    error = await failure(chat.ask(site.name, "Too long. " * 20))

    assert (error.code, error.sent, site.prompts) == ("INVALID_REQUEST", "no", [])
    await site.until(lambda: site.draft == DRAFT, "the draft to be stored again")


async def test_a_failed_run_leaves_no_draft_of_its_own(chat, site):
    site.faults.editor_limit = 100
    await failure(chat.ask(site.name, "Too long. " * 20))
    await site.until(lambda: site.draft == "", "the draft to be cleared")

    answer = await chat.ask(site.name, "Short")

    assert (site.prompts, codes(answer)) == (["Short"], [])
