"""What is particular to Perplexity, in a real browser."""

import pytest

from tests.library.conftest import chat
from tests.library.support import codes
from tests.selection import matrix
from tests.standins import Source, Sources
from tests.standins.perplexity import Report

__all__ = ["chat"]


async def test_research_with_no_report_says_so_and_the_next_chat_is_a_search(chat, perplexity):
    perplexity.reply("Your report is ready.")

    research = await chat.ask("perplexity", "Tea?", mode="research")
    search = await chat.ask("perplexity", "Coffee?", mode="search")

    assert (codes(research), codes(search)) == (["REPORT_NOT_CAPTURED"], [])
    assert [message.modes for message in perplexity.messages] == [{"research"}, {"search"}]


@pytest.mark.parametrize("capture", ["page", matrix("wire")])
async def test_a_research_report_comes_once_with_its_source(chat, perplexity, site_file, capture):
    site_file("perplexity", min_interval_s=0, settle_s=0, capture=capture)
    source = Source("Tea", "https://example.org/tea")
    report = "## Tea\n\nIt is picked by hand on the hills.[1]"
    perplexity.reply(Sources([source]), Report(report), "Your report is ready.")

    answer = await chat.ask("perplexity", "Tea?", mode="research", timeout_s=30)

    assert answer.text.replace(report, "", 1).strip() == "Your report is ready."
    assert report in answer.text
    assert ([s.url for s in answer.sources], codes(answer)) == ([source.url], [])


async def test_the_model_is_chosen_again_on_a_threads_page(chat, perplexity):
    first = await chat.ask("perplexity", "one", model="Nova 2")
    await chat.ask("perplexity", "Take the tab elsewhere")

    await chat.ask("perplexity", "two", session=first.session, model="Nova 2")

    assert perplexity.messages[-1].model.name == "Nova 2"


async def test_best_may_be_served_by_any_model(chat, perplexity):
    perplexity.reply("Hello.", served_by="Nova 2")

    answer = await chat.ask("perplexity", "Hello", model="Best")

    assert (answer.model, codes(answer)) == ("nova-2", [])
