"""The site gets exactly the prompt, in the right conversation."""

import cdpchat
from tests.library.support import codes, failure
from tests.library.test_sending import AWKWARD

from .support import assert_nothing_sent, by_wire, core, every_way, needs

HUGE = "\n".join(f"{number:05} a *line*\twith 😀 and a_b in it" for number in range(2800))


@every_way("chatgpt-wire")
async def test_a_prompt_of_100_kb_arrives_whole_as_one_message(ask, site):
    site.reply("Got it.")

    answer = await ask(HUGE)

    assert len(HUGE.encode()) > 100_000
    assert [(message.prompt, message.files) for message in site.messages] == [(HUGE, ())]
    assert (answer.text, codes(answer)) == ("Got it.", [])


@core
async def test_an_awkward_prompt_arrives_exactly(ask, site):
    site.reply("Got it.")

    answer = await ask(AWKWARD)

    assert (site.prompts, answer.text, codes(answer)) == ([AWKWARD], "Got it.", [])


@by_wire("deepseek")
async def test_a_prompt_that_the_site_alters_is_reported(ask, site):
    site.faults.alters_prompt = True
    site.reply("Got half.")

    answer = await ask("First half, and the rest")

    assert site.prompts == ["First half, "]
    assert (answer.text, codes(answer)) == ("Got half.", ["PROMPT_ALTERED"])


@core
async def test_a_follow_up_stays_in_its_conversation_though_another_used_the_tab(ask, way, site):
    first = await ask("one")
    second = await ask("two", session=first.session)
    other = await ask("elsewhere", session="other")
    third = await ask("three", session=first.session)

    assert site.prompts == ["one", "two", "elsewhere", "three"]
    assert [(answer.text, answer.capture) for answer in (first, second, other, third)] == [
        (f"Echo: {prompt}", way.capture) for prompt in site.prompts
    ]
    one, two, elsewhere, three = [generation.conversation for generation in site.generations]
    assert one == two == three != elsewhere
    assert first.conversation_url == third.conversation_url != other.conversation_url


@every_way("perplexity-wire")
async def test_a_temporary_chat_is_temporary_or_refused(ask, site):
    if not site.features.temporary:
        assert_nothing_sent(site, await failure(ask("Psst", temporary=True)), "INVALID_REQUEST")
        return

    answer = await ask("Psst", temporary=True)

    assert (answer.text, [message.temporary for message in site.messages]) == ("Echo: Psst", [True])


@every_way("gemini-wire")
async def test_a_temporary_chat_covers_its_follow_up_and_no_other_chat(ask, site):
    needs(site, "temporary")

    first = await ask("one", temporary=True)
    await ask("two", session=first.session, temporary=True)
    await ask("again", temporary=True)
    await ask("in the open")

    assert [message.temporary for message in site.messages] == [True, True, True, False]
    one, two, again, _ = [generation.conversation for generation in site.generations]
    assert one == two != again


@by_wire("chatgpt")
async def test_a_temporary_chat_that_lost_the_tab_never_goes_on_as_an_ordinary_one(ask, site):
    needs(site, "temporary")
    first = await ask("one", temporary=True)
    await ask("elsewhere")

    try:
        await ask("two", session=first.session)
    except cdpchat.ChatError as error:
        assert (error.sent, site.prompts) == ("no", ["one", "elsewhere"])
    else:
        assert site.messages[-1].temporary
        assert site.generations[-1].conversation == site.generations[0].conversation
