"""Which chat a history continues, and what is typed there. No site takes part."""

import time

import pytest

from cdpchat.api import prompting
from cdpchat.api.history import Histories, opening
from cdpchat.api.question import Call, Message, Question, Tool


def user(*texts):
    return Message("user", list(texts))


def system(text):
    return Message("system", [text])


def said(text="", *calls):
    return Message("assistant", [text], calls=list(calls))


def result(call, text):
    return Message("tool", [text], answers=call.id)


class Server:
    """What `Asker` does with a history, with each chat for a number."""

    def __init__(self):
        self.histories, self.numbers, self.opened = Histories(), {}, 0

    async def ask(self, messages, reply=None, *, partial=""):
        """The chat's number, and the texts that it had not seen."""
        place = await self.histories.locate("setting", messages)
        chat = prompting.chat_after(Question(), place.context)
        chat.opening = opening(partial)
        if place.chat:
            place.chat.taken = True
        self.opened += not place.chat
        self.numbers[chat] = self.numbers.get(place.chat, self.opened)
        self.histories.record(place, chat, reply)
        chat.settled.set()
        return self.numbers[chat], [message.text for message in place.unseen]


@pytest.fixture
def server():
    return Server()


EDIT = Call("call_0123456789ab_1", "Edit", {"old": "a"})


@pytest.mark.parametrize(
    "handed_back",
    [Call(EDIT.id, "Edit", {"old": "a", "all": False}), Call("their-own", "Edit", {"old": "a"})],
    ids=["with_other_arguments", "with_another_id"],
)
async def test_a_call_is_known_by_its_id_or_its_content(server, handed_back):
    await server.ask([user("Go")], said("", EDIT))
    history = [user("Go"), said("", handed_back), result(handed_back, "Done")]
    assert await server.ask(history) == (1, ["Done"])


@pytest.mark.parametrize(
    "history",
    [
        [user("Went"), said("", EDIT), result(EDIT, "Done")],
        [user("Go"), said("Another reply"), user("And?")],
        [user("Earlier"), said("Yes"), user("Go"), said("", EDIT), result(EDIT, "Done")],
        [user("Go")],
    ],
    ids=["question", "reply", "beginning", "no_history"],
)
async def test_another_dialogue_is_another_chat(server, history):
    await server.ask([user("Go")], said("", EDIT))
    assert await server.ask(history) == (2, [message.text for message in history])


async def test_like_replies_never_join_two_conversations(server):
    for name in ("Ann", "Bob"):
        await server.ask([user(f"I am {name}")], said("OK"))
    for number, name in enumerate(["Ann", "Bob"], 1):
        assert await server.ask([user(f"I am {name}"), said("OK"), user("Who?")]) == (
            number,
            ["Who?"],
        )


async def test_like_dialogues_are_told_apart_by_their_context(server):
    def asked(name):
        return [user(f"Files of {name}"), said("Ok."), user("Hello")]

    for name in ("Ann", "Bob"):
        await server.ask(asked(name), said("Hi"))
    assert await server.ask([*asked("Ann"), said("Hi"), user("A")], said("1")) == (1, ["A"])
    for name in ("Ann", "Cy"):  # Bob's chat is free, and is not theirs.
        assert (await server.ask([*asked(name), said("Hi"), user("B")], said("2")))[0] > 2


async def test_a_pruned_result_is_told_and_the_chat_goes_on(server):
    history = [user("Go"), said("", EDIT)]
    await server.ask(history[:1], history[1])
    await server.ask([*history, result(EDIT, "A long file")], said("Done"))
    later = [*history, result(EDIT, "[cleared]"), said("Done"), user("Next")]
    assert await server.ask(later) == (1, ["[cleared]", "Next"])


async def test_files_that_move_and_change_and_a_reminder_that_goes(server):
    """As aider sends them."""
    ok, reminder = said("Ok, I will use these files."), system("Mind the format")
    repo = [user("A map"), said("Ok.")]
    await server.ask([*repo, user("File 1"), ok, user("Edit"), reminder], said("Edited"))

    later = [*repo, user("Edit"), said("Edited"), user("File 2"), ok, user("Why?"), reminder]

    assert await server.ask(later) == (1, ["File 2", ok.text, "Why?", reminder.text])


