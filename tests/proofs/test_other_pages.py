"""The proofs on pages that are built otherwise than the stand-ins, with only the required keys.

The page's timers are the site's own behaviour here.
"""

import pytest

from tests.library.support import Live, codes, failure, only_tab
from tests.selection import matrix

from .support import REST, START, press_key

# `after` runs once the reply's request has ended as a healthy one does.
REPLY = """async function answer(prompt) {
  add("me", prompt); busy(true);
  const bot = add("bot", (await (await post(prompt, { text: "%s" })).json()).text);
  const beside = (html) => bot.insertAdjacentHTML("afterend", html);
  %s; busy(false);
}"""

OVER_A_SOCKET = """const socket = new WebSocket(`wss://${location.host}/socket`);
let bot;
socket.onmessage = ({ data }) => ((bot ??= add("bot", "")).textContent = data);
socket.onclose = () => busy(false);
const opened = new Promise((resolve) => (socket.onopen = resolve));
async function answer(prompt) {
  add("me", prompt); busy(true); await opened;
  const say = (more) => socket.send(JSON.stringify({ prompt, text: "%s", ...more }));
  %s;
}"""


@pytest.mark.parametrize(
    "mark",
    [
        "<button>Continue generating</button>",
        matrix("<div role=button><svg></svg><span>继续生成</span></div>"),
        matrix("<small>Response was interrupted</small>"),
    ],
)
async def test_an_answer_that_ends_at_a_way_to_go_on_is_truncated(sketch, chat, mark):
    sketch.draw(REPLY % (START, f"beside('{mark}')"))
    answer = await chat.ask("sketch", "Hello")
    assert (answer.state, answer.text, codes(answer)) == ("truncated", START, ["STREAM_CUT"])


async def test_an_error_that_the_site_adds_to_the_answer_makes_it_truncated(sketch, chat):
    alarm = "<div class=border-red-600>TransferEncodingError: 400</div>"
    sketch.draw(REPLY % (START, f"bot.insertAdjacentHTML('beforeend', '{alarm}')"))
    answer = await chat.ask("sketch", "Hello")
    assert (answer.state, codes(answer)) == ("truncated", ["STREAM_CUT"])


@pytest.mark.parametrize(("reason", "state"), [("length", "truncated"), ("stop", "complete")])
async def test_a_length_limit_is_heard_in_a_stream_that_we_cannot_decode(
    sketch, chat, reason, state
):
    frame = f"JSON.stringify({{ finish_reason: '{reason}' }})"
    last = f"socket.onmessage = () => busy(false); say({{ text: {frame} }})"
    sketch.draw(OVER_A_SOCKET % (START, f"say(); await sleep(300); {last}"))
    answer = await chat.ask("sketch", "Hello")
    assert (answer.state, answer.text) == (state, START)


async def test_an_answers_ordinary_furniture_does_not_speak_against_it(sketch, chat):
    furniture = (
        "<button>Copy</button><button>Retry</button><button title=Continue><svg></svg></button>"
        "<button>Continue with the history of deltas</button><p>Replies may contain errors.</p>"
    )
    sketch.draw(REPLY % (f"{START} Shall I continue?", f"beside('{furniture}')"))
    answer = await chat.ask("sketch", "Continue")
    assert (answer.state, codes(answer)) == ("complete", [])


async def test_an_earlier_turns_way_to_go_on_is_not_this_ones(sketch, chat):
    once = "if (prompt === 'One') beside('<button>Continue</button>')"
    sketch.draw(REPLY % (START, once))
    answers = [await chat.ask("sketch", prompt, session="s") for prompt in ("One", "Two")]
    assert [answer.state for answer in answers] == ["truncated", "complete"]


async def test_an_answer_that_the_user_stops_with_escape_is_truncated(sketch, chat, chromium):
    sketch.draw(REPLY % (START, "await new Promise((resolve) => (onkeydown = resolve))"))
    async with chat.stream("sketch", "Hello") as turn:
        live = Live(turn)
        await live.until(START)
        await press_key(chromium, await only_tab(chromium, sketch), "Escape", 27)
        answer = await live.finish()
    assert (answer.state, answer.text, codes(answer)) == ("truncated", START, ["STREAM_CUT"])


@pytest.mark.parametrize("layout", ["display: flex", "display: block"])
async def test_of_two_answers_to_choose_between_the_first_is_returned(sketch, chat, layout):
    sketch.draw(f"""async function answer(prompt) {{
      add("me", prompt); busy(true); const pair = add("pair", ""); pair.style = "{layout}";
      pair.innerHTML = '<div><div class="bot"></div><button>This one</button></div>'.repeat(2);
      pair.onclick = () => post("CHOSE");
      const [first, second] = pair.querySelectorAll(".bot");
      const reply = post(prompt, {{ text: "{START}", after_s: 1 }});
      for (const word of "{START}".split(" ")) {{
        first.append(`${{word}} `); await sleep(30); second.append("other "); await sleep(30);
      }}
      await (await reply).json(); busy(false);
    }}""")
    answer = await chat.ask("sketch", "Hello")
    assert (answer.state, answer.text) == ("complete", START)
    assert ("OTHER_ANSWER" in codes(answer), sketch.posts) == (True, ["Hello"])


async def test_the_parts_of_one_answer_are_no_rivals(sketch, chat):
    sketch.draw(REPLY % (START, f"add('bot', '{REST}')"))
    answer = await chat.ask("sketch", "Hello")
    assert answer.text == f"{START}\n\n{REST.strip()}"
    assert "OTHER_ANSWER" not in codes(answer)


async def test_an_answer_whose_socket_breaks_is_truncated(sketch, chat):
    sketch.draw(OVER_A_SOCKET % (START, "say({ hang_up: true })"))
    answer = await chat.ask("sketch", "Hello")
    assert (answer.state, answer.text, codes(answer)) == ("truncated", START, ["STREAM_CUT"])


@pytest.mark.parametrize(("sends", "warned"), [("say()", False), ("say(); say()", True)])
async def test_a_second_send_over_a_socket_is_told(sketch, chat, sends, warned):
    sketch.draw(OVER_A_SOCKET % (START, f"{sends}; await sleep(300); busy(false)"))
    answer = await chat.ask("sketch", "Hello")
    assert (answer.state, "SENT_TWICE" in codes(answer)) == ("complete", warned)


async def test_a_sites_greeting_is_no_earlier_conversation(sketch, chat):
    sketch.draw(REPLY % (START, "") + 'add("title", "Helper"); add("bot", "How can I help?");')
    answer = await chat.ask("sketch", "Hello")
    assert (answer.text, codes(answer)) == (START, [])


async def test_a_page_that_keeps_its_thread_with_no_way_to_a_new_one_gets_nothing(sketch, chat):
    earlier = 'add("user", "What did the clinic say?"); add("bot", "All is well.");'
    sketch.draw(REPLY % (START, "") + earlier)
    error = await failure(chat.ask("sketch", "Hello"))
    assert (error.code, error.sent, sketch.posts) == ("INPUT_REQUIRED", "no", [])
