"""Pages built in other ways than the stand-ins, each sketched in a few lines of script.

The page's timers are the site's own behaviour here: a late control, a pause, a late draft.
"""

import pytest

from tests.selection import matrix

from .support import Live, codes, failure, typed_text

WHOLE = """async function answer(prompt) {
  add("me", prompt); busy(true);
  add("bot", (await (await post(prompt, { text: "Fine.", after_s: %s })).json()).text); busy(false);
}"""


async def test_a_plain_json_reply_is_proof_of_the_end(sketch, chat):
    sketch.draw(WHOLE % 0)
    answer = await chat.ask("sketch", "Hello")
    assert (answer.state, answer.text, answer.warnings) == ("complete", "Fine.", [])


async def test_a_receipt_is_not_the_answers_response(sketch, chat):
    sketch.draw("""async function answer(prompt) {
      add("me", prompt); const bot = add("bot", "Thinking…"); await post(prompt);
      await sleep(1300); busy(true); await sleep(100); bot.textContent = "The answer."; busy(false);
    }""")
    answer = await chat.ask("sketch", "Hello")
    assert (answer.text, codes(answer)) == ("The answer.", ["END_INFERRED"])


async def test_after_a_receipt_a_late_stop_control_is_still_pressed(sketch, chat):
    sketch.draw("""async function answer(prompt) {
      add("me", prompt); await post(prompt); add("bot", "So far"); await sleep(1300); busy(true);
    }""")
    async with chat.stream("sketch", "Hello") as turn:
        await Live(turn).until("So far")
    assert (turn.answer.state, turn.answer.warnings) == ("stopped", [])
    assert sketch.posts == ["Hello", "STOP"]


async def test_a_second_request_of_any_type_is_followed_through_a_pause(sketch, chat):
    sketch.draw("""async function answer(prompt) {
      add("me", prompt); busy(true); await post(prompt); const bot = add("bot", "");
      for await (const text of (await fetch("/rest")).body.pipeThrough(new TextDecoderStream())) {
        bot.append(text); busy(false);
      }
    }""")
    assert (await chat.ask("sketch", "Hello")).text == "First sentence. The rest."


@pytest.mark.parametrize(("status", "code"), [(429, "RATE_LIMITED"), matrix(500, "SITE_ERROR")])
async def test_an_error_drawn_as_an_answer_is_an_error(sketch, chat, status, code):
    sketch.draw(f"""async function answer(prompt) {{
      add("me", prompt); const bot = add("bot", "Thinking…");
      await post(prompt, {{ status: {status} }}); bot.textContent = "Something went wrong.";
    }}""")
    error = await failure(chat.ask("sketch", "Hello"))
    assert (error.code, error.sent) == (code, "yes")


@pytest.mark.parametrize("question", ["Hello", "An older question"])
async def test_history_that_loads_after_the_send_is_never_shown(sketch, chat, question):
    sketch.draw(f"""async function answer(prompt) {{
      busy(true); await sleep(100); add("me", "{question}"); add("bot", "The old answer");
      const reply = await (await post(prompt, {{ text: "New", after_s: 0.5 }})).json();
      add("me", prompt); add("bot", reply.text); busy(false);
    }}""")
    async with chat.stream("sketch", "Hello") as turn:
        live = Live(turn)
        assert (await live.finish()).text == "New"
    assert set(live.states) == {"", "New"}


async def test_reused_nodes_and_an_unchanged_answer(sketch, chat):
    sketch.draw("""const me = add("me", ""), bot = add("bot", "");
    async function answer(prompt) {
      me.textContent = prompt; busy(true);
      bot.textContent = (await (await post(prompt, { text: "OK" })).json()).text; busy(false);
    }""")
    assert [(await chat.ask("sketch", p, session="s")).text for p in ("one", "two")] == ["OK"] * 2


async def test_a_placeholder_that_is_withdrawn_is_no_answer(sketch, chat):
    sketch.draw("""async function answer(prompt) {
      add("me", prompt); busy(true); const bot = add("bot", "Thinking…");
      await post(prompt, { after_s: 0.3 }); bot.remove(); busy(false);
    }""")
    assert (await failure(chat.ask("sketch", "Hello"))).code == "SITE_CHANGED"


async def test_a_dialog_in_place_of_an_answer_is_the_users_to_answer(sketch, chat):
    sketch.draw("""function answer() {
      document.body.appendChild(document.createElement("dialog")).showModal();
    }""")
    assert (await failure(chat.ask("sketch", "Hello"))).code == "INPUT_REQUIRED"


@pytest.mark.parametrize("kind", ["true", "plaintext-only"])
@pytest.mark.parametrize("repeats", [1, matrix(2000)])
async def test_a_bare_editable_box_sends_the_exact_text(sketch, chat, kind, repeats):
    sketch.draw(WHOLE % 0, box=f'<div id="box" contenteditable="{kind}"></div>')
    prompt = "def f():\n    return  1\n\n\tx <b>" * repeats
    await chat.ask("sketch", prompt)
    assert sketch.posts == [prompt]


@pytest.mark.parametrize(
    "restore",
    [
        'box.addEventListener("input", () => (box.value = DRAFT), { once: true });',
        'send.addEventListener("click", () => setTimeout(() => (box.value = DRAFT)));',
    ],
    ids=["as we type", "after the send"],
)
@pytest.mark.parametrize("prompt", [matrix("Can you explain Trio nurseries?"), "Can"])
async def test_a_draft_that_starts_like_the_prompt_is_kept(sketch, chat, chromium, restore, prompt):
    draft = "Can you explain why my landlord kept the deposit?"
    sketch.draw(f'const DRAFT = "{draft}"; {restore} {WHOLE % 0.1}')
    await chat.ask("sketch", prompt)
    assert (sketch.posts, await typed_text(chromium, sketch)) == ([prompt], draft)
