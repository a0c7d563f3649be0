"""What a reading of the page found beside the text."""

from collections.abc import Iterable

from attrs import frozen

PICTURE = "a picture"
DRAWING = "a drawing"
CODE_LINES = "some lines of code"  # Which an editor has not drawn.


@frozen
class Findings:
    """What the notes in a text stand for, and what else it lacks."""

    left_out: tuple[str, ...] = ()  # Each is named as in "a video".
    files: tuple[str, ...] = ()
    folds_sources: bool = False  # A chip stands for more sources than it links to.
    wire_text: str = ""  # With these notes put in, if they are of what the wire's answer lacks.

    @property
    def code_has_gap(self) -> bool:
        return CODE_LINES in self.left_out


def together(all_findings: Iterable[Findings]) -> Findings:
    found = list(all_findings)
    return Findings(
        tuple(what for each in found for what in each.left_out),
        tuple(name for each in found for name in each.files),
        any(each.folds_sources for each in found),
    )
