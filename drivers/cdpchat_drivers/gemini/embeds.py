"""What a candidate holds beside its text, for the placeholders and markers that point to it."""

import re

from cdpchat_drivers.cards import Card
from cdpchat_drivers.events import FileMade, Source, warning
from cdpchat_drivers.gemini import markup, research, slots
from cdpchat_drivers.gemini.pieces import NOTHING, missing
from cdpchat_drivers.omissions import file_note

LATER = warning(
    "REPORT_NOT_CAPTURED",
    "Gemini is still working, and will add its answer to the conversation later.",
)
_ONLY_A_PLAN = warning(
    "REPORT_NOT_CAPTURED",
    "This is only the plan. Start the research in the conversation, and read it there.",
)
_FILE_TAG = re.compile(r"\[file-tag: ?([\w-]+)\]")


class Embeds:
    """The cards, documents, files and images of one answer, as its snapshots list them."""

    def __init__(self) -> None:
        self.lacks_plan = False  # The text points to a plan whose steps only the page has.
        self._cards: list[object] = []
        self._documents: list[object] = []
        self._bodies: list[markup.Cleaned] = []
        self._files: dict[str, str] = {}
        self._plan = ""
        self._listed_images = 0
        self._placed_images: set[str] = set()

    @property
    def images(self) -> int:
        return self._listed_images or len(self._placed_images)

    def read(self, candidate: object) -> None:
        """A snapshot may leave out what an earlier one had."""
        self._placed_images.clear()
        self._cards = slots.items(candidate, 22) or self._cards
        self._documents = slots.items(candidate, 30) or self._documents
        self._plan = research.plan_of(candidate) or self._plan
        images = sum(bool(slots.text(each, 0, 3, 3)) for each in slots.items(candidate, 12, 7, 0))
        self._listed_images = images or self._listed_images
        # Other projects have found the list in either slot.
        files = [*slots.items(candidate, 12, 58, 0), *slots.items(candidate, 12, 59, 0)]
        tags = ((_FILE_TAG.fullmatch(slots.text(each, 0)), each) for each in files)
        self._files = {tag[1]: slots.text(each, 2, 2) for tag, each in tags if tag} or self._files

    def add_sources(self, sources: list[Source]) -> list[Source]:
        """The documents' sources are numbered after those of the text."""
        known = {source.url: source for source in sources}
        self._bodies = [research.read_document(each, known) for each in self._documents]
        return list(known.values())

    def unplaced(self, raw: str) -> str:
        """Markup for the files and documents to which the text does not point."""
        tags = [f"[file-tag: {id_}]" for id_ in self._files if id_ not in raw]
        chips = [
            f"http://googleusercontent.com/{research.CHIP}/{number}"
            for number, body in enumerate(self._bodies)
            if body.text and number >= raw.count(research.CHIP)
        ]
        return "".join(f"\n\n{each}" for each in (*tags, *chips))

    def resolve(self, kind: str, id_: str) -> Card:
        number = int(id_) if id_.isdecimal() and len(id_) < 10 else 0
        match kind:
            case "file-tag":
                name = self._files.get(id_, "")
                return Card(file_note(name), events=(FileMade(name),))
            case "image_generation_content":  # It is returned apart from the text.
                self._placed_images.add(id_)
                return NOTHING
            case "card_content" if card := slots.text(self._cards, number).strip():
                return _as_block(markup.clean(card))
            case research.CHIP:
                if number < len(self._bodies) and self._bodies[number].text:
                    return _as_block(self._bodies[number])
                return missing("document", slots.text(self._documents, number, 2))
            case research.PLAN:
                self.lacks_plan = not self._plan
                text = self._plan or missing("research plan").markdown
                return Card(text, events=(_ONLY_A_PLAN,))
            case "agentic_processing_chip":
                return Card(missing("later answer").markdown, events=(LATER,))
        return markup.unresolved(kind, id_)


def _as_block(content: markup.Cleaned) -> Card:
    return Card(content.text.strip("\n"), events=content.events)
