"""The blocks of one answer, kept up to date from snapshots and JSON patches."""

import re
from typing import Any

import jsonpatch
import jsonpointer

from cdpchat_drivers.loose_json import Object, array, at, raw_string
from cdpchat_drivers.wire import WireError

Key = tuple[str, str]
"""A block's `intended_usage` and the name of the field that holds it."""

WORKFLOW = ("workflow_root", "workflow_block")
ASK_TEXT = ("ask_text", "markdown_block")
ASSETS = ("unified_assets", "unified_assets_block")
WEB_RESULTS = ("web_results", "web_result_block")
SOURCES_TAB = ("sources_answer_mode", "sources_mode_block")
PLAN = ("plan", "plan_block")

TEXT_BLOCKS = frozenset({WORKFLOW, ASK_TEXT, ASSETS})
SOURCE_BLOCKS = frozenset({WEB_RESULTS, SOURCES_TAB})
_KEPT = TEXT_BLOCKS | SOURCE_BLOCKS | {PLAN}
MAX_OTHER_BLOCKS = 1000
# Controls, steps, suggestions, and copies of the sources or of the answer.
_PASSED_OVER = re.compile(
    r"answer_(tabs|modes)|canvas_mode|refinement_filters|navigation_results|inline_claims"
    r"|\w*(followups|suggestions|related_queries|_steps|_plan|upsell|onboarding)\w*"
    r"|ask_text_\d+_markdown|sources|citations?"
)
_CHUNK = re.compile(r"(.*/chunks)/(\d{1,9}|-)")
_BAD_PATCH = (
    jsonpatch.JsonPatchException,
    jsonpointer.JsonPointerException,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


class Blocks:
    """The blocks of one answer, kept up to date from snapshots and JSON patches.

    A list of chunks changes in place only by growing. Readers rely on that to skip work.
    """

    def __init__(self) -> None:
        self._states: dict[Key, object] = {}
        self.damaged: set[Key] = set()
        """The blocks that missed a patch since their last snapshot."""
        self.others: dict[Key, None] = {}
        """The blocks that are none of those named above, in the order of their coming."""
        self._growing: tuple[object, ...] = ()  # The list last appended to, after its key and path.

    def __getitem__(self, key: Key) -> object:
        return self._states.get(key)

    def apply(self, entries: list[object]) -> set[Key]:
        """Take a frame's `blocks`. Returns those that changed by more than new chunks."""
        reshaped: set[Key] = set()
        for entry in entries:
            if not isinstance(entry, dict):
                continue
            usage = raw_string(entry, "intended_usage")
            if _PASSED_OVER.fullmatch(usage):
                continue
            for field, value in entry.items():
                if field == "diff_block":
                    key = (usage, raw_string(value, "field"))
                    self._note(key)
                    for patch in array(value, "patches"):
                        if not self._append_chunk(key, patch):
                            self._patch(key, patch)
                            reshaped.add(key)
                elif not isinstance(value, dict | list):
                    continue
                elif not self._continue_chunks(key := (usage, field), value):
                    self._note(key)
                    self._replace(key, value)
                    reshaped.add(key)
        return reshaped

    def _note(self, key: Key) -> None:
        if key not in _KEPT:
            self.others[key] = None
        if len(self.others) > MAX_OTHER_BLOCKS:
            raise WireError(f"the answer has over {MAX_OTHER_BLOCKS} blocks")

    def _replace(self, key: Key, state: object) -> None:
        self._states[key], self._growing = state, ()
        self.damaged.discard(key)

    def _continue_chunks(self, key: Key, snapshot: Any) -> bool:
        """A snapshot with an offset holds only the chunks from there on."""
        offset = at(snapshot, "chunk_starting_offset")
        if not isinstance(offset, int) or offset <= 0:
            return False
        chunks = array(self[key], "chunks")
        if offset == len(chunks) and any(chunks) and not snapshot.get("answer"):
            chunks += array(snapshot, "chunks")
            return True
        snapshot["chunks"] = chunks[:offset] + array(snapshot, "chunks")
        return False

    def _append_chunk(self, key: Key, patch: object) -> bool:
        """Most patches do just this. The first text in a list is more: readers skip empty ones."""
        path = _CHUNK.fullmatch(raw_string(patch, "path"))
        if not path or at(patch, "op") != "add":
            return False
        if self._growing[:2] != (key, path[1]):
            self._growing = key, path[1], self._resolve(key, path[1])
        chunks = self._growing[2]
        if not (isinstance(chunks, list) and any(chunks) and path[2] in ("-", str(len(chunks)))):
            return False
        chunks.append(at(patch, "value"))
        return True

    def _patch(self, key: Key, patch: Object) -> None:
        self._growing = ()
        if at(patch, "path") == "" and patch.get("op") in ("add", "replace", "remove"):
            self._replace(key, patch.get("value"))
            return
        if self[key] is None:
            self._states[key] = {}
        for pointer in (raw_string(patch, "path"), raw_string(patch, "from")):
            if path := _CHUNK.fullmatch(pointer):
                self._detach_chunks(key, path[1])
        if self._try(key, patch):
            return
        # Joined late, we lack what the patch replaces, but its new value is still worth having.
        if not (at(patch, "op") == "replace" and self._try(key, patch | {"op": "add"})):
            self.damaged.add(key)

    def _detach_chunks(self, key: Key, pointer: str) -> None:
        """Swap in a copy before editing, so that readers see a different list."""
        owner = self._resolve(key, pointer.removesuffix("/chunks"))
        if isinstance(owner, dict):
            owner["chunks"] = array(owner, "chunks").copy()

    def _resolve(self, key: Key, pointer: str) -> object:
        try:
            return jsonpointer.resolve_pointer(self[key], pointer)
        except _BAD_PATCH:
            return None

    def _try(self, key: Key, patch: Object) -> bool:
        if self._could_run_away(key, patch):
            return False
        try:
            self._states[key] = jsonpatch.JsonPatch([patch]).apply(self[key], in_place=True)
        except _BAD_PATCH:
            return False
        return True

    def _could_run_away(self, key: Key, patch: Object) -> bool:
        """Copying a subtree can double the state, and moving the root ties it in a loop."""
        source = raw_string(patch, "from")
        if at(patch, "op") == "copy":
            return isinstance(self._resolve(key, source), dict | list)
        return at(patch, "op") == "move" and not source
