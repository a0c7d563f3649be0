"""Formulas. A renderer leaves each in two or three forms, of which we want the TeX, once."""

import re
from itertools import islice

from attrs import frozen
from bs4 import Tag

from cdpchat_drivers.markdown import dom

_TEX_ATTRIBUTES = ("data-math", "data-latex", "data-tex", "data-math-source", "alttext")
_DISPLAY_CLASSES = dom.names("katex-display math-display math-block MathJax_Display")
_CLASSES = dom.names("katex katex-display")
_COMMENT = re.compile(r"(?<!\\)%[^\n]*(?:\n|\Z)")
_DEEPEST = 40
_MATHML = {
    ("mfrac", 2): r"\frac{{{}}}{{{}}}",
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}",
    ("msub", 2): "{}_{{{}}}",
    ("msup", 2): "{}^{{{}}}",
    ("munder", 2): "{}_{{{}}}",
    ("mover", 2): r"\overset{{{1}}}{{{0}}}",
    ("msubsup", 3): "{}_{{{}}}^{{{}}}",
    ("munderover", 3): "{}_{{{}}}^{{{}}}",
}


@frozen
class Formula:
    tex: str
    display: bool

    @property
    def markdown(self) -> str:
        fence = "$$" if self.display else "$"
        return f"{fence}{self.tex}{fence}" if self.tex else ""


def formula_in(element: Tag) -> Formula | None:
    """The formula, if `element` is one. It is empty if another element gives the same."""
    if element.name == "script":
        kind = dom.attribute(element, "type")
        if not kind.startswith("math/tex"):
            return None
        return Formula(_tidy(dom.text(element)), "mode=display" in kind)
    classes = dom.classes(element)
    by_mathjax = any(name.startswith("MathJax") for name in classes)
    if by_mathjax and element.name != "mjx-container" and _script_follows(element):
        return Formula("", display=False)
    if not (
        by_mathjax
        or element.name in ("math", "mjx-container")
        or not _CLASSES.isdisjoint(classes)
        or _stated_tex(element)
        or dom.role(element) == "display-math"
    ):
        return None
    inside = list(dom.elements(element))
    return Formula(_tidy(_tex(inside)), any(map(_is_display, inside)))


def _script_follows(element: Tag) -> bool:
    """MathJax 2 puts a preview and the drawn formula before a script that holds the TeX."""
    following = (node for node in element.next_siblings if isinstance(node, Tag))
    return any(
        node.name == "script" and dom.attribute(node, "type").startswith("math/tex")
        for node in islice(following, 2)
    )


def _stated_tex(element: Tag) -> str:
    stated = (dom.attribute(element, name) for name in _TEX_ATTRIBUTES if name in element.attrs)
    return next((tex for tex in stated if tex not in ("", "true", "inline", "block")), "")


def _is_display(element: Tag) -> bool:
    return (
        dom.role(element) == "display-math"
        or dom.attribute(element, "display") in ("block", "true")
        or not _DISPLAY_CLASSES.isdisjoint(dom.classes(element))
        or (
            element.name == "div"
            and "math-inline" not in dom.classes(element)
            and bool(_stated_tex(element))
        )
    )


def _tex(inside: list[Tag]) -> str:
    for element in inside:
        if tex := _stated_tex(element):
            return tex
        if element.name == "annotation" and "tex" in dom.attribute(element, "encoding").lower():
            return dom.text(element)
    for element in inside:
        if element.name == "math":
            return _from_mathml(element, 0)
    return dom.attribute(inside[0], "aria-label") or dom.text(inside[0])


def _from_mathml(element: Tag, depth: int) -> str:
    """MathJax 3 keeps no TeX, only MathML for screen readers."""
    if element.name in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = dom.children(element)
    if not children or depth > _DEEPEST:
        text = re.sub("[\u2061-\u2064]", "", dom.text(element).strip())
        text = re.sub("[{}%#&$]", r"\\\g<0>", text)
        if element.name == "mtext":
            return rf"\text{{{text}}}"
        return rf"\mathrm{{{text}}}" if element.name == "mi" and len(text) > 1 else text
    parts = [_from_mathml(child, depth + 1) for child in children]
    if template := _MATHML.get((element.name, len(parts))):
        return template.format(*parts)
    match element.name:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
    return "".join(parts)


def _tidy(tex: str) -> str:
    # On one line, a comment would swallow the rest of the formula.
    if "\n" in tex.strip():
        tex = _COMMENT.sub(" ", tex)
    return " ".join(tex.replace("\u200b", "").split())
