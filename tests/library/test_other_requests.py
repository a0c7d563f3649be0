"""A request that cannot hold the answer holds no turn open."""

from tests.standins import Gate, Painted

from .support import Live, codes, only_tab, ways


@ways("plain", "page", matrix=["wire"])
async def test_analytics_whose_replies_are_never_read(chat, way):
    way.site.faults.analytics = True
    way.site.reply("OK")

    answers = [await chat.ask(way.provider, "Describe lighthouses", timeout_s=30) for _ in "12"]

    assert [(each.state, each.text, codes(each)) for each in answers] == [
        ("complete", "OK", []),
        ("complete", "Echo: Describe lighthouses", []),
    ]


@ways("plain", "wire", matrix=["page"])
async def test_a_page_that_loads_again_in_mid_answer_and_resumes(chat, chromium, way):
    way.site.reply("First half,", Painted(), gate := Gate(), " second half.")
    turn = await chat.start(way.provider, "Question", timeout_s=30)
    await Live(turn).until("First half")
    await gate.reached()
    tab = await only_tab(chromium, way.site)
    await chromium.until(tab, "location.pathname.length > 1")

    await chromium.evaluate(tab, "window.old = true; location.reload()")
    await chromium.until(tab, "!window.old && document.body.innerText.includes('First half')")
    gate.open()

    answer = await chat.result(turn.id)
    assert (answer.state, answer.text) == ("complete", "First half, second half.")
    assert way.site.prompts == ["Question"]
