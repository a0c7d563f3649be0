"""The server's half of a changed wire format. `web/scrambling.js` has the page's."""

import codecs
import re
import string

_LETTERS = string.ascii_letters
_ROT13 = bytes.maketrans(_LETTERS.encode(), codecs.encode(_LETTERS, "rot13").encode())
_KEY = re.compile(r'"(\w+)":')


class Scrambling:
    def __init__(self, app, faults):
        self._app, self._faults = app, faults

    async def __call__(self, scope, receive, send):
        async def scramble(message):
            if body := message.get("body"):
                message = message | {"body": body.translate(_ROT13)}
            elif text := message.get("text"):
                message = message | {"text": codecs.encode(text, "rot13")}
            await send(message)

        async def respell(message):
            if body := message.get("body"):
                message = message | {"body": _respelt(body.decode("latin-1")).encode("latin-1")}
            elif text := message.get("text"):
                message = message | {"text": _respelt(text)}
            elif headers := message.get("headers"):
                message = message | {"headers": [h for h in headers if h[0] != b"content-length"]}
            await send(message)

        faults, forward = self._faults(), send
        if scope.get("method", "POST") == "POST":
            forward = (
                scramble if faults.scrambled_wire else respell if faults.respelt_wire else send
            )
        await self._app(scope, receive, forward)


def _respelt(text):
    return _KEY.sub(r'"\1_next":', text)
