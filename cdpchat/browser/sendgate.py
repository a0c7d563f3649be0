"""Which of the page's requests is the send, and whether it may leave the browser."""

from contextlib import suppress
from typing import Literal

from attrs import frozen

from cdpchat._trace import Trace
from cdpchat.browser.decoding import GuardedDecoder
from cdpchat.browser.responses import Role, carries, closes_channel, path_matches, place_matches
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import Asked, Request, WireError

Objection = Literal[
    "signed-out", "not-temporary", "not-in-project", "files-missing", "strange-files"
]


@frozen
class Intent:
    """What the send has to ask for, if it is to be let out."""

    prompt: str
    temporary: bool = False
    files: int = 0
    temporary_unseen: bool = False  # The page gave no sign of it, so the request has to say so.
    earlier_files: int = 0  # Those of the conversation so far, which a site may list again.
    in_project: bool = False


class SendGate:
    """Decides which sends leave the browser, so that the site gets the prompt at most once.

    While the `user` has the page, any send passes. From when we type it is `shut`, and none does.
    For the press it is `open`, and the first send that matches the `intent` passes and shuts it.
    After that, only one does that the user has made, with other words.
    """

    def __init__(self, site: Site, trace: Trace) -> None:
        self.state: Literal["user", "shut", "open"] = "user"
        self.intent: Intent | None = None
        self.asked = Asked()  # What our send asked for.
        self.released = False  # Our send was let out.
        self.withheld = False  # Some send was made to fail inside the browser.
        self.escaped = False  # Another left, which we had no chance to hold.
        self.objection: Objection | None = None
        self._site, self._trace = site, trace
        self._decoder = GuardedDecoder(site.wire, trace) if site.wire else None
        self._ours: str | None = None

    @property
    def prompt_altered(self) -> bool:
        went = self.asked.prompt
        return bool(self.intent and went is not None and went.strip() != self.intent.prompt.strip())

    @property
    def may_withhold(self) -> bool:
        """Whether our send could yet be kept from leaving."""
        return bool(self._site.wire and self._site.wire.send) and not self.released

    @property
    def kept_back(self) -> bool:
        """Whether it is proved that the press sent nothing."""
        return self.withheld and not self.released and self.state == "shut"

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
        if wire is None:
            return None
        if path_matches(request.url, wire.guest):
            return "guest"
        may_send = path_matches(request.url, wire.send)
        if may_send and wire.is_partial and self.has_other_words(request):
            return None  # It is no repeat. The page may ask for a title, or give a tool's result.
        if may_send and (asked := self._read(request)) is not None:
            # Not seeing a prompt proves nothing: the body may be compressed, or not reported yet.
            return "resume" if self.released and asked.continues else "send"
        if path_matches(request.url, wire.standing) and not closes_channel(request.url):
            if may_send:
                self._note_settings(request)
            return "standing"
        return "resume" if path_matches(request.url, wire.resume) else None

    def claim(self, request_id: str, request: Request) -> bool:
        """Whether this send is ours: the first since the press, and asking for what was meant."""
        if self.state == "open" and self._ours is None and self.intent:
            self.asked = self._read(request) or Asked()
            said = self.asked.temporary
            if self.asked.as_guest:
                self._object("signed-out")
            elif self.intent.temporary and (
                not said if self.intent.temporary_unseen else said is False
            ):
                self._object("not-temporary")
            elif self.intent.in_project and self.asked.in_project is False:
                self._object("not-in-project")
            elif self.asked.files is not None and self.asked.files < self.intent.files:
                self._object("files-missing")
            elif self._has_strange_files(self.intent):
                self._object("strange-files")
            else:
                self._ours = request_id
        return request_id == self._ours

    def claim_frame(self, frame: Request) -> bool:
        """Whether a socket's message is our send. It has left by now, whatever it asks for."""
        wire = self._site.wire
        if not (wire and wire.sends_over_socket and self.intent) or self.released:
            return False
        asked = self._read(frame)
        if asked is None or (asked.prompt is None and not carries(frame, self.intent.prompt)):
            return False
        self.asked, self.released, self.state = asked, True, "shut"
        self._trace("gate: our send left over a socket")
        return True

    def lets_out(self, request_id: str, role: Role | None, *, by_user: bool = False) -> bool:
        """Whether a held request may go on."""
        if role not in ("send", "guest") or self.state == "user" or by_user:
            if role:
                self._trace("gate: let a %s request pass", role)
            return True
        if role == "guest" and self.state == "open":
            self._object("signed-out")
        # A redirect holds the same request again.
        if request_id == self._ours and (self.state == "open" or self.released):
            self.released, self.state = True, "shut"
            self._trace("gate: let our send out")
            return True
        why = self.objection or ("ours has gone already" if self.released else "no press of ours")
        self._trace("gate: held a send back (%s)", why)
        return False

    def note_escape(self, request_id: str) -> None:
        """A send has had a response though it was never held, so it left without our leave."""
        if self.state != "user":
            self._trace("gate: a send left without being held")
        if request_id == self._ours:
            self.released, self.state = True, "shut"
        elif self._ours:
            self.escaped = True

    def ask_the_same(self, one: Request, other: Request) -> bool:
        """Whether two sends have the same prompt, as far as the decoder can tell."""
        prompts = [(self._read(request) or Asked()).prompt for request in (one, other)]
        return prompts[0] is not None and prompts[0] == prompts[1]

    def has_other_words(self, request: Request) -> bool:
        """Whether a send that follows ours has other words, and so is no repeat of it."""
        theirs = ((self._read(request) or Asked()).prompt or "").strip()
        ours = (self.asked.prompt or "").strip()
        return self.released and bool(theirs and ours) and theirs != ours

    def _read(self, request: Request) -> Asked | None:
        """None if it is surely no send. One that cannot be read may well be."""
        assert self._decoder is not None
        try:
            return self._decoder.run(lambda decoder: decoder.asked(request))
        except WireError:
            return Asked()

    def _note_settings(self, request: Request) -> None:
        """On a channel, a send's settings may go ahead of it, in a request of their own."""
        assert self._decoder is not None
        with suppress(WireError):
            self._decoder.run(lambda decoder: decoder.open(request))

    def _has_strange_files(self, intent: Intent) -> bool:
        """Whether the send has files such as the user left in a box whose chips we cannot see."""
        if self.prompt_altered:
            return False  # The site may have made a file of it, and the turn will warn of that.
        return self.asked.files not in (None, intent.files, intent.files + intent.earlier_files)

    def _object(self, objection: Objection) -> None:
        self.objection, self.state = objection, "shut"
