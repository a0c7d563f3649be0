"""The result of a turn."""

from typing import Any

from attrs import Factory, asdict, field, frozen

from cdpchat_drivers.events import Notice, Source


@frozen
class Image:
    """A generated image. `url` is where the page loaded it from, which may need the account."""

    media_type: str
    data: bytes = field(repr=False)
    url: str | None = None


@frozen
class File:
    """A file that the chat made. Its `name` is the site's choice, and may be no safe path."""

    name: str
    media_type: str
    data: bytes = field(repr=False)


@frozen
class Model:
    """An entry of a site's model picker. One outside the account's plan is not `available`."""

    name: str
    selected: bool
    available: bool


@frozen(kw_only=True)
class Answer:
    """What a site said.

    `state` is `complete`, `stopped`, `truncated` or `running`. `text` and `reasoning` are
    Markdown, in which `[n]` cites the source whose `index` is n. `capture` says whether the text
    was read from the `wire` or the `page`. `data` is the JSON value that a `schema` asked for. New
    states and warning codes may be added.
    """

    state: str
    text: str
    reasoning: str = ""
    data: Any = None
    sources: list[Source] = Factory(list)
    images: list[Image] = Factory(list)
    files: list[File] = Factory(list)
    provider: str
    session: str | None = None
    turn_id: str | None = None
    conversation_url: str | None = None
    duration_ms: int = 0
    model: str | None = None
    model_requested: str | None = None
    capture: str
    warnings: list[Notice] = Factory(list)

    def to_json(self) -> dict[str, Any]:
        """The form that `--json` and the MCP tools give. Images and files have sizes, not bytes."""
        images = [
            {"media_type": image.media_type, "bytes": len(image.data), "url": image.url}
            for image in self.images
        ]
        files = [
            {"name": file.name, "media_type": file.media_type, "bytes": len(file.data)}
            for file in self.files
        ]
        told = asdict(self, filter=lambda field, value: field.name != "data" or value is not None)
        return told | {"images": images, "files": files}


def list_sources(sources: list[Source]) -> str:
    """One line for each source, to follow the text."""
    return "\n".join(f"[{s.index}] {' '.join(s.title.split())} <{s.url}>" for s in sources)
