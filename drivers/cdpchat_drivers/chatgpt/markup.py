"""From the model's text to Markdown: markers, directives, tags and maths, except in code."""

import html
import re
from collections.abc import Collection

from attrs import evolve

from cdpchat_drivers.chatgpt.components import FURNITURE, INLINE, KNOWN, REF, Place, is_component
from cdpchat_drivers.chatgpt.directives import closing_at, directive_at, heading, holds_more
from cdpchat_drivers.chatgpt.layout import COMPUTED, Layout, Marker, Piece
from cdpchat_drivers.chatgpt.tags import Tag, Unfinished, element_at, end_of_braces, name_at, tag_at
from cdpchat_drivers.conventions import fence_after

_SPECIAL = re.compile(r"[\ue200-\ue206【`~\\<{\n:[]|!(?=\[)|\bsandbox(?=:|\Z)")
_MARKER = re.compile("\ue200((?:(?!\n\n)[^\ue200\ue201])*+)(\ue201)?")
_PAYLOAD = re.compile("\ue200(\\w+)\ue202{")
_OLD_MARKER = re.compile(r"【(?:\{\"?(\w*)[^】\n]{0,300}(】)?|[\w:]{0,20}(?:†[^】\n]{0,80}(】)?)?)")
_LABEL = re.compile(r"!?\[((?:[^][\n\ue200]|\[[^][\n]{0,80}\]){0,200}+)(\]\(?<?)?")
_SANDBOX = "sandbox:/"
_TARGET = re.compile(r"((?:[^()<>\n\"]|\([^()\n]*\))++)>?(?: ?\"[^\"\n]*\")?\)")
_BARE_TARGET = re.compile(r"[^\s<>`\"()*\ue200]*")
_PRIVATE = re.compile("[\ue200-\ue206]")
_RUN = re.compile(r"`+|~+")
_LINE_OPENING = re.compile(r"[\s>*+\-\d.)]*")
_CODE_END = "</CodeBlock>"
_MATHS = {"(": (r"\)", "$"), "[": (r"\]", "$$")}
# With nothing inside them, these show nothing that could be missed.
_DECORATION = re.compile(
    r"box|row|col|grid|card|text|title|caption|badge|icon|favicon|divider|spacer|hr|button"
    r"|list-item|table-(row|cell)"
)
_DATA = ("content", "data", "options", "items", "rows")
_OPAQUE = re.compile(r"AppBlock|\w*Widget\w*")  # Their content is a program or its data.
_WORD = re.compile(r"[A-Za-z_]\w*")
_STRING = re.compile(r'"(?:\\.|[^"\\])*"|`[^`]*`')
_DECLARATION = re.compile(r"\b(?:const|let|var|function)\s*([^=(]{1,200})")
_LONGEST_CONSTRUCT = 16_384
# Prose has many such openings that never close, so we look only a little way past each.
_SHORT = 300
_SHORT_BRACES = re.compile(rf"\{{[^{{}}]{{0,{_SHORT}}}+(?:\{{\w*+(?::|\Z)|\}}|\Z)")


def _short_tag(text: str) -> Tag | None:
    try:
        return tag_at(text[:_SHORT], 0)
    except Unfinished:
        if len(text) < _SHORT:
            raise
        return None


