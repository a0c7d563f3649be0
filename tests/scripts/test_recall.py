"""Knowing a turn again: anchor.js."""

import pytest

from .page import answer, question

PROMPT = "Name three rivers"
TEXT = "The Rhine, the Po and the Danube all rise in or near the Alps."
ID = "5f1c9e2a-77b0-4d31"
OTHER_ID = "c04d88e1-19aa-4be6"

EARLIER = question("How do volcanoes form?") + answer("Magma rises.")
OURS = question(PROMPT) + answer(TEXT)
LATER = question("And lakes?") + answer("Garda.")
IDS = {"message_id": ("[data-id]",)}


async def anchor_for(page, history, exchange, prompt=PROMPT, **hooks):
    """The anchor that a turn leaves when `exchange` appears below `history`."""
    page.open(history, **hooks)
    page.begin_turn(prompt)
    page.add(exchange)
    return await page.call("finalAnchor")


async def recalled(page, anchor, html, **hooks):
    """The parts of the answer that scripts which never saw the turn find for `anchor`."""
    page.open(html, **hooks)
    found = await page.call("recall", anchor)
    return found and found["parts"]


@pytest.mark.parametrize("later", ["", LATER], ids=["last", "followed"])
async def test_a_turn_is_found_by_its_text(page, questions, later):
    anchor = await anchor_for(page, EARLIER, OURS, question=questions)
    assert await recalled(page, anchor, EARLIER + OURS + later, question=questions) == [TEXT]


async def test_a_turn_that_is_not_shown_is_not_found(page, questions):
    anchor = await anchor_for(page, EARLIER, OURS, question=questions)
    assert await recalled(page, anchor, EARLIER + LATER, question=questions) is None


async def test_the_answer_before_tells_equal_exchanges_apart(page, questions):
    anchor = await anchor_for(page, EARLIER, OURS, question=questions)
    marked = f'{question(PROMPT)}<div class="a" id="ours">{TEXT}</div>'
    thread = OURS + EARLIER + marked + LATER + OURS
    assert await recalled(page, anchor, thread, question=questions) == ["ours"]


async def test_an_anchor_that_fits_twice_finds_nothing(page, questions):
    anchor = await anchor_for(page, EARLIER, OURS, question=questions)
    assert await recalled(page, anchor, (EARLIER + OURS) * 2, question=questions) is None


async def test_a_turn_that_repeated_an_exchange_is_not_mistaken_for_it(page, questions):
    anchor = await anchor_for(page, EARLIER + OURS + EARLIER, OURS, question=questions)
    assert await recalled(page, anchor, EARLIER + OURS, question=questions) is None


async def test_a_regenerated_answer_is_not_ours(page, questions):
    anchor = await anchor_for(page, EARLIER, OURS, question=questions)
    thread = EARLIER + question(PROMPT) + answer("Nile, Amazon, Volga.")
    assert await recalled(page, anchor, thread, question=questions) is None


async def test_an_answer_under_an_edited_question_is_not_ours(page, questions):
    anchor = await anchor_for(page, EARLIER, OURS, question=questions)
    thread = EARLIER + question("Name some Alpine rivers") + answer(TEXT)
    assert await recalled(page, anchor, thread, question=questions) is None


async def test_every_part_is_found(page, questions):
    ours = question(PROMPT) + answer("Searching") + answer(TEXT)
    anchor = await anchor_for(page, EARLIER, ours, question=questions)
    found = await recalled(page, anchor, EARLIER + ours + LATER, question=questions)
    assert found == ["Searching", TEXT]


async def test_an_anchor_from_before_the_answer_finds_it(page, questions):
    anchor = await anchor_for(page, EARLIER, question(PROMPT), question=questions)
    assert await recalled(page, anchor, EARLIER + OURS + LATER, question=questions) == [TEXT]


async def test_an_anchor_from_mid_answer_knows_how_it_began(page):
    page.open(EARLIER)
    page.begin_turn(PROMPT)
    page.add(question(PROMPT) + answer(TEXT[:55]))
    anchor = await page.value("growAnchor(turn.anchor, ownAnswer().parts), turn.anchor")
    assert await recalled(page, anchor, EARLIER + OURS) == [TEXT]
    assert await recalled(page, anchor, EARLIER + question(PROMPT) + answer("Nile.")) is None


async def test_recall_names_the_question_and_the_next(page):
    anchor = await anchor_for(page, EARLIER, OURS)
    page.open(EARLIER + OURS + LATER)
    found = await page.call("recall", anchor)
    assert found == {"question": PROMPT, "parts": [TEXT], "next": "And lakes?"}


async def test_a_unique_id_finds_a_turn_whatever_its_text(page, questions):
    hooks = {"question": questions, **IDS}
    anchor = await anchor_for(page, EARLIER, question(PROMPT) + answer(TEXT, ID), **hooks)
    assert anchor["ids"] == [ID]
    thread = EARLIER + OURS + question("Nenne drei Flüsse") + answer("Rhein.", ID)
    assert await recalled(page, anchor, thread, **hooks) == ["Rhein."]


async def test_the_same_words_under_another_id_are_not_ours(page, questions):
    hooks = {"question": questions, **IDS}
    anchor = await anchor_for(page, EARLIER, question(PROMPT) + answer(TEXT, ID), **hooks)
    thread = EARLIER + question(PROMPT) + answer(TEXT, OTHER_ID)
    assert await recalled(page, anchor, thread, **hooks) is None


async def test_the_id_from_the_wire_comes_first_and_may_be_part_of_the_pages(page):
    anchor = await anchor_for(page, "", question(PROMPT) + answer(TEXT, OTHER_ID), **IDS)
    thread = question(PROMPT) + answer(TEXT, OTHER_ID) + question("Hm") + answer("Po", f"m-{ID}")
    assert await recalled(page, anchor | {"message_id": ID}, thread, **IDS) == ["Po"]


async def test_a_short_id_counts_only_with_the_text(page):
    ours = question(PROMPT) + answer(TEXT, "2")
    anchor = await anchor_for(page, EARLIER, ours, **IDS)
    assert await recalled(page, anchor, ours, **IDS) == [TEXT]
    assert await recalled(page, anchor, question("Hm") + answer("Garda.", "2"), **IDS) is None


async def test_the_questions_id_serves_until_there_is_an_answer(page):
    anchor = await anchor_for(page, EARLIER, question(PROMPT, ID), **IDS)
    assert await recalled(page, anchor, question(PROMPT, ID) + answer(TEXT), **IDS) == [TEXT]


async def test_an_anchor_holds_ids_and_short_hashes_but_no_text(page, questions):
    ours = question(PROMPT) + answer(TEXT, ID)
    anchor = await anchor_for(page, EARLIER, ours, question=questions, **IDS)
    length, opening = anchor.pop("opening")
    whole = [mark for _, mark in anchor.pop("whole")]
    hashes = [*anchor.pop("marks"), *whole, anchor.pop("before"), opening]
    fit = {"missing": 0, "extra": 0}
    assert (anchor, length) == ({"ids": [ID], "repeats": False, "fit": fit}, 40)
    assert all(0 < value <= 2**24 for value in hashes)


async def test_the_hash_is_stable_since_anchors_are_stored(page):
    page.open("")
    fnv_1a = {"": 0x811C9DC5, "a": 0xE40C292C, "foobar": 0xBF9CF968}
    for text, value in fnv_1a.items():
        assert await page.call("hash", text) == (value >> 8) + 1
