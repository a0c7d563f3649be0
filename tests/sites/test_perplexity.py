"""What is particular to Perplexity, in a real browser."""

from tests.library.conftest import chat
from tests.library.support import codes

__all__ = ["chat"]


async def test_research_with_no_report_says_so_and_the_next_chat_is_a_search(chat, perplexity):
    perplexity.reply("Your report is ready.")

    research = await chat.ask("perplexity", "Tea?", mode="research")
    search = await chat.ask("perplexity", "Coffee?", mode="search")

    assert (codes(research), codes(search)) == (["REPORT_NOT_CAPTURED"], [])
    assert [message.modes for message in perplexity.messages] == [{"research"}, {"search"}]


async def test_the_model_is_chosen_again_on_a_threads_page(chat, perplexity):
    first = await chat.ask("perplexity", "one", model="Nova 2")
    await chat.ask("perplexity", "Take the tab elsewhere")

    await chat.ask("perplexity", "two", session=first.session, model="Nova 2")

    assert perplexity.messages[-1].model.name == "Nova 2"


async def test_best_may_be_served_by_any_model(chat, perplexity):
    perplexity.reply("Hello.", served_by="Nova 2")

    answer = await chat.ask("perplexity", "Hello", model="Best")

    assert (answer.model, codes(answer)) == ("nova-2", [])
