"""Ways for a stand-in to misbehave. A page reads them as it loads; the server, on each request."""

from attrs import define


@define(kw_only=True)
class Faults:
    # The stop control appears this long after the send; the real Perplexity takes 1.3 s.
    stop_delay_s: float = 0.3
    # A stopped stream ends this long after the request to stop.
    stop_lag_s: float = 0.1
    ignores_stop: bool = False

    # The message goes out, but the editor stays filled and no turn shows for this long.
    accept_delay_s: float = 0
    # This many attempts to send do nothing at all.
    dead_presses: int = 0
    # The editor silently keeps only this many characters.
    editor_limit: int | None = None

    # The page sends only the first half of what its editor shows.
    alters_prompt: bool = False
    # The page goes back to the default model, once, this long after it loads.
    resets_model_after_s: float | None = None
    shortens_file_names: bool = False
    # A sent message's files go on showing in the message box for this long.
    chips_linger_s: float = 0
    # Each message also lists the files of those before it.
    repeats_files: bool = False
    # Of every label: `en`, `pt`, `ja` or `ar`.
    language: str = "en"

    # Unsent text is stored on the server, and put into each new chat shortly after it loads.
    saves_drafts: bool = False
    draft_delay_s: float = 0.4

    # A new chat gets its address, and its link in the list, only once its first reply has ended.
    late_address: bool = False
    # A new chat's first address leads nowhere, and is replaced this long after the reply ends.
    renames_after_s: float | None = None
    # `redirect` or `in-page`: loading the new-chat address opens the most recent conversation.
    reopens_last: str | None = None
    reopen_delay_s: float = 0.2

    history_delay_s: float = 0
    # The history comes so many turns at a time, on a site that pages it.
    page_turns: int | None = None
    # The HTTP status with which the history is refused: all of it, or its later pages.
    history_status: int | None = None
    paging_status: int | None = None
    # The history also holds an abandoned answer to each prompt, on a site that keeps a tree.
    branches: bool = False
    # The page fetches the history of every other chat before that of its own.
    prefetches: bool = False
    # The thread can be scrolled through, which asks for further pages. Without this, only the last
    # few turns are ever shown. With it, a site that virtualises holds only those in view.
    scrolls: bool = False
    # The list of chats is `late`, `folded` until a button is pressed, or `missing`.
    sidebar: str | None = None
    # The newest node comes first in the document, and a style turns the thread round.
    reversed_thread: bool = False
    paints_on_frames: bool = False
    # Only the last turn stays in the page, so that what is written is always in view.
    shows_one_turn: bool = False
    asks_before_unload: bool = False
    # Whether the page picks a broken stream up again.
    reconnects: bool = True

    # With each send the page reports to analytics, prompt and all, and never reads the replies.
    analytics: bool = False
    # A service worker forwards every request of the page's.
    service_worker: bool = False
    # The page's `fetch` is done by a Web Worker.
    web_worker: bool = False

    # Every class, id, label, data attribute and test id is respelt.
    scrambled_markup: bool = False
    # Every reply to a POST, and every socket message, is in a code that only the page can read.
    scrambled_wire: bool = False
    # In those, every key of JSON has another name.
    respelt_wire: bool = False

    # A project's page sends as any new chat's does.
    loses_project: bool = False

    # `challenge` or `sign_in`, shown in place of the chat.
    wall: str | None = None
    # A healthy page that loads a human check's scripts and has sidebar titles about signing in.
    talks_of_walls: bool = False
    # A dialog covers the page, and gives this as the time when the usage limit resets.
    limit_dialog: str | None = None
    # A site with guests then shows its guest page. Any other sends the visitor to sign in.
    signed_out: bool = False