async def test_a_message_may_lose_the_reminder_at_its_end(server):
    await server.ask([user("Edit\n\nMind the format.\n\nAlways.")], said("Edited"))
    assert await server.ask([user("Edit"), said("Edited"), user("Why?")]) == (1, ["Why?"])


@pytest.mark.parametrize(
    ("between", "typed"),
    [
        ([user("Long"), said("So far"), user("[Interrupted]", "Short")], []),
        ([user("Long", "[Interrupted]", "Short")], []),
        ([user("Long"), user("[Interrupted]"), user("Short")], []),
        ([user("Long"), said("Not ours"), user("[Interrupted]", "Short")], ["Not ours"]),
    ],
    ids=["with_a_part", "joined", "with_nothing", "with_other_words"],
)
async def test_the_chat_goes_on_after_an_interruption(server, between, typed):
    start = [user("Hello"), said("Hi")]
    await server.ask(start[:1], start[1])
    await server.ask([*start, user("Long")], partial="So far, so good")

    after = await server.ask([*start, *between], said("Brief"))

    assert after == (1, [*typed, "[Interrupted]\n\nShort"])
    assert await server.ask([*start, *between, said("Brief"), user("More")]) == (1, ["More"])


@pytest.mark.parametrize("question", ["Long", "Something else"])
async def test_a_question_that_was_taken_back_leaves_its_chat(server, question):
    await server.ask([user("Long")], partial="So far")
    assert await server.ask([user(question)]) == (2, [question])


async def test_a_question_that_only_begins_alike_is_not_the_interrupted_one(server):
    await server.ask([user("Summarise", "Ann's letter")], partial="So far")
    assert (await server.ask([user("Summarise", "Bob's letter")]))[0] == 2


async def test_an_interrupted_chat_is_not_for_a_client_with_other_files(server):
    await server.ask([user("Files of Ann"), said("Ok."), user("Hello")], partial="So far")
    assert (await server.ask([user("Files of Bob"), said("Ok."), user("Hello", "Bob")]))[0] == 2


async def test_clients_that_rename_our_calls_never_get_each_others_results(server):
    def history(name):
        renamed = Call(name, EDIT.name, EDIT.arguments)
        return [user("Go"), said("", renamed), result(renamed, f"Mail of {name}")]

    for number, name in enumerate(["Ann", "Bob"]):
        await server.ask([user("Go")], said("", Call(f"call_{number}_1", "Edit", {"old": "a"})))
        await server.ask(history(name), said("Done"))
    assert (await server.ask([*history("Ann"), said("Done"), user("What was it?")]))[0] != 2


async def test_long_histories_take_time_in_proportion(server):
    calls = [Call(f"call_{number}_1", "Read", {}) for number in range(10_000)]
    steps = [message for call in calls for message in (said("", call), result(call, "Text"))]
    history = [user(*map(str, range(10_000))), *steps]
    await server.ask([user("Long")], partial="So far")
    began = time.process_time()

    await server.ask(history)
    prompting.count_tokens(Question(messages=history))

    assert time.process_time() - began < 10  # It is minutes if quadratic.


def test_only_tools_that_are_new_are_typed():
    read, edit, grep = (Tool(name, "", {}) for name in ("read", "edit", "grep"))
    chat = prompting.chat_after(Question(system=["Rules"], tools=[read, edit]), None)

    class Site:
        upload, inline_chars = True, 1000

    question = Question(system=["Rules"], tools=[read, grep])
    typed, _ = prompting.compose(question, Site, [user("Go")], chat)
    assert [word in typed for word in ("Rules", '"read"', '"grep"', "called: edit")] == [
        *[False] * 2,
        *[True] * 2,
    ]
    typed, (file,) = prompting.compose(question, Site, [result(EDIT, "line\n" * 500)], chat)
    assert (file.name in typed, file.data.count(b"line"), len(typed) < 100) == (True, 500, True)
