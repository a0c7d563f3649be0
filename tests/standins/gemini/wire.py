"""Gemini's stream: whole snapshots in positional arrays, each line after its length."""

import base64
import json
import re

from ..script import Flicker, Garble, Handoff, Painted, Sources

IMAGE_HOST = "lh3.googleusercontent.com"
FILE_HOST = "contribution.usercontent.google.com"
TOWN = "Smallville"
GENERATING, COMPLETE = 1, 2

_GUARD = b")]}'\n\n"
_ERROR_INFO = "type.googleapis.com/assistant.boq.bard.application.BardErrorInfo"
_CODES = {"rate_limit": 1037, "error": 1013}
_CODE_OR_MARKERS = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|((?:\[\d+\])+)", re.DOTALL)
# Slots that only this stand-in's page knows.
_UNLISTED, _SETTLED = 70, 71


class Encoder:
    def __init__(self, generation, content, stopped_phase=GENERATING, files=(), research=None):
        self._files = dict(files)
        self._research = research
        self._generation = generation
        self._content = content
        self._stopped_phase = stopped_phase
        self._ids = [f"c_{generation.conversation}", f"r_{generation.id}"]
        self._cites = any(isinstance(step, Sources) for step in generation.reply.steps)
        self._garbled = False

    def opening(self):
        first = self._data({1: [None, self._ids[1]], 43: True}, spill=2)
        return _GUARD + first + self._snapshot(GENERATING)

    def step(self, step):
        self._content.apply(step)
        match step:
            case Flicker(footer_s):
                return _frame(["cue", "flicker", footer_s])
            case Painted():
                return _frame(["cue", "painted"])
            case Handoff():
                return _TRAILER
            case Garble():
                self._garbled = True
        return self._snapshot(GENERATING)

    def closing(self):
        if self._content.failure == "sign_in":
            return _frame(["er", *[None] * 4, 401]) + _TRAILER
        if self._content.failure:
            return error(_CODES[self._content.failure]) + _TRAILER
        phase = self._stopped_phase if self._generation.stopped else COMPLETE
        last = self._snapshot(phase if self._generation.reply.end_signal else GENERATING, True)
        return last + self._data({1: self._ids, 25: "saved"}, spill=2) + _TRAILER

    def saved_turn(self):
        settled = not self._generation.running
        candidate = self._candidate(COMPLETE if settled else GENERATING, settled)
        return [self._ids, None, [[self._generation.prompt]], [[candidate]]]

    def _snapshot(self, phase, settled=False):
        slots = {1: self._ids, 4: [self._candidate(phase, settled)], 5: [TOWN], 8: "US"}
        if settled:
            slots |= {39: self._generation.served.id, 42: self._generation.served.name}
        return self._data(slots, spill=30)

    def _candidate(self, phase, settled):
        content = self._content
        text, groups = self._spans(content.text if settled else self._unfinished(content.text))
        if not settled:
            text = _patched(text)
        images = []
        for number, image in enumerate(content.images):
            placeholder = f"http://googleusercontent.com/image_generation_content/{number}"
            text += f"\n{placeholder}"
            file = [None, 1, "image.png", f"https://{IMAGE_HOST}{image.path}"]
            images.append([[None, None, None, file], [placeholder]])
        slots = {0: f"rc_{self._generation.id}", 1: [text], 2: [None, groups], 8: [phase]}
        rich = {7: [images]}
        if files := [_file(id_, file) for id_, file in self._files.items() if id_ in text]:
            rich[59] = [files]
        if self._research:
            more, slots[30] = self._research.slots(self._generation.prompt)
            rich |= more
        slots |= {12: _array(rich, spill=1), 37: [[content.reasoning]]}
        return _array(slots | {_UNLISTED: content.unlisted, _SETTLED: settled}, spill=30)

    def _unfinished(self, text):
        return re.sub(r"\[\d*\Z", "", text) if self._cites else text

    def _spans(self, marked):
        """The text without its `[n]`, and a citation group for each run of them."""
        sources = dict(enumerate(self._content.sources, 1))
        uncited = dict(sources)
        text, groups, done = "", [], 0
        for found in _CODE_OR_MARKERS.finditer(marked) if self._cites else ():
            if not found[1]:
                continue
            claim = marked[done : found.start()].rpartition("\n")[2]
            text += marked[done : found.start()]
            done = found.end()
            numbers = [n for n in map(int, re.findall(r"\d+", found[1])) if n in sources]
            span = [_units(text) - _units(claim), _units(text)]
            groups.append([[claim, None, None, [span]], None, _entries(map(sources.get, numbers))])
            uncited = {n: source for n, source in uncited.items() if n not in numbers}
        if uncited:
            groups.append([None, None, _entries(uncited.values())])
        return text + marked[done:], groups

    def _data(self, slots, spill):
        record = ["wrb.fr", None, json.dumps(_array(slots, spill), ensure_ascii=False)]
        if self._garbled:
            return b"~" + base64.b64encode(json.dumps([record]).encode()) + b"\n"
        return _frame(record)


def error(code):
    return _frame(["wrb.fr", None, None, None, None, [13, None, [[_ERROR_INFO, [code]]]]])


def whole(record):
    return _GUARD + _frame(record) + _TRAILER


def _patched(text):
    """Unfinished Markdown, made fit to show."""
    if len(re.findall(r"^```", text, re.MULTILINE)) % 2:
        return text.removesuffix("\n") + "\n```"
    if text.rpartition("\n")[2].count("**") % 2:
        return r"\*\*".join(text.rsplit("**", 1))
    return text


def _file(id_, file):
    urls = [None, f"https://{FILE_HOST}/download?c={id_}"]
    return [f"[file-tag: {id_}]", None, [None, 10, file.name, *[None] * 4, urls]]


def _entries(sources):
    return [[each.url, each.title, None, "A snippet", None, None, "Publisher"] for each in sources]


def _array(slots, spill):
    """Slots from `spill` on go into an object at the end, keyed by index + 1."""
    high = {str(index + 1): value for index, value in slots.items() if index >= spill}
    low = [slots.get(index) for index in range(min(spill, max(slots) + 1))]
    return [*low, high] if high else low


def _units(text):
    return len(text.encode("utf-16-le")) // 2


def _frame(*records):
    line = json.dumps(records, ensure_ascii=False, separators=(",", ":"))
    return f"{_units(line) + 2}\n{line}\n".encode()


_TRAILER = _frame(["di", 900], ["af.httprm", 899, "1", 3]) + _frame(["e", 7, None, None, 483])
