"""Markdown for the terminal."""

from markdown_it import MarkdownIt
from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text

from cdpchat.cli.escapes import harmless

# Rich leaves out whatever parses as HTML, and would drop the `<T>` of `List<T>`.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


def render(text: str) -> Markdown:
    markdown = Markdown("", hyperlinks=False)
    markdown.parsed = _PARSER.parse(text)
    for block in markdown.parsed:
        for token in block.children or ():
            token.content = harmless(token.content)  # The parser decodes the %1b of an address.
            if token.type == "softbreak":  # Chats mean their line breaks.
                token.type = "hardbreak"
    return markdown


def print_markdown(text: str) -> None:
    Console().print(render(text))


def print_dim_markdown(text: str) -> None:
    Console(stderr=True).print(render(text), "", style="dim")


def print_dim(text: str) -> None:
    """An aside, on standard error. The terminal wraps it, so an address can be copied whole."""
    Console(stderr=True).print(Text(text, style="dim"), soft_wrap=True)
