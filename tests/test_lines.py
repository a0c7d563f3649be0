"""Reading lines of bounded length."""

import pytest

from cdpchat._lines import LineReader, LineTooLong


@pytest.mark.parametrize("size", [1, 3, 7])
async def test_a_line_that_is_too_long_is_refused_once_and_reading_goes_on(size):
    data = b"one\n\n" + b"x" * 40 + b'{"id": 1}\ntwo\ncut'
    pieces = [data[start : start + size] for start in range(0, len(data), size)]

    async def receive_some():
        return pieces.pop(0) if pieces else b""

    lines = LineReader(receive_some, limit=10)
    assert [await lines.read(), await lines.read()] == [b"one", b""]
    with pytest.raises(LineTooLong) as skipped:
        await lines.read()
    assert skipped.value.head == skipped.value.tail == b"x" * 40 + b'{"id": 1}'
    assert [await lines.read(), await lines.read()] == [b"two", None]
