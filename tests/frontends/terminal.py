"""Running cdpchat in a real terminal."""

import trio

PROMPTING = b" \xc2\xb7 /help"
# The process is given the terminal as its own, so that Ctrl-C and a hang-up are the real things.
IN_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self, stream, process):
        self.stream, self.process = stream, process
        self.seen, self._unread = b"", b""

    async def until(self, wanted):
        with trio.move_on_after(30):
            while wanted not in self._unread:
                chunk = await self.stream.receive_some()
                self.seen, self._unread = self.seen + chunk, self._unread + chunk
                if b"\x1b[6n" in chunk:
                    await self.stream.send_all(b"\x1b[1;1R")
        assert wanted in self._unread, self.seen[-2000:]
        self._unread = self._unread.partition(wanted)[2]

    async def press(self, keys, until=None):
        await self.stream.send_all(keys.encode())
        if until:
            await self.until(until.encode())

    async def enter(self, keys, shows):
        """Type an entry, see its result, and wait for the next prompt."""
        await self.press(f"{keys}\r", shows)
        await self.until(PROMPTING)
