"""Files go through the site's own upload: all of them and once each, or nothing is sent."""

import pytest
import trio

from tests.library.support import failure
from tests.selection import matrix
from tests.standins import File

from .support import NORTH, NOTES, SOUTH, assert_nothing_sent, by_wire, every_way, needs

ATTACH_BY_HAND = """(() => {
  const input = [...document.querySelectorAll('input[type=file]:not([accept^=image])')].at(-1);
  if (!input) return false;
  const transfer = new DataTransfer();
  transfer.items.add(new File(["Dear diary"], "diary.txt", { type: "text/plain" }));
  input.files = transfer.files;
  return input.dispatchEvent(new Event("change", { bubbles: true }));
})()"""


@pytest.fixture
def uploads(site):
    needs(site, "uploads")


with_uploads = pytest.mark.usefixtures("uploads")


def sent_files(site):
    return [sorted(message.files, key=lambda file: file.name) for message in site.messages]


@pytest.mark.parametrize("seconds", [1, matrix(20)])
@by_wire("gemini")
@with_uploads
async def test_the_send_waits_for_a_slow_upload(ask, site, on_disk, seconds):
    site.uploads.delay(SOUTH.name, seconds)

    answer = await ask("Compare these", attachments=on_disk(NORTH, SOUTH))

    assert (answer.text, sent_files(site)) == ("Echo: Compare these", [[NORTH, SOUTH]])
    assert [upload.file for upload in site.uploads.received] == [NORTH, SOUTH]


@every_way("claude-wire", "deepseek-page")
@with_uploads
async def test_files_belong_to_their_own_message(ask, site, on_disk):
    first = await ask("Read these", attachments=on_disk(NOTES, NORTH))
    await ask("And this", session=first.session, attachments=on_disk(SOUTH))
    last = await ask("Thanks", session=first.session)

    assert (first.text, last.text) == ("Echo: Read these", "Echo: Thanks")
    assert sent_files(site) == [[NORTH, NOTES], [SOUTH], []]


@by_wire("chatgpt")
@with_uploads
async def test_the_last_messages_files_may_be_slow_to_leave_the_box(ask, site, on_disk):
    site.faults.chips_linger_s = 1
    first = await ask("Read this", attachments=on_disk(NOTES))
    await ask("Thanks", session=first.session)

    assert sent_files(site) == [[NOTES], []]


@by_wire("perplexity")
@with_uploads
async def test_a_file_that_the_user_left_in_the_box_is_never_sent(ask, site, chromium):
    first = await ask("Hello")
    (tab,) = await chromium.tabs(f"https://{site.host}")
    if not await chromium.evaluate(tab, ATTACH_BY_HAND):
        pytest.skip("its file input exists only while a menu is open")
    shows = "document.body.textContent"
    await chromium.until(tab, f"/diary/.test({shows}) && !/Uploading|Parsing/.test({shows})")

    if site.name == "claude":  # Each of its turns loads the page anew.
        await ask("Thanks", session=first.session)
    else:
        error = await failure(ask("Thanks", session=first.session))
        assert (error.code, error.sent) == ("INPUT_REQUIRED", "no")
    assert not any(sent_files(site))


async def test_a_follow_up_may_list_the_conversations_files_again(chat, perplexity, on_disk):
    perplexity.faults.repeats_files = True
    first = await chat.ask("perplexity", "Read this", attachments=on_disk(NORTH))
    await chat.ask("perplexity", "And this", session=first.session, attachments=on_disk(SOUTH))
    await chat.ask("perplexity", "Thanks", session=first.session)

    assert sent_files(perplexity) == [[NORTH], [NORTH, SOUTH], [NORTH, SOUTH]]


@by_wire("deepseek")
@with_uploads
async def test_files_whose_chips_show_the_same_shortened_name_both_go(ask, site, on_disk):
    site.faults.shortens_file_names = True
    site.uploads.delay(SOUTH.name, 1)

    await ask("Compare these", attachments=on_disk(NORTH, SOUTH))

    assert sent_files(site) == [[NORTH, SOUTH]]


@by_wire("claude")
@with_uploads
async def test_a_rejected_file_is_named_and_nothing_is_sent(ask, site, on_disk):
    site.uploads.reject(SOUTH.name)

    error = await failure(ask("Compare these", attachments=on_disk(NORTH, SOUTH)))

    assert (error.sent, site.prompts) == ("no", [])
    assert (SOUTH.name in error.message, NORTH.name in error.message) == (True, False)


@pytest.mark.parametrize("ending", ["rejected", "cancelled", "prompt too long"])
@by_wire("chatgpt")
@with_uploads
async def test_a_failed_run_leaves_no_file_behind(ask, site, chromium, on_disk, ending):
    site.faults.editor_limit = 100
    # A follow-up, for which a client has no other reason to load the page afresh.
    await ask("Hello", session="notes")

    async def attach(prompt="Compare these"):
        await ask(prompt, session="notes", attachments=on_disk(NORTH, SOUTH))

    if ending == "rejected":
        site.uploads.reject(SOUTH.name)
        await failure(attach())
    elif ending == "prompt too long":
        await failure(attach("Too long. " * 20))
    else:
        gate = site.uploads.hold(SOUTH.name)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(attach)
            await gate.reached()
            nursery.cancel_scope.cancel()
        gate.open()

    (tab,) = await chromium.tabs(f"https://{site.host}/")
    await chromium.until(tab, "!document.body.innerText.includes('diagram')")
    await ask("Later", session="notes")
    assert (site.prompts, sent_files(site)) == (["Hello", "Later"], [[], []])


CONTEXT = [File(f"part{n}.py", f"print('part {n}')\n".encode() * 100) for n in (1, 2)]


def holds_the_context(text):
    return all(file.name in text and file.data.decode() in text for file in CONTEXT)


@by_wire("gemini")
async def test_context_files_follow_the_prompt(ask, site, on_disk):
    site.reply("Looks fine.")

    await ask("Review these", context_files=on_disk(*CONTEXT))

    (message,) = site.messages
    assert (message.prompt.splitlines()[0], message.files) == ("Review these", ())
    assert holds_the_context(message.prompt)


@every_way("perplexity-page")
@with_uploads
async def test_context_files_too_large_for_the_composer_go_as_one_file(ask, way, site, on_disk):
    way.configure(inline_chars=2000)
    site.reply("Looks fine.")

    answer = await ask("Review these", context_files=on_disk(*CONTEXT))

    (message,) = site.messages
    (file,) = message.files
    assert holds_the_context(file.data.decode())
    assert (message.prompt.startswith("Review these"), "print" in message.prompt) == (True, False)
    assert answer.text == "Looks fine."


@by_wire("chatgpt")
@with_uploads
async def test_chips_of_an_unknown_look_are_known_by_name(ask, site, way, on_disk):
    way.configure(upload={"chip": [".no-such-chip"]})

    await ask("Compare these", attachments=on_disk(NORTH, SOUTH))

    assert sent_files(site) == [[NORTH, SOUTH]]


@by_wire("grok")
async def test_a_site_with_no_upload_refuses_a_file(ask, site, on_disk):
    if site.features.uploads:
        pytest.skip("the site has uploads")

    error = await failure(ask("Read this", attachments=on_disk(NOTES)))

    assert_nothing_sent(site, error, "ATTACHMENT_FAILED")
