"""Files go through the site's own upload, one at a time, so that a failure can be given a name."""

from collections.abc import Sequence

import trio

from cdpchat.browser.decoding import GuardedDecoder
from cdpchat.browser.responses import Response
from cdpchat.browser.tab import Tab
from cdpchat.chat.context import TurnContext
from cdpchat.chat.exchange.opening import raise_if_blocked
from cdpchat.errors import AttachmentFailed
from cdpchat.outbound.parts import Attachment
from cdpchat_drivers.site import Site, UploadHooks
from cdpchat_drivers.wire import WireError

UPLOAD_LIMIT_S = 300.0
NO_SIGN_S = 15.0
NO_REPORT_S = 5.0
SEEN_THROUGH_S = 0.1
HANDOVER_LIMIT_S = 10.0
_PIECE_BYTES = 3 * 2**19


class Uploads:
    """The files of one turn. Each is handed to the page, and waited for until the site has it."""

    def __init__(self, tab: Tab, site: Site, turn: TurnContext) -> None:
        self.count = 0  # Handed to the page, whether or not accepted.
        self._tab, self._site, self._turn = tab, site, turn
        self._decoder = GuardedDecoder(site.wire, turn.trace) if site.wire else None

    async def add(self, attachment: Attachment) -> None:
        hooks = self._site.upload
        assert hooks is not None
        self._turn.enter("uploading")
        earlier = set(self._tab.tap.uploads)
        known = self._reports(self._tab.tap.uploads)
        for start in range(0, len(attachment.data), _PIECE_BYTES):
            piece = attachment.data[start : start + _PIECE_BYTES]
            await self._tab.page.watcher.add_bytes(piece)
        await trio.lowlevel.checkpoint()
        outcome = "no-input"
        with self._turn.scopes.shielded(HANDOVER_LIMIT_S):
            outcome = await self._tab.page.watcher.attach(attachment.name, attachment.media_type)
            self.count += outcome == "taken"
        if outcome == "no-input":
            raise self._failure(attachment, "no file input was found (upload.input)")
        if outcome == "wrong-kind":
            raise self._failure(attachment, f"the site takes no {attachment.media_type} file")
        with trio.move_on_after(UPLOAD_LIMIT_S):
            if problem := await self._outcome(hooks, earlier, set(known)):
                raise self._failure(attachment, problem)
            return
        raise self._failure(attachment, f"it was still uploading after {UPLOAD_LIMIT_S:g} s")

    async def _outcome(
        self, hooks: UploadHooks, earlier: set[Response], known: set[str]
    ) -> str | None:
        """Wait until the declared signs agree and have stood for a moment; or say what is wrong."""
        was_shown = was_pending = False
        last_seen, since = None, 0.0
        while True:
            raise_if_blocked(self._tab, self._site)
            page = self._tab.page.state.upload
            requests = [r for r in self._tab.tap.uploads if r not in earlier]
            reports = [ok for id_, ok in self._reports(requests).items() if id_ not in known]
            shown = page.chips >= self.count
            if page.failed or not all(reports) or any(r.refused or r.broken for r in requests):
                return "the site rejected it"
            if hooks.chip and was_shown and not shown and not page.pending:
                return "the site took it away again"
            was_shown |= shown and page.chips > 0
            was_pending |= page.pending
            moving = any(r.closed_at is None and not (reports and r.body) for r in requests)
            seen = (page, moving, len(requests), reports)
            if seen != last_seen:
                last_seen, since = seen, trio.current_time()

            awaited = hooks.reports and not (reports or (self._decoder and self._decoder.crashed))
            problem = None
            if page.pending or moving:
                patience = UPLOAD_LIMIT_S
            elif (hooks.chip and not shown) or not (hooks.chip or requests):
                patience, problem = NO_SIGN_S, "the site showed no sign of taking it"
            elif awaited and any(r.body for r in requests):
                patience, problem = 2 * NO_SIGN_S, "the site never confirmed it"
            elif awaited:
                patience = NO_REPORT_S  # Not every kind of file is reported on.
            else:
                patience = SEEN_THROUGH_S if reports or was_pending else hooks.pending_within_s
            if trio.current_time() >= since + patience:
                return problem
            await self._tab.link.next_change(since + patience)

    def _reports(self, requests: Sequence[Response]) -> dict[str, bool]:
        if self._decoder is None:
            return {}
        bodies = (bytes(r.body) for r in requests if r.role == "report" and r.body)
        try:
            return self._decoder.run(
                lambda decoder: {u.id: u.accepted for b in bodies for u in decoder.uploads_in(b)}
            )
        except WireError:
            return {}

    def _failure(self, attachment: Attachment, problem: str) -> AttachmentFailed:
        return AttachmentFailed(
            f"{self._site.name}: {attachment.name!r} could not be attached: {problem}. "
            "Leave it out, or try it by hand to see why."
        )
