"""A site's description, as its TOML file gives it."""

from typing import Literal

from attrs import Factory, fields_dict, frozen

FORMAT_VERSION = 1

Selectors = tuple[str, ...]
"""CSS selectors, best first."""


@frozen(kw_only=True)
class PageHooks:
    """The CSS selectors that find the controls and the parts of an answer in a site's page."""

    composer: Selectors
    answer: Selectors
    send: Selectors = ()
    stop: Selectors = ()
    busy: Selectors = ()
    done: Selectors = ()
    error: Selectors = ()
    question: Selectors = ()
    message: Selectors = ()  # Around one answer's blocks of text, and the cards among them.
    new_chat: Selectors = ()  # Pressed only if the site's `url` opens an earlier conversation.
    unfinished: Selectors = ()  # A mark of an answer that was stopped, or can be continued.
    approval: Selectors = ()  # A card on which the site waits for its user's leave.
    # These two match an element around or in a message. Each selector ends with the [attribute]
    # that holds the value.
    message_id: Selectors = ()  # The site's id for the message.
    model: Selectors = ()  # The name of the model that wrote the message.
    notice: Selectors = ()  # A remark on a turn that may or may not be a failure.
    image: Selectors = ()  # A generated <img>.
    report: Selectors = ()  # A long answer that is shown outside its turn.
    report_source: Selectors = ()  # A link to one of the report's sources.
    elsewhere: Selectors = ()  # A card in a turn for content that we cannot read.
    file: Selectors = ()  # The card of a generated file.
    file_name: Selectors = ()  # Inside it. Its `title` counts before its text.
    download: Selectors = ()  # Inside that card, or else in the viewer that a press on it opens.

    reasoning: Selectors = ()
    ignore: Selectors = ()
    citation: Selectors = ()
    code_language: Selectors = ()
    # These are for sites that do not use the usual tags, such as <pre>, <code> and <strong>.
    code_block: Selectors = ()
    inline_code: Selectors = ()
    strong: Selectors = ()
    emphasis: Selectors = ()
    rule: Selectors = ()
    display_math: Selectors = ()

    insert: Literal["auto", "type", "value", "paste", "paste-html"] = "auto"
    literal_attribute: str = ""  # Marks a <span> whose text the editor does not take for Markdown.

    def roles(self) -> dict[str, Selectors]:
        """The parts of an answer that are not plain prose. An element takes the first that fits."""
        return {
            "reasoning": self.reasoning,
            "file": self.file,
            "elsewhere": self.elsewhere,
            "file-name": self.file_name,
            "citation": self.citation,
            "code-language": self.code_language,
            "ignore": self.ignore,
            "code-block": self.code_block,
            "inline-code": self.inline_code,
            "strong": self.strong,
            "emphasis": self.emphasis,
            "rule": self.rule,
            "display-math": self.display_math,
            "image": self.image,
            "remark": self.notice + self.error + self.unfinished + self.approval,
        }


@frozen(kw_only=True)
class WireHooks:
    """Which requests carry the answer, as globs on a URL's path, and in what format."""

    format: str = ""  # The name of a decoder.
    send: tuple[str, ...] = ()
    resume: tuple[str, ...] = ()
    standing: tuple[str, ...] = ()  # Streams that open with the page, and carry every turn.
    guest: tuple[str, ...] = ()  # Sends of a signed-out page, which are never let through.
    history: tuple[str, ...] = ()  # Those by which a page loads a conversation, or more of it.
    sockets: bool = False

    # With a `framing`, the answer is read by the keys below it, which are JMESPath expressions.
    framing: Literal["", "sse", "json-lines", "websocket"] = ""
    text: str = ""  # A piece to append.
    whole_text: str = ""  # All of it so far.
    reasoning: str = ""
    whole_reasoning: str = ""
    end: str = ""  # These three are conditions. An error's may give its words.
    cut: str = ""
    error: str = ""
    answer_id: str = ""  # A record that has another than the first is of another answer.
    model: str = ""
    address: str = ""  # The conversation's path.
    prompt: str = ""  # In the send.

    def paths(self) -> dict[str, str]:
        """The JMESPath expressions that are given, by key."""
        keys = list(fields_dict(WireHooks))
        return {key: path for key in keys[keys.index("text") :] if (path := getattr(self, key))}

    @property
    def is_partial(self) -> bool:
        """Whether it is a description that says nothing of failures, as a learned one does not."""
        return bool(self.framing) and not (self.cut or self.error)

    @property
    def uses_sockets(self) -> bool:
        return self.sockets or self.framing == "websocket"

    @property
    def sends_over_socket(self) -> bool:
        return self.uses_sockets and not (self.send or self.resume)

    @property
    def opens_with_the_page(self) -> bool:
        """A standing path that also takes the send is a channel, which each turn opens anew."""
        return bool(set(self.standing) - set(self.send))


