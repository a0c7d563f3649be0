"""Decoding a recorded response body or a saved page, as a turn would have."""

import re
from pathlib import Path

from cdpchat._trace import Trace
from cdpchat.answer import Answer
from cdpchat.browser.decoding import GuardedDecoder
from cdpchat.browser.page import EmptyPage, PageState, StandIn
from cdpchat.chat.exchange.ended import Closing, judge_end, lies_elsewhere
from cdpchat.chat.exchange.failures import no_answer
from cdpchat.chat.exchange.images import add_images, inlined
from cdpchat.chat.exchange.notices import remark_on_page
from cdpchat.chat.exchange.opening import site_is_down
from cdpchat.chat.exchange.refusals import explain, refusal_for_wall
from cdpchat.chat.repair.nesting import check_nesting
from cdpchat.chat.transcript import Transcript
from cdpchat.errors import ChatError, InvalidRequest, SiteChanged
from cdpchat_drivers.events import Finished, Refused, WireEvent
from cdpchat_drivers.markdown import read_error_page, read_saved_page
from cdpchat_drivers.site import Site
from cdpchat_drivers.wire import Decoder, WireError
from cdpchat_policy.decoding import decode_text, narrowed

MAX_RECORDING_BYTES = 256 * 2**20
_PIECE_BYTES = 2**20
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<[!a-zA-Z]")
_ENDS_EARLY = "The recording ends before the answer does."


def replay(site: Site, path: Path) -> Answer:
    data = narrowed(_read(path))  # PowerShell saves what it is piped as UTF-16.
    if path.suffix.lower() in (".html", ".htm") or _MARKUP.match(data):
        return _replay_page(site, path, data)
    return _replay_wire(site, path, data)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_RECORDING_BYTES + 1)
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_RECORDING_BYTES:
        raise InvalidRequest(f"{path} is over 256 MB, too large for a recording.")
    if not data.strip():
        raise InvalidRequest(f"{path} is empty.")
    return data


def _replay_page(site: Site, path: Path, data: bytes) -> Answer:
    html = decode_text(data) or ""
    check_nesting(html, path)
    saved = read_saved_page(html, site.page, site.url)
    if saved is None:
        if words := read_error_page(html, site.page):
            raise site_is_down(site, EmptyPage("stands", words))
        raise SiteChanged(
            f"{site.name}: no answer found in {path} ({len(site.page.answer)} selectors tried). "
            f"If it shows one, set page.answer in sites/{site.name}.toml."
        )
    if saved.error:
        failure = explain(site.name, refusal_for_wall("error", saved.error))
        failure.partial_text = saved.text or None
        raise failure
    state = PageState(
        model=saved.model,
        notice=saved.notice,
        report=saved.has_report,
        stand_in=None if saved.approval is None else StandIn("approval", saved.approval),
    )
    if not (saved.text or saved.images or saved.generating):
        raise no_answer(state, site, sent=True, only_thought=bool(saved.reasoning))
    transcript = Transcript()
    transcript.capture = "page"
    transcript.show(saved.text, saved.reasoning, list(saved.sources))
    closing = Closing(
        mark=saved.unfinished,
        awaits_approval=saved.approval is not None,
        code_has_gap=saved.findings.code_has_gap,
    )
    cut = judge_end(closing).why or (_ENDS_EARLY if saved.generating else "")
    if cut:
        transcript.warn("STREAM_CUT", cut)
    add_images(transcript, [(url, inlined(url)) for url in saved.images], len(saved.images))
    remark_on_page(transcript, state, saved.findings, None)
    is_cut = bool(cut) or (lies_elsewhere(saved.text) and not saved.images)
    return _answer(site, transcript, is_cut=is_cut)


def _replay_wire(site: Site, path: Path, data: bytes) -> Answer:
    if site.wire is None:
        raise InvalidRequest(f"{site.name} has no wire format. Give a saved .html page instead.")
    transcript = Transcript(site.url)
    end: Finished | Refused | None = None

    def take(events: list[WireEvent]) -> None:
        nonlocal end
        for event in events:
            if isinstance(event, Finished | Refused):
                end = end or event
            transcript.apply(event)

    def decode(decoder: Decoder) -> None:
        reader = decoder.open_recording()
        for start in range(0, len(data), _PIECE_BYTES):
            take(reader.feed(data[start : start + _PIECE_BYTES]))
        take(reader.close())

    failure: ChatError | None = None
    try:
        GuardedDecoder(site.wire, Trace(f"{site.name} replay")).run(decode)
    except WireError as error:
        if end is None:
            failure = SiteChanged(f"{path} is not in {site.name}'s wire format: {error}.")
    if (served := transcript.served) and served.requested not in (None, served.id, served.model):
        transcript.warn_of_substitution(served, served.requested)
    if isinstance(end, Refused):
        failure = explain(site.name, end)
    elif end is not None and not (transcript.text or end.images):
        failure = SiteChanged(f"{path} ends with no answer in a place that we know.")
    if failure:
        failure.partial_text = str(transcript.text) or None
        raise failure
    if (
        cut := judge_end(Closing(cut_short=end.truncated)).why
        if isinstance(end, Finished)
        else _ENDS_EARLY
    ):
        transcript.warn("STREAM_CUT", cut)
    return _answer(site, transcript, is_cut=bool(cut))


def _answer(site: Site, transcript: Transcript, *, is_cut: bool) -> Answer:
    transcript.point_out_omissions(transcript.conversation_url)
    return transcript.to_answer("truncated" if is_cut else "complete", site.name)
