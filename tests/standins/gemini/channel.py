"""The WebChannel: each turn is a session, whose reply the page fetches apart from its prompt."""

import base64
import json
import secrets
from urllib.parse import parse_qs

from starlette.responses import Response

from ..script import Drop
from ..streaming import relay
from ..waiting import Signal
from . import wire
from .protobuf import field, from_array, nested, values

HOST = "geminiweb-pa.clients6.google.com"
# This stand-in's page has no schema, and reads the same records from a field that only it knows.
_FOR_THE_PAGE = 15


class Channel:
    """`accept` takes what a send asks for, and gives its generation and an encoder."""

    def __init__(self, accept, start_soon):
        # What each request was for, in order.
        self.jobs = []
        self._accept, self._start_soon = accept, start_soon
        self._sessions = {}

    @property
    def written(self):
        entries = (entry for session in self._sessions.values() for entry in session.entries)
        return [entry for entry in entries if isinstance(entry, list)]

    async def serve(self, request):
        query = request.query_params
        if "SID" not in query:
            self.jobs.append("open")
            self._sessions[name := secrets.token_hex(6)] = _Session()
            return Response(_batch([[0, ["c", name, "", 8, 15, 30000]]]))
        session = self._sessions[query["SID"]]
        if query.get("TYPE") == "terminate":
            self.jobs.append("terminate")
            session.add(None)
            return Response()
        if query["RID"] == "rpc":
            self.jobs.append("listen")
            return _Listening(session, int(query["AID"]))
        for name, (data,) in parse_qs((await request.body()).decode()).items():
            if name.endswith("___data__"):
                self._take(session, base64.b64decode(data))
        return Response(_batch([1, len(session.entries), 7]))

    def _take(self, session, message):
        if values(message, 1):
            self.jobs.append("settings")
            session.settings = message
            session.add_message(field(1, b""))
        elif values(message, 4):
            self.jobs.append("close")
            session.add_message(field(4, b""))
        else:
            self.jobs.append("prompt")
            (fields,) = values(session.settings, 1, 8, 5, 1)
            accepted = self._accept(
                values(message, 2, 9, 1)[0].decode(),
                b"".join(values(fields, 3, 1)).decode(),
                model=values(session.settings, 1, 1, 2)[0].decode(),
                level=values(fields, 81)[0],
                tool=values(fields, 50)[0],
                temporary=values(fields, 46) == [1],
                files=[each.decode() for each in values(fields, 1, 4, 1, 1)],
            )
            self._start_soon(session.carry, *accepted)


class _Session:
    def __init__(self):
        self.settings = b""
        # Payloads, steps that end the response which brings them, and None for the end.
        self.entries = [["noop"]]
        self.signal = Signal()

    def add(self, entry):
        self.entries.append(entry)
        self.signal.notify()

    def add_message(self, message):
        self.add([base64.b64encode(message).decode()])

    async def carry(self, generation, encoder):
        start = 0
        while cut := await relay(generation, encoder, self._write, start):
            start = 1 + next(i for i, step in enumerate(generation.played) if step is cut)
            self.add(cut)

    async def _write(self, data):
        for line in data.decode().split("\n"):
            if line.startswith(("[", "~")):
                (record, *_) = json.loads(line) if line[0] == "[" else [[None]]
                self.add_message(field(_FOR_THE_PAGE, line) + _event(record))
                if record[0] == "er":
                    self.add({"__sm__": {"status": [[[16, "No credential"]]]}})
                elif record[0] == "wrb.fr" and not record[2]:
                    self.add({"__sm__": {"status": [[record[5]]]}})


class _Listening:
    """The response that brings a session's entries, from the one after `seen`."""

    def __init__(self, session, seen):
        self._session, self._seen = session, seen

    async def __call__(self, scope, receive, send):
        entries = self._session.entries
        headers = [(b"content-type", b"text/plain"), (b"x-content-type-options", b"nosniff")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        while True:
            await self._session.signal.until(lambda: len(entries) > self._seen)
            entry = entries[self._seen]
            if not isinstance(entry, list | dict):
                break
            self._seen += 1
            body = _batch([[self._seen, entry]])
            await send({"type": "http.response.body", "body": body, "more_body": True})
        if entry:
            entries[self._seen] = ["noop"]
        if not isinstance(entry, Drop):
            await send({"type": "http.response.body", "body": b""})


def _event(record):
    if record[0] != "wrb.fr" or not record[2]:
        return b""
    turn = from_array(json.loads(record[2]))
    last = values(turn, 5, 9, 1) == [wire.COMPLETE]
    return nested((2, 7, 1), field(1, int(last)) + nested((4, 4), turn))


def _batch(entries):
    line = json.dumps(entries, separators=(",", ":"))
    return f"{len(line)}\n{line}".encode()