@frozen(kw_only=True)
class Menu:
    """Items to choose from: in a menu, or always on the page if there is nothing to `open`."""

    open: Selectors = ()
    expand: Selectors = ()  # Rows that show more items on hover or click, tried in turn.
    item: Selectors = ()
    label: Selectors = ()  # The item's name, inside it. Default: its first line of text.
    family: str = ""  # A first word of the models' names, which the labels may leave out.
    id_attribute: str = ""  # Holds the site's id for an item, by which a caller may choose it.
    # These two match an item, or something inside it.
    selected: Selectors = ('[aria-checked="true"]', '[aria-pressed="true"]')
    locked: Selectors = ()


@frozen(kw_only=True)
class Switch(Menu):
    """One setting of a chat. It is made by its `query`, its `slider` or its `item`."""

    query: str = ""  # Added to the address of a new chat.
    names: tuple[str, ...] = ()  # Picks among several items by whole label, ignoring case.
    position: int | None = None  # Picks an item by place, from 0, or a slider's step.
    slider: Selectors = ()
    off: bool = False  # The setting holds when the item is not selected.
    # What the page shows while the setting holds, for a site that marks no item as selected.
    shows: Selectors = ()


@frozen(kw_only=True)
class UploadHooks:
    """How to attach a file, and how to tell that the site has taken it.

    A file counts as accepted once all the signs that are declared here agree.
    """

    input: Selectors
    open: Selectors = ()  # A control that makes the input appear.
    choose: Selectors = ()  # A second control to press, if `open` is not enough.
    chip: Selectors = ()  # The tile that stands for each file in the message box.
    # These three match a chip, or something inside it; `pending` may also lie around the chips.
    pending: Selectors = ()
    failed: Selectors = ()
    remove: Selectors = ()
    # These two are globs on "host/path".
    transfers: tuple[str, ...] = ()  # The requests that carry a file.
    reports: tuple[str, ...] = ()  # The responses that the decoder's `uploads_in` reads.
    pending_within_s: float = 0.5  # How late after its chip the `pending` mark may appear.


@frozen(kw_only=True)
class ResearchHooks:
    """How to follow the mode `research`, on a site whose turn ends before the report is written."""

    history: tuple[str, ...]  # Globs on the path of the request by which a page loads its chat.
    confirm: Selectors = ()  # The control that starts the plan, if that does not start by itself.
    look_every_s: float = 60


@frozen(kw_only=True)
class Addresses:
    """The paths of a site's pages, as globs in which a star stands for no slash."""

    conversation: tuple[str, ...] = ()
    project: tuple[str, ...] = ()  # At which a new chat begins in one.


@frozen(kw_only=True)
class RecentHooks:
    """Where a page lists the account's chats."""

    item: Selectors  # One chat's row, or its link.
    title: Selectors = ()  # Inside it. Default: its first line of text.
    list: Selectors = ()  # Around the rows. Only this can show that there are none.
    open: Selectors = ()  # Controls that unfold the list, pressed in turn while it has no rows.
    # For a row with no link: the attribute that ends with the chat's id, and its path with `{id}`.
    id_attribute: str = ""
    path: str = ""


@frozen(kw_only=True)
class Walls:
    """How to tell that the site wants its user, beyond the signs that all sites share."""

    sign_in: Selectors = ()
    challenge: Selectors = ()
    limit: Selectors = ()
    titles: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    sign_in_at: tuple[str, ...] = ()  # Other hosts that it sends its user to, as addresses.
    # The page's own account request: the user is signed out if its JSON reply lacks the key.
    account_path: str = ""
    account_key: str = ""


@frozen(kw_only=True)
class Site:
    """All that cdpchat knows of one web chat: its address, its page and its requests."""

    name: str
    url: str
    page: PageHooks
    version: int = FORMAT_VERSION
    min_interval_s: float = 0
    settle_s: float = 0.5
    quiet_s: float = 0  # How long an answer must stand still if only the page can tell its end.
    provisional_paths: tuple[str, ...] = ()
    inline_chars: int = 100_000  # For a longer prompt, context files are attached as one file.
    capture: Literal["wire", "page"] = "wire"
    wire: WireHooks | None = None
    walls: Walls = Walls()
    addresses: Addresses = Addresses()
    models: Menu | None = None
    modes: dict[str, Switch] = Factory(dict)
    temporary: Switch | None = None
    upload: UploadHooks | None = None
    research: ResearchHooks | None = None
    recent: RecentHooks | None = None

    @property
    def tapped(self) -> WireHooks | None:
        """The wire hooks, unless the answer is to be read from the page."""
        return self.wire if self.capture == "wire" else None
