"""Models and modes are chosen in the site's own picker, and confirmed."""

import pytest

import cdpchat
from tests.library.support import codes, failure
from tests.selection import matrix

from .support import NORTH, assert_nothing_sent, by_wire, every_way, needs, other_model


@by_wire("gemini")
async def test_models_lists_what_the_account_has(chat, site):
    models = await chat.models(site.name)

    assert sorted((model.name, model.selected, model.available) for model in models) == sorted(
        (model.name, model == site.models[0], not model.locked) for model in site.models
    )
    assert (site.model, site.prompts, site.stray_presses) == (site.models[0], [], [])


@every_way("chatgpt-wire", "claude-page")
async def test_a_model_is_matched_by_its_whole_name(ask, way, site):
    wanted = other_model(site)

    answer = await ask("Hello", model=wanted.name)

    assert [message.model for message in site.messages] == [wanted]
    assert (answer.text, answer.model_requested, codes(answer)) == ("Echo: Hello", wanted.name, [])
    if site.features.served_model and way.capture == "wire":
        assert answer.model in (wanted.name, wanted.id)


@by_wire("deepseek")
async def test_each_model_can_be_chosen(ask, site):
    offered = [model for model in reversed(site.models) if not model.locked]

    for model in offered:
        assert codes(await ask("Hello", model=model.name)) == []

    assert [message.model for message in site.messages] == offered
    assert site.stray_presses == []


@by_wire("perplexity")
async def test_a_choice_that_the_page_resets_never_sends_to_another_model(ask, site, on_disk):
    needs(site, "uploads")
    wanted = other_model(site)
    site.faults.resets_model_after_s = 2
    # Keeps the send back until the reset has happened.
    site.uploads.delay(NORTH.name, 2.5)

    try:
        await ask("Hello", model=wanted.name, attachments=on_disk(NORTH))
    except cdpchat.ChatError as error:
        assert_nothing_sent(site, error, "MODEL_UNAVAILABLE")
    else:
        assert [message.model for message in site.messages] == [wanted]


@pytest.mark.parametrize("how", ["absent", "part of a name", "locked"])
@by_wire("claude")
async def test_a_model_that_is_not_on_offer_sends_nothing(ask, site, how):
    locked = [model.name for model in site.models if model.locked]
    if how == "locked" and not locked:
        pytest.skip("the site has no locked model")
    names = {"absent": ["Zebra 9"], "part of a name": [site.models[0].name[:-1]], "locked": locked}

    error = await failure(ask("Hello", model=names[how][0]))

    assert_nothing_sent(site, error, "MODEL_UNAVAILABLE")
    assert [m.name for m in site.models if not m.locked and m.name not in error.message] == []
    assert (await ask("Later")).text == "Echo: Later"
    assert [message.model for message in site.messages] == [site.models[0]]


@every_way("chatgpt-wire")
async def test_the_served_model_is_reported_apart_from_the_requested_one(ask, way, site):
    wanted, smaller = other_model(site), site.models[0]
    site.reply("From the smaller one.", served_by=smaller.name)

    answer = await ask("Hello", model=wanted.name)

    assert (answer.text, answer.model_requested) == ("From the smaller one.", wanted.name)
    if (site.features.served_model or site.features.names_substitute) and way.capture == "wire":
        assert answer.model in (smaller.name, smaller.id)
        assert codes(answer) == ["MODEL_SUBSTITUTED"]
    else:
        assert answer.model is None


@pytest.mark.parametrize("count", [1, matrix(None)], ids=["one", "each"])
@by_wire("claude", "deepseek")
async def test_a_mode_reaches_the_site(ask, site, count):
    needs(site, "modes")

    # From the last, so that a site's default mode is chosen only after another.
    for mode in site.features.modes[::-1][:count]:
        if mode == "research" and hasattr(site, "research"):
            continue  # It is a run with a plan and a report, and has tests of its own.
        answer = await ask(f"In {mode}", mode=mode)

        assert mode in site.messages[-1].modes
        assert f"Echo: In {mode}" in answer.text
    assert site.stray_presses == []


@by_wire("gemini")
async def test_an_unknown_mode_sends_nothing_and_names_the_known_ones(ask, site):
    error = await failure(ask("Hello", mode="telepathy"))

    assert_nothing_sent(site, error, "INVALID_REQUEST")
    assert [mode for mode in site.features.modes if mode not in error.message] == []
