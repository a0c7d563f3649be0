"""Which of the page's requests is the send, and whether it may leave the browser."""

from typing import Literal

from attrs import frozen

from cdpchat.browser.responses import Role, carries, path_matches, place_matches
from cdpchat_drivers.catalog import new_decoder
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import Asked, Request

Objection = Literal["signed-out", "not-temporary", "files-missing", "strange-files"]


@frozen
class Intent:
    prompt: str
    temporary: bool = False
    files: int = 0
    temporary_unseen: bool = False
    earlier_files: int = 0  # Those of the conversation so far, which a site may list again.


class SendGate:
    """While the `user` has the page, any send passes. Once we type, none; after the press, one."""

    def __init__(self, site: Site) -> None:
        self.state: Literal["user", "shut", "open"] = "user"
        self.intent: Intent | None = None
        self.asked = Asked()
        self.released = False
        self.withheld = False
        self.objection: Objection | None = None
        self._site = site
        self._decoder = new_decoder(site.wire.format) if site.wire else None
        self._ours: str | None = None

    @property
    def prompt_altered(self) -> bool:
        went = self.asked.prompt
        return bool(self.intent and went is not None and went.strip() != self.intent.prompt.strip())

    def open(self, intent: Intent) -> None:
        self.state, self.intent = "open", intent

    def shut(self) -> None:
        self.state = "shut"

    def held_paths(self) -> list[str]:
        wire, upload = self._site.wire, self._site.upload
        paths = [*wire.send, *wire.resume, *wire.standing, *wire.guest] if wire else []
        # Holding a file's own transfer would copy the whole file to us.
        return paths + [p for p in upload.reports if p not in upload.transfers] if upload else paths

    def role(self, request: Request) -> Role | None:
        wire, upload = self._site.wire, self._site.upload
        if upload and place_matches(request.url, upload.reports):
            return "report"
        if upload and place_matches(request.url, upload.transfers):
            return "transfer"
        if wire is None or self._decoder is None:
            return None
        if path_matches(request.url, wire.guest):
            return "guest"
        if path_matches(request.url, wire.standing):
            return "standing"
        if path_matches(request.url, wire.send) and self._decoder.asked(request) is not None:
            # Without our prompt, a later request to the same address only continues the answer.
            continues = self.released and self.intent and not carries(request, self.intent.prompt)
            return "resume" if continues else "send"
        return "resume" if path_matches(request.url, wire.resume) else None

    def claim(self, request_id: str, request: Request) -> bool:
        """Whether this send is ours: the first since the press, and asking for what was meant."""
        if self.state == "open" and self._ours is None and self.intent and self._decoder:
            self.asked = self._decoder.asked(request) or Asked()
            said = self.asked.temporary
            if self.intent.temporary and (
                not said if self.intent.temporary_unseen else said is False
            ):
                self._object("not-temporary")
            elif self.asked.files is not None and self.asked.files < self.intent.files:
                self._object("files-missing")
            elif self._has_strange_files(self.intent):
                self._object("strange-files")
            else:
                self._ours = request_id
        return request_id == self._ours

    def lets_out(self, request_id: str, role: Role | None) -> bool:
        if role not in ("send", "guest") or self.state == "user":
            return True
        if role == "guest" and self.state == "open":
            self._object("signed-out")
        # A redirect holds the same request again.
        if request_id == self._ours and (self.state == "open" or self.released):
            self.released, self.state = True, "shut"
            return True
        return False

    def _has_strange_files(self, intent: Intent) -> bool:
        """Such as the user left in the box, on a site whose chips we cannot see."""
        if self.prompt_altered:
            return False  # The site may have made a file of it, and the turn will warn of that.
        return self.asked.files not in (None, intent.files, intent.files + intent.earlier_files)

    def _object(self, objection: Objection) -> None:
        self.objection, self.state = objection, "shut"
