"""From the model's text to Markdown: markers, component tags and maths, everywhere but in code."""

import html
import re

from cdpchat_drivers.chatgpt.layout import Layout, Marker, Piece
from cdpchat_drivers.chatgpt.tags import Tag, Unfinished, element_at, end_of_braces, name_at, tag_at
from cdpchat_drivers.conventions import fence_after

_SPECIAL = re.compile("[\ue200-\ue206【`~\\\\<{\n]")
_MARKER = re.compile("\ue200((?:(?!\n\n)[^\ue200\ue201])*+)(\ue201)?")
_OLD_MARKER = re.compile(r"【[\w:]{0,20}(?:†[^】\n]{0,80}(】)?)?")
_PRIVATE = re.compile("[\ue200-\ue206]")
_RUN = re.compile(r"`+|~+")
_LINE_OPENING = re.compile(r"[\s>*+\-\d.)]*")
_CODE_END = "</CodeBlock>"
_MATHS = {"(": (r"\)", "$"), "[": (r"\]", "$$")}
_REF = re.compile(r"turn\d+[a-z_]+\d+")
_INLINE = {"Cite": "ref", "Entity": "value", "Link": "url"}
_COMPONENTS = re.compile(
    r"box|row|col|grid|card|carousel|list|text|title|caption|badge|icon|divider|spacer|table"
    r"|CodeBlock|AsyncImage|\w*Cite|Entity|Link|Chart|WritingBlock"
)
# These are HTML's too, and prose about HTML can name them.
_AMBIGUOUS = ("title", "caption", "table", "col")
_LONGEST_CONSTRUCT = 16_384


class Rewriter:
    """Rewrites ChatGPT's own markup as Markdown and `Marker`s.

    It takes text in pieces, and holds back whatever may be the start of some markup.
    """

    def __init__(self, *, escaped: bool = False) -> None:
        self.lossy = False
        """Something was left out that only the page can work out, such as a loop."""
        self.strangers: set[str] = set()
        """How each tag that was left as prose begins. Some may be components new to us."""
        self._escaped = escaped  # All punctuation has a backslash, so `\(` opens no formula.
        self._layout = Layout()
        self._held = ""
        self._final = False
        self._line_start = True
        self._fence = ""
        self._span = ""
        self._in_code_block = False
        self._templates = 0

    def feed(self, more: str, *, final: bool = False) -> list[Piece]:
        text, at = self._held + more, 0
        while special := _SPECIAL.search(text, at):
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
        if first == "\n" or self._fence or self._span:
            return self._literal(first)
        readers = {"\\": self._escape, "<": self._tag, "{": self._braces, "【": self._old_marker}
        return readers[first](text) or self._literal(first)

    def _give_up(self, text: str) -> int:
        """What was opened is never closed. It is prose, unless it is a tag that was cut off."""
        opening = re.match(r"</?(\w+)\s+\w+=", text)
        if opening and _COMPONENTS.fullmatch(opening[1]) and "\n\n" not in text:
            return len(text)
        return self._literal(text[0])

    def _literal(self, text: str) -> int:
        self._write(text)
        return len(text)

    def _write(self, piece: Piece) -> None:
        if piece == "\n":
            self._line_start, self._span = True, ""
        elif self._line_start:
            self._line_start = isinstance(piece, str) and bool(_LINE_OPENING.fullmatch(piece))
        if piece and not self._templates:
            self._layout.write(piece)

    def _marker(self, text: str) -> int:
        match = _MARKER.match(text)
        assert match
        if match[2]:
            name, *arguments = match[1].split("\ue202")
            self._write(Marker(name, tuple(arguments), match[0]))
        elif match.end() == len(text) and not self._final:
            raise Unfinished
        return match.end()

    def _old_marker(self, text: str) -> int:
        match = _OLD_MARKER.match(text)
        assert match
        if match[1]:
            self._write(Marker("cite", (), match[0]))
            return match.end()
        if match.end() == len(text):
            raise Unfinished
        return 0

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
            return self._literal(text[:2]) if text[1] in "\\`<{" else 0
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
        if not (directive or (self._layout.inside and text[1] in '`"')):
            return 0
        end = end_of_braces(text, 0)
        if not directive:
            if text[end - 2] != text[1]:
                return 0
            self._write(_PRIVATE.sub("", text[2 : end - 2]))
        elif re.match(r"\{#(each|if)\b", text):
            self._templates += 1
            self.lossy = True
        elif self._templates and re.match(r"\{/(each|if)\}", text):
            self._templates -= 1
        elif not text.startswith("{@body"):
            return 0
        return end

    def _tag(self, text: str) -> int:
        name = name_at(text, 0)
        inside = self._layout.inside
        if not name or name == "br":
            return 0
        tag = tag_at(text, 0) if inside or _COMPONENTS.fullmatch(name) else None
        if tag is None or not (inside or self._is_component(tag, text)):
            self.strangers.add(text[: text.index(name) + len(name)])
            return 0
        if self._templates:
            pass
        elif name in _INLINE or name.endswith("Cite"):
            return self._inline(tag, text)
        elif name == "CodeBlock":
            self._start_code_block(tag, text[tag.end :])
        else:
            self.lossy |= any(key in tag.attributes for key in ("data", "options", "content"))
            self._layout.tag(tag)
        return tag.end

    def _is_component(self, tag: Tag, text: str) -> bool:
        if tag.name in _INLINE:
            return any(key.startswith(_INLINE[tag.name]) for key in tag.attributes)
        if not tag.opens or tag.closes or tag.attributes:
            return tag.opens
        if tag.name in _AMBIGUOUS:
            return False
        return self._line_start or element_at(text, tag, final=self._final)[1] > tag.end

    def _inline(self, tag: Tag, text: str) -> int:
        content, end = element_at(text, tag, final=self._final)
        given = {key: _PRIVATE.sub("", html.unescape(v)) for key, v in tag.attributes.items()}
        label = _PRIVATE.sub("", content).strip()
        if tag.name == "Entity":
            self._write(label or given.get("value", ""))
        elif tag.name == "Link" and tag.opens:
            self._write(Marker("url", (label or given.get("title", ""), given.get("url", ""))))
        elif tag.name == "Cite" and tag.opens:
            self._write(label)
            self._write(Marker("cite", tuple(_REF.findall(" ".join(given.values())))))
        else:
            return tag.end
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
