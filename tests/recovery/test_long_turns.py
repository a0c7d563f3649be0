"""An answer outlasts the client's patience."""

import trio

from tests.frontends.support import call, open_client

from .support import WHOLE, held_reply


async def test_a_repeated_question_joins_the_running_turn_and_both_get_its_answer(
    perplexity, attached
):
    gate = held_reply(perplexity)
    ask = {"provider": "perplexity", "prompt": "Think", "wait_s": 0}
    async with open_client() as client, open_client() as other:
        handle = await call(client, "ask_web_chat", **ask)
        turn_id = handle["turn_id"]
        assert handle["state"] == "running"
        assert f'get_chat_result(turn_id="{turn_id}")' in handle["next"]
        await gate.reached()

        for asker in (client, other):
            repeat = await call(asker, "ask_web_chat", **ask)
            assert (repeat["turn_id"], repeat["warnings"][0]["code"]) == (turn_id, "JOINED")
        with trio.move_on_after(0.3):  # Giving up on the wait must stop nothing.
            await call(client, "get_chat_result", turn_id=turn_id)
        gate.open()

        for asker in (client, other):
            answer = await call(asker, "get_chat_result", turn_id=turn_id)
            assert (answer["state"], answer["text"]) == ("complete", WHOLE)
        assert (perplexity.prompts, perplexity.stops) == (["Think"], [])
        assert (await call(client, "ask_web_chat", **ask))["turn_id"] != turn_id


async def test_a_long_answer_comes_in_pages(perplexity, attached):
    text = "\n\n".join(f"Ünïcode 日本語 paragraph {number}." for number in range(3000))
    perplexity.reply(text)
    async with open_client() as client:
        pages = [await call(client, "ask_web_chat", provider="perplexity", prompt="Go")]
        while offset := pages[-1].get("next_offset"):
            turn_id = pages[0]["turn_id"]
            pages.append(await call(client, "get_chat_result", turn_id=turn_id, offset=offset))
    assert (len(pages) > 1, "".join(page["text"] for page in pages)) == (True, text)
