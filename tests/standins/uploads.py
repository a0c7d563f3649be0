"""Files on their way into a message. A test can hold or reject each by its name."""

import re
import uuid
from functools import partial

import trio
from attrs import Factory, define

from .account import File
from .script import Gate


@define
class Upload:
    file: File
    id: str
    # `pending`, then `accepted` or `rejected`.
    state: str = "pending"
    _settled: trio.Event = Factory(trio.Event)

    async def settled(self):
        """Wait for the verdict. True if the file is accepted."""
        await self._settled.wait()
        return self.state == "accepted"

    def settle(self, accepted):
        self.state = "accepted" if accepted else "rejected"
        self._settled.set()


class Uploads:
    def __init__(self, start_soon):
        self.received = []
        self._holds = {}
        self._rejected = set()
        self._start_soon = start_soon

    # For tests.

    def hold(self, name):
        """Keep a file pending until the gate that this returns is opened."""
        gate = Gate()
        self._holds[name] = gate.hold
        return gate

    def delay(self, name, seconds):
        self._holds[name] = partial(trio.sleep, seconds)

    def reject(self, name):
        self._rejected.add(name)

    # For a site's routes.

    def receive(self, file, upload_id=None):
        upload = Upload(file, upload_id or str(uuid.uuid4()))
        self.received.append(upload)
        self._start_soon(self._process, upload)
        return upload

    def find(self, upload_id):
        return next(upload for upload in self.received if upload.id == upload_id)

    def files(self, upload_ids):
        """The files behind the ids in a send. One that is not accepted never reaches the model."""
        uploads = map(self.find, upload_ids)
        return [upload.file for upload in uploads if upload.state == "accepted"]

    async def _process(self, upload):
        if hold := self._holds.get(upload.file.name):
            await hold()
        upload.settle(upload.file.name not in self._rejected)


async def read_form(request):
    """A browser's multipart form: a `File` or a string for each field."""
    boundary = request.headers["content-type"].partition("boundary=")[2].encode()
    form = {}
    for part in (b"\r\n" + await request.body()).split(b"\r\n--" + boundary)[1:-1]:
        head, _, data = part.partition(b"\r\n\r\n")
        names = dict(re.findall(r'(\w+)="([^"]*)"', head.decode()))
        is_file = "filename" in names
        form[names["name"]] = File(names["filename"], data) if is_file else data.decode()
    return form