class Rewriter:
    """Rewrites ChatGPT's own markup as Markdown and `Marker`s.

    It takes text in pieces, and holds back whatever may be the start of some markup.
    `components` names the tags that are known to be the site's, beyond the usual ones. With None,
    a capitalised tag that has values and stands as a block is taken for one.
    """

    def __init__(self, *, escaped: bool = False, components: Collection[str] | None = None) -> None:
        self.lossy = False
        """Something was left out that only the page can work out, such as a loop."""
        self.strangers: set[str] = set()
        """The names of the tags that were left as prose. Some may be components new to us."""
        self._escaped = escaped  # All punctuation has a backslash, so `\(` opens no formula.
        self._layout = Layout()
        self._held = ""
        self._final = False
        self._line_start = True
        self._fence = ""
        self._span = ""
        self._in_code_block = False
        self._templates = 0
        self._components = components
        self._directives = 0
        self._empty_directive = ""  # The name of one that has shown nothing so far.
        self._skip_to = ""  # What closes something that has no text form.
        self._variables: set[str] = set()
        self._indent = 0
        self._after_word = False

    def feed(self, more: str, *, final: bool = False) -> list[Piece]:
        text, at = self._held + more, 0
        while True:
            if self._skip_to:
                if (end := text.find(self._skip_to, at)) < 0:
                    self._held = text[max(at, len(text) - len(self._skip_to)) :]
                    return self._layout.take()
                at, self._skip_to = end + len(self._skip_to), ""
            if not (special := _SPECIAL.search(text, at)):
                break
            self._write(text[at : special.start()])
            at = special.start()
            # A newline is common, and needs to see no further than the end of a code block.
            window = text[at : at + (256 if special[0] == "\n" else _LONGEST_CONSTRUCT)]
            self._final = final or at + len(window) < len(text)
            try:
                at += self._read(window)
            except Unfinished:
                if not self._final:
                    self._held = text[at:]
                    return self._layout.take()
                at += self._give_up(window)
        self._write(text[at:])
        self._held = ""
        if final and self._in_code_block:
            self._end_code_block()
        return self._layout.take()

    def _read(self, text: str) -> int:
        """Deal with what `text` starts with, and say how long that is."""
        first = text[0]
        if first == "\ue200":
            return self._marker(text)
        if _PRIVATE.match(first):
            return 1
        if first in "`~":
            return self._code_mark(text)
        if self._in_code_block and first in "\n<":
            rest = text.lstrip()
            if rest.startswith(_CODE_END):
                self._end_code_block()
                return len(text) - len(rest) + len(_CODE_END)
            if _CODE_END.startswith(rest):
                raise Unfinished
        in_directive = first == "\n" and self._directives and not self._fence
        if in_directive and (end := closing_at(text, final=self._final)):
            return self._close_directive(end)
        if first == "\n" or self._fence or self._span:
            return self._literal(first)
        readers = {
            "\\": self._escape,
            "<": self._tag,
            "{": self._braces,
            "【": self._old_marker,
            ":": self._directive,
            "[": self._file_link,
            "!": self._file_link,
            "s": self._file_address,
        }
        return readers[first](text) or self._literal(first)

    def _give_up(self, text: str) -> int:
        """What was opened is never closed. It is prose, unless it is a tag that was cut off."""
        opening = re.match(r"</?(\w+)\s+\w+=", text)
        if opening and KNOWN.fullmatch(opening[1]) and "\n\n" not in text:
            return len(text)
        return self._literal(text[0])

    def _literal(self, text: str) -> int:
        self._write(text)
        return len(text)

    def _write(self, piece: Piece) -> None:
        if piece == "\n":
            self._line_start, self._span, self._indent = True, "", 0
        elif self._line_start:
            self._indent += len(piece) if isinstance(piece, str) and piece.isspace() else 0
            self._line_start = isinstance(piece, str) and bool(_LINE_OPENING.fullmatch(piece))
        if piece:
            self._after_word = isinstance(piece, str) and (piece[-1].isalnum() or piece[-1] == ":")
        if not isinstance(piece, str) or piece.strip():
            self._empty_directive = ""
        if piece and not self._templates:
            self._layout.write(piece)

    def _marker(self, text: str) -> int:
        match = _MARKER.match(text)
        assert match
        if match[2]:
            name, *arguments = match[1].split("\ue202")
            self._write(Marker(name, tuple(arguments), match[0], self._line_start))
        elif match.end() == len(text) and not self._final:
            raise Unfinished
        elif payload := _PAYLOAD.match(text):  # It is too long to hold, or has a blank line.
            self._write(Marker(payload[1], ()))
            self._skip_to = "\ue201"
        return match.end()

    def _old_marker(self, text: str) -> int:
        match = _OLD_MARKER.match(text)
        assert match
        if match[3] or (match[1] and match[2]):
            self._write(Marker(match[1] or "cite", (), match[0]))
            return match.end()
        if match.end() == len(text):
            raise Unfinished
        return 0

    def _directive(self, text: str) -> int:
        directive = directive_at(text, line_start=self._line_start, final=self._final)
        if directive is None:
            return 0
        if re.search("reference|citation", directive.name.lower()) and text[1] != ":":
            return directive.end  # What is left of a citation, with no page to it.
        if self._after_word:
            return 0
        if directive.surrounds:
            self._directives += 1
            self._write_heading(heading(directive.attributes, directive.label))
            if holds_more(directive.name, directive.attributes):
                self._write(Marker(directive.name, ()))
            else:
                self._empty_directive = directive.name
        elif directive.label and not self._line_start:
            self._write(directive.label)
        else:
            self._write(Marker(directive.name, ()))
        return directive.end

    def _close_directive(self, end: int) -> int:
        self._directives -= 1
        if self._empty_directive:
            self._write(Marker(self._empty_directive, ()))
        self._layout.end_paragraph()
        return end

    def _write_heading(self, paragraphs: list[str]) -> None:
        self._layout.end_paragraph()
        for paragraph in paragraphs:
            self._write(_PRIVATE.sub("", paragraph))
            self._layout.end_paragraph()

    def _file_link(self, text: str) -> int:
        label = _LABEL.match(text)
        assert label
        rest = text[label.end() :]
        opened = "(" in (label[2] or "")
        if not rest or (opened and _SANDBOX.startswith(rest)):
            raise Unfinished
        if not (opened and rest.startswith(_SANDBOX)):
            return 0
        if target := _TARGET.match(rest):
            self._write(Marker("url", (_PRIVATE.sub("", label[1]), target[1].strip())))
            return label.end() + target.end()
        if "\n" not in rest:
            raise Unfinished
        return 0

    def _file_address(self, text: str) -> int:
        match = _BARE_TARGET.match(text)
        assert match
        address = match[0].rstrip(".,;:!?")
        is_address = address.startswith(_SANDBOX) and address != _SANDBOX
        if match[0] == text and not self._final and (is_address or _SANDBOX.startswith(text)):
            raise Unfinished
        if is_address:
            self._write(Marker("url", ("", address)))
        return len(address) if is_address else 0

    def _code_mark(self, text: str) -> int:
        match = _RUN.match(text)
        assert match
        run = match[0]
        rest, newline, _ = text[len(run) :].partition("\n")
        may_fence = self._line_start and len(run) >= 3
        if not (newline or self._final) and (may_fence or not rest):
            raise Unfinished
        if may_fence and (fence := fence_after(run + rest, self._fence)) != self._fence:
            self._fence, self._in_code_block = fence, False
        elif not self._fence and run[0] == "`" and self._span in ("", run):
            self._span = "" if self._span else run
        return self._literal(run)

    def _escape(self, text: str) -> int:
        if len(text) == 1:
            raise Unfinished
        if self._escaped and text[1] in "!,.:;?'\"/()-+=%":
            # At the start of a line, "1\." and "\-" are what keeps it from being a list.
            self._write(text[:2] if self._line_start else text[1])
            return 2
        if self._escaped or text[1] not in _MATHS:
            return self._literal(text[:2]) if text[1] in "\\`<{[:" else 0
        closing, fence = _MATHS[text[1]]
        end = re.search(r"(?<!\\)(?:\\\\)*+" + re.escape(closing), text)
        tex = text[2 : end.end() - 2] if end else text
        if "\ue200" in tex or "```" in tex or (fence == "$" and "\n\n" in tex):
            return 0
        if end is None:
            raise Unfinished
        tex = _PRIVATE.sub("", tex if "\n" in tex and fence == "$$" else tex.strip())
        self._write(f"{fence}{tex}{fence}")
        return end.end()

    def _braces(self, text: str) -> int:
        if len(text) == 1:
            raise Unfinished
        directive = text[1] in "#/:@" and (self._line_start or self._layout.inside)
        if not directive:
            return self._expression(text)
        end = end_of_braces(text, 0)
        if re.match(r"\{#(each|if)\b", text):
            self._write(Marker("interactive", ()))
            self._templates += 1
            self.lossy = True
        elif self._templates and re.match(r"\{/(each|if)\}", text):
            self._templates -= 1
        elif text.startswith("{@body"):
            for declared in _DECLARATION.findall(text, 0, end):
                self._variables.update(_WORD.findall(declared))
            self._layout.end_paragraph()
        elif not (text[1] in "/:" and (self._templates or text.startswith("{/*"))):
            return 0
        return end

    def _expression(self, text: str) -> int:
        """A string is its own text. Anything with a variable only the page can work out."""
        if not (self._variables or self._layout.inside) or "\n\n" in text.partition("}")[0]:
            return 0
        if text[1] not in '`"' and not _SHORT_BRACES.match(text):
            return 0
        end = end_of_braces(text, 0)
        inner = text[1 : end - 1]
        names = _WORD.findall(inner)
        is_string = _STRING.fullmatch(inner) and "${" not in inner
        if is_string and self._layout.inside:
            self._write(_PRIVATE.sub("", inner[1:-1]))
        elif not is_string and any(n in self._variables or REF.match(n) for n in names):
            self._write_computed()
        else:
            return 0
        return end

    def _write_computed(self) -> None:
        self.lossy = True
        self._write(COMPUTED)

    def _tag(self, text: str) -> int:
        name = name_at(text, 0)
        if not name or name == "br":
            return 0
        is_likely = self._line_start or self._layout.inside or KNOWN.fullmatch(name)
        tag = tag_at(text, 0) if is_likely or name in (self._components or ()) else _short_tag(text)
        if tag is None or not (
            name in (self._components or ()) or is_component(tag, text, self._place())
        ):
            self.strangers.add(name)
            return 0
        if self._templates:
            pass
        elif name in INLINE or FURNITURE.fullmatch(name):
            return self._inline(tag, text)
        elif name == "CodeBlock":
            self._start_code_block(tag, text[tag.end :])
        else:
            self._component(tag)
        return tag.end

    def _place(self) -> Place:
        is_quoted = self._indent >= 4 or self._directives or self._layout.within("WritingBlock")
        return Place(
            self._layout,
            self._line_start,
            may_guess=self._components is None and not is_quoted,
            in_program=bool(self._variables) and not is_quoted,
            final=self._final,
        )

    def _component(self, tag: Tag) -> None:
        """Its children are read in their turn. This accounts for what is in the tag itself."""
        given, in_drawing = tag.attributes, self._layout.within("svg")
        data = [given[key] for key in _DATA if key in given]
        childless = tag.opens and tag.closes
        is_parent = tag.name[0].isupper() and tag.opens and not childless
        if is_parent and _OPAQUE.fullmatch(tag.name):
            self._skip_to, childless = f"</{tag.name}>", True
        elif is_parent and not data:
            self._write_heading(heading({key: html.unescape(v) for key, v in given.items()}))
        self._layout.tag(evolve(tag, closes=False) if childless else tag)
        if in_drawing or not tag.opens:
            pass
        elif (
            data
            or tag.name == "svg"
            or (is_parent and holds_more(tag.name, given))
            or (childless and not _DECORATION.fullmatch(tag.name))
        ):
            self.lossy = True
            self._write(Marker(tag.name, tuple(data[:1])))
        elif childless and tag.name in ("text", "title", "caption", "badge"):
            self._write(_PRIVATE.sub("", given.get("value") or given.get("label", "")))
        if childless:
            self._layout.tag(evolve(tag, opens=False, closes=True))

    def _inline(self, tag: Tag, text: str) -> int:
        content, end = element_at(text, tag, final=self._final)
        given = {key: _PRIVATE.sub("", html.unescape(v)) for key, v in tag.attributes.items()}
        label = _PRIVATE.sub("", content).strip()
        if not tag.opens:
            pass
        elif tag.name == "Entity":
            name = label or given.get("value") or given.get("ref", "")
            if REF.match(name):
                self._write_computed()
            else:
                self._write(name)
        elif tag.name == "Link":
            target = given.get("url") or given.get("ref", "")
            self._write(Marker("url", (label or given.get("title", ""), target)))
        elif tag.name in ("Cite", "Citation"):
            self._write(label)
            self._write(Marker("cite", tuple(REF.findall(" ".join(given.values())))))
        elif tag.name.endswith("Cite"):
            return tag.end
        elif self._line_start:
            self._layout.end_paragraph()
        return end

    def _start_code_block(self, tag: Tag, rest: str) -> None:
        if tag.closes:
            return
        code, closed, _ = rest.partition(_CODE_END)
        longest = max(map(len, re.findall("`+", code)), default=0) if closed else 0
        if not rest and not self._final:
            raise Unfinished
        self._fence, self._in_code_block = "`" * max(3, longest + 1), True
        self._layout.open_fence(self._fence + tag.attributes.get("language", ""))
        if not rest.startswith("\n"):
            self._write("\n")

    def _end_code_block(self) -> None:
        self._write("\n")
        self._write(self._fence)
        self._layout.end_paragraph()
        self._fence, self._in_code_block = "", False
