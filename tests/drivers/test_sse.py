import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdpchat_drivers.sse import SseEvent, SseParser
from cdpchat_drivers.wire import WireError
from tests.drivers.decoding import fractions, split


def parse(*chunks, **options):
    parser = SseParser(**options)
    return [event for chunk in chunks for event in parser.feed(chunk)], parser.close()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_framing_at_every_split(end):
    lines = ["\ufeffevent: a", ": hi", "data:茶", "data:  🍵\u2028\x0b", "data", "id: 4", ""]
    lines += ["event: dropped", "", "data: b", "", ""]
    stream = end.join(lines).encode()
    expected = [SseEvent("a", "茶\n 🍵\u2028\x0b\n"), SseEvent("message", "b")], None
    for cut in range(len(stream)):
        assert parse(stream[:cut], b"", stream[cut:]) == expected
    assert parse(*(bytes([byte]) for byte in stream)) == expected


def test_an_event_ended_by_cr_does_not_wait_for_lf():
    assert list(SseParser().feed(b"data: a\r\n\r")) == [SseEvent("message", "a")]


@pytest.mark.parametrize("tail", [b"", b"\n", b"\r\n"])
def test_an_unended_event_is_offered_at_close(tail):
    assert parse(b"data: {}" + tail) == ([], SseEvent("message", "{}"))


@pytest.mark.parametrize("chunk", [b"x", b"data: x\n", b"data:\n"])
def test_an_endless_event_is_refused(chunk):
    with pytest.raises(WireError, match="longer than 100"):
        parse(*[chunk] * 200, max_event_bytes=100)


def test_the_bound_is_on_each_event():
    events, _ = parse(b"data: x\n\n: idle\n" * 200, max_event_bytes=100)
    assert len(events) == 200


@given(
    st.lists(st.sampled_from([b"data:", b"event:", b"\r", b"\n", b" ", b"\xc3", b"\xa9"])),
    fractions,
)
def test_splits_make_no_difference(pieces, cuts):
    stream = b"".join(pieces)
    assert parse(*split(stream, cuts)) == parse(stream)
