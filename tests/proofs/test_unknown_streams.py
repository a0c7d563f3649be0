"""The proofs on pages whose stream we cannot decode, and whose controls the site file leaves out.

The page's timers are the site's own behaviour here, and its user's.
"""

import pytest

from tests.library.sketch import HOOKS
from tests.library.support import codes, failure, only_tab
from tests.selection import matrix

from .streaming_page import WHOLE, streaming_page
from .support import PRIVATE, START

PROMPT = "Tell me about deltas"
PROMPTLY_S = 25  # Well below the wait for a stream that may yet bring more.
WITH_A_PAUSE = "await reply([...words(START), 5, ...words(REST), DONE])"


def each(turns, *default):
    """Run a test on each of these turns of the page, and by default on those that are named."""
    cases = [(pytest.param if name in default else matrix)(turns[name], id=name) for name in turns]
    return pytest.mark.parametrize("turn", cases)


@pytest.fixture
def bare(sketch, site_file):
    """The sketch, with only the required keys."""
    hooks = {key: HOOKS[key] for key in ("composer", "answer")}
    site_file("sketch", url=sketch.url, settle_s=0, min_interval_s=0, page=hooks)
    return sketch


HEALTHY = {
    "stays open after its end": "await reply([...WHOLE, 60])",
    "a receipt, then one that stays open": """await (await post(prompt)).json();
        await read({ steps: [...WHOLE, 60] }, bot)""",
    "a channel for other news": "read({ steps: [': hello\\n\\n', 60] }); await reply(WHOLE)",
    "a slow title": "await reply(WHOLE); post(`Name this: ${prompt}`, { after_s: 60 })",
    "a title at its length limit": """await reply(WHOLE);
        await read({ prompt: `Name this: ${prompt}`,
                     steps: [record({ finish_reason: "length" })] })""",
    "a title that failed": """await reply(words(START + REST));
        put("<p role=alert>Failed to make a title</p>")""",
    "aborted after its end": "await reply([...WHOLE, 60]); click(thread); request.abort()",
    "a tool between two streams": """await reply([...words(START), DONE]); await sleep(2000);
        await read({ steps: [...words(REST), DONE] }, bot)""",
    "a suggestion that speaks of stopping": """await reply(WHOLE);
        put("<button>How to stop erosion</button>")""",
    "a pause with the box disabled": """busy(false); box.disabled = true;
        await reply(words(START)); await sleep(2000);
        await read({ steps: [...words(REST), DONE] }, bot); box.disabled = false""",
    "a way to report an error": """await reply(words(START + REST));
        put("<button class=text-red-500>Report an error</button>", thread)""",
    "an Esc that does nothing": f"halfWay(() => type({{ key: 'Escape' }})); {WITH_A_PAUSE}",
    "a click, then the address": """await sleep(300); click(put("<nav>Chats</nav>"));
        history.pushState(null, "", "/c/4711"); await reply(WHOLE)""",
    "a click, then a status goes": """bot.append("Searching the web for papers on rivers and silt");
        await sleep(300); click(put("<nav>Chats</nav>")); await sleep(100);
        bot.textContent = ""; await reply(WHOLE)""",
}


@each(
    HEALTHY, "stays open after its end", "a tool between two streams", "a click, then the address"
)
async def test_a_whole_answer_is_returned_promptly_with_no_warning(bare, chat, turn):
    bare.draw(streaming_page(turn))
    answer = await chat.ask("sketch", PROMPT, timeout_s=PROMPTLY_S)
    assert (answer.state, answer.text, codes(answer)) == ("complete", WHOLE, [])


async def test_a_click_on_the_pages_background_is_no_stop(sketch, chat):
    steps = "[...words(START), 0.3, ...words(REST), DONE]"
    sketch.draw(streaming_page(f"halfWay(() => click(document.body)); await reply({steps})"))
    answer = await chat.ask("sketch", PROMPT, timeout_s=PROMPTLY_S)
    assert (answer.state, answer.text, codes(answer)) == ("complete", WHOLE, [])


