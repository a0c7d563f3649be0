"""The server's half of a changed wire format. `web/scrambling.js` has the page's."""

import codecs
import string

_LETTERS = string.ascii_letters
_ROT13 = bytes.maketrans(_LETTERS.encode(), codecs.encode(_LETTERS, "rot13").encode())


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

        scrambles = self._faults().scrambled_wire and scope.get("method", "POST") == "POST"
        await self._app(scope, receive, scramble if scrambles else send)
