import trio
from hypothesis import given
from hypothesis import strategies as st

from cdpchat import TextDelta, TextReplace
from cdpchat.chat.transcript import Reader, Transcript
from cdpchat_drivers.events import Located

text = st.text("ab", max_size=3)
READ = None


@given(st.lists(st.builds(TextDelta, text) | st.builds(TextReplace, text) | st.just(READ)))
async def test_a_reader_ends_with_the_text_however_seldom_it_reads(steps):
    transcript, ended = Transcript(), trio.Event()
    reader = Reader(transcript)
    ended.set()
    written = read = ""
    for step in [*steps, READ]:
        if step is READ:
            while event := await reader.wait_for_event(ended):
                read = read + event.text if isinstance(event, TextDelta) else event.text
            assert read == written
        else:
            transcript.apply(step)
            written = written + step.text if isinstance(step, TextDelta) else step.text


def test_a_stream_cannot_move_the_conversation_to_another_host():
    transcript = Transcript("https://chat.example/")
    for path in (
        "//evil.example/x",
        "https://evil.example/x",
        "/\\evil.example",
        "/\t/evil.example",
    ):
        transcript.apply(Located(path))
        assert transcript.conversation_url.startswith("https://chat.example/")