CUT = {
    "an error in the stream": "await reply([...words(START), record({ error: { code: 502 } })])",
    "an alert": """await reply(words(START));
        put("<p role=alert>The request failed.</p>", document.body, "afterbegin")""",
    "an error below it": """await reply(words(START));
        put("<p class=error>Error in the response <button>Retry</button></p>", thread)""",
    "a length limit in plain JSON": """const steps = [`{"t": "${START}", "stop_reason": "length"}`];
        const body = JSON.stringify({ prompt, steps, type: "application/json" });
        bot.append((await (await fetch("/stream", { method: "POST", body })).json()).t)""",
    "a link that would continue it": """await reply(words(START));
        put("<a role=button href=#>Continue generating</a>")""",
    "an error over a socket": """const socket = new WebSocket(`wss://${location.host}/socket`);
        await new Promise((resolve) => (socket.onopen = resolve)); bot.append(START);
        socket.send(JSON.stringify({ prompt, text: '{"type": "error"}' }));
        await new Promise((resolve) => (socket.onmessage = resolve))""",
    "the page tires of waiting": f"""halfWay(() => setTimeout(() => request.abort(), 3000));
        {WITH_A_PAUSE}""",
    "a stop that is no button": f"""busy(false); const icon = put("<div><svg></svg></div>");
        halfWay(() => (click(icon), request.abort())); {WITH_A_PAUSE}""",
    "a stop by a shortcut": f"""const keys = {{ key: ".", ctrlKey: true }};
        halfWay(() => (type(keys), request.abort()));
        {WITH_A_PAUSE}""",
    "a nameless stop that tells the server": """busy(false); put("<div></div>").append(box, send);
        const icon = put("<button><svg></svg></button>", thread);
        halfWay(() => (click(icon), post("STOP")));
        await reply([...words(START), 1, ...words(REST), DONE]); icon.remove()""",
    "another chat, which drops the stream": f"""halfWay(async () => {{
          const [ours, link] = [[...thread.children], put("<nav>Clinic</nav>")];
          click(link); request.abort(); showPrivateChat(); await sleep(500);
          click(link); thread.replaceChildren(...ours);
        }}); {WITH_A_PAUSE}""",
}


@each(CUT, "an error in the stream", "an alert", "a nameless stop that tells the server")
async def test_an_answer_that_was_cut_short_is_truncated(bare, chat, turn):
    bare.draw(streaming_page(turn))
    answer = await chat.ask("sketch", PROMPT, timeout_s=PROMPTLY_S)
    assert (answer.state, answer.text, codes(answer)) == ("truncated", START, ["STREAM_CUT"])


@pytest.mark.parametrize(
    ("said", "state"), [("START", "truncated"), matrix("START + ' ' + SORRY", "complete")]
)
async def test_a_failures_words_count_unless_the_stream_had_them(bare, chat, said, state):
    turn = f"""const SORRY = "Something went wrong.";
        await read({{ prompt, steps: words({said}) }});
        bot.innerHTML = `<p>${{START}}</p><p>${{SORRY}}</p>`"""
    bare.draw(streaming_page(turn))
    assert (await chat.ask("sketch", PROMPT, timeout_s=PROMPTLY_S)).state == state


@each(
    {
        "by a click": "click(put('<nav>Clinic</nav>'))",
        "by a shortcut": "type({ key: 'ArrowDown', altKey: true })",
        "by itself": "",
    },
    "by a click",
)
async def test_a_chat_that_opens_before_our_question_is_drawn_is_not_ours(bare, chat, turn):
    before_any_look = f"thread.replaceChildren(); await sleep(200); {turn}; showPrivateChat()"
    bare.draw(streaming_page(f"{before_any_look}; await read({{ prompt, steps: WHOLE }})"))
    error = await failure(chat.ask("sketch", PROMPT))
    assert (error.sent, error.partial_text) == ("yes", None)


@pytest.mark.parametrize("address", ["/#/chat", matrix("/c/current")])
async def test_an_address_that_every_chat_shares_vouches_for_none(bare, chat, chromium, address):
    turn = f"history.pushState(null, '', '{address}'); await reply(WHOLE)"
    on_load = f"""window.swap = showPrivateChat;
        if (location.href.endsWith("{address}")) showPrivateChat();"""
    bare.draw(streaming_page(turn, on_load))
    await chat.ask("sketch", PROMPT, session="s")
    await chat.ask("sketch", "And estuaries?", session="s")
    await chromium.evaluate(await only_tab(chromium, bare), "swap()")

    error = await failure(chat.ask("sketch", "And fjords?", session="s"))

    assert (error.code, error.sent, bare.posts) == ("NOT_FOUND", "no", [PROMPT, "And estuaries?"])


async def test_another_chat_under_our_address_is_left_for_ours(bare, chat, chromium):
    turn = "history.replaceState(null, '', '/c/4711'); await reply(WHOLE)"
    on_load = f"""window.swap = showPrivateChat;
        if (location.pathname !== "/") add("me", "{PROMPT}"), add("bot", START + REST);"""
    bare.draw(streaming_page(turn, on_load))
    await chat.ask("sketch", PROMPT, session="s")
    tab = await only_tab(chromium, bare)
    await chromium.evaluate(tab, "swap()")

    await chat.ask("sketch", "And fjords?", session="s")

    shown = await chromium.evaluate(tab, "document.body.innerText")
    assert (PROMPT in shown, "And fjords?" in shown, PRIVATE in shown) == (True, True, False)
