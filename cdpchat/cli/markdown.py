"""Markdown for the terminal."""

from markdown_it import MarkdownIt
from rich.console import Console
from rich.markdown import Markdown

# Rich leaves out whatever parses as HTML, and would drop the `<T>` of `List<T>`.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


def render(text: str) -> Markdown:
    markdown = Markdown("", hyperlinks=False)
    markdown.parsed = _PARSER.parse(text)
    for block in markdown.parsed:
        for token in block.children or ():
            if token.type == "softbreak":  # Chats mean their line breaks.
                token.type = "hardbreak"
    return markdown


def print_markdown(text: str) -> None:
    Console().print(render(text))
