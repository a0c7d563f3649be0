"""What stands in an answer's text for a card, a widget or any other part that is not prose."""

import re
from collections.abc import Iterable

from attrs import evolve, frozen

from cdpchat_drivers import omissions
from cdpchat_drivers.data_markdown import Layout, words_of
from cdpchat_drivers.events import FileMade, Notice
from cdpchat_drivers.loose_json import well_formed

# These are matched against the words of a site's name for a card or a tool.
_PICTURE = re.compile(r"\b(image|picture|photo|illustration)s?\b")
_MEDIUM = re.compile(rf"{_PICTURE.pattern}|\b(video|audio|file|map)s?\b")
_NOUN = re.compile(r"\b(widget|chart|artifact|map|video|file|table|diagram)s?\b")
_FILLER = re.compile(r"\b(show|display|card|answer|block|v\d+)\b")
_SHOWS = re.compile(
    r"\b(display|show|render|draw|present|compose|widget|card|chart|artifact|weather|sport|image)s?\b"
)
_LOOKS = re.compile(r"(read (widget|image)|view image)\b")  # It is the model that looks.
_WORKS = re.compile(
    r"\b(search\w*|fetch\w*|lookup|retriev\w+|user (time|location)|(create|write|edit) file)\b"
    # Cards are named with a version, and may have any of the words below.
    r"|^(?!.* v\d+$)((list|view|run|ran|open|load|edit|computer|recommend claude)\b"
    r"|(write|code|agent|text editor|suggest research|task( (create|update|list|stop|output))?)$"
    r"|.*\b(get|read|find|query|brows\w+|navigate|grep|glob|bash|shell|repl|python"
    r"|interpreter|exec\w*|calculator|memory|memories|todo\w*|skills?|think\w*|connectors?"
    r"|plugins?|conversations?|chats|str replace)\b)"
)


@frozen
class Card:
    """The Markdown for one such part, and what the caller is to be told beside it.

    It is a paragraph of its own, unless `inline`.
    """

    markdown: str = ""
    events: tuple[Notice | FileMade, ...] = ()
    inline: bool = False

    def after(self, markdown: str) -> "Card":
        return evolve(self, markdown=f"{markdown}\n\n{self.markdown}".lstrip("\n"))


def missing(what: str) -> Card:
    """For content with no text form. `what` names it, as "a chart" does."""
    what = well_formed(what)
    is_picture = _PICTURE.search(re.split('[("]', what)[0])
    warning = omissions.warning_of(
        what, "IMAGE_NOT_CAPTURED" if is_picture else "REPORT_NOT_CAPTURED"
    )
    return Card(omissions.left_out(what), (warning,))


def files(paths: Iterable[str]) -> Card:
    names = dict.fromkeys(map(file_name, paths))
    return Card("\n\n".join(map(omissions.file_note, names)), tuple(map(FileMade, names)))


def file_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def card_of(kind: str, data: object) -> Card:
    """The data of a card as Markdown, with a note if the data is not all that the card shows.

    `kind` is the site's name for the card, or for the tool that draws it.
    """
    layout = Layout(data)
    if layout.markdown and not (layout.partial or _MEDIUM.search(_own_words(kind))):
        return Card(layout.markdown)
    return missing(describe(kind)).after(layout.markdown)


def describe(kind: str) -> str:
    """A site's name for a part, in words for a note."""
    words = _own_words(kind)
    if _PICTURE.search(words):
        return "an image"
    noun = found[1] if (found := _NOUN.search(words)) else "card"
    rest = " ".join(_FILLER.sub("", _NOUN.sub("", words, count=1)).split())
    return f"{'an' if noun[0] == 'a' else 'a'} {noun}" + (f" ({rest})" if rest else "")


def names_content(kind: str) -> bool:
    """Whether a name is that of something to look at, such as a chart or a picture."""
    return any(nouns.search(_own_words(kind)) for nouns in (_MEDIUM, _NOUN))


def shows(tool: str) -> bool:
    """Whether a tool's name says that it puts something before the user."""
    return bool(_SHOWS.search(_own_words(tool)))


def is_work(tool: str) -> bool:
    """Whether a tool's name says that only the model sees its outcome, as with a search."""
    words = _own_words(tool)
    return bool(_LOOKS.match(words) or (_WORKS.search(words) and not shows(tool)))


def _own_words(tool: str) -> str:
    """Less the name of the server that offers the tool."""
    return words_of(re.split(r":|__", tool)[-1])
