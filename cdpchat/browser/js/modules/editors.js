// Code editors draw only the lines near the viewport. Their documents are in the page's own world,
// where `../editor_reader.js` answers for them once it has been put there.

const EDITOR = ".cm-content, .CodeMirror, .monaco-editor";
// What CodeMirror 6 draws for lines out of view, for folded ones, and for part of a very long one.
const GAP = ".cm-gap, .cm-foldPlaceholder, .cm-line > div:empty";

/**
 * An editor's document, unless the element is no editor or draws all of it. With no `text`,
 * `unasked` says that there is no reader yet, and `isCut` that lines are missing at the end.
 * @param {Element} element
 * @returns {{text: string | null, unasked: boolean, isCut: boolean} | null}
 */
export function documentOf(element) {
  if (!element.matches(EDITOR)) return null;
  const marksGaps = element.matches(".cm-content");
  if (marksGaps && !element.querySelector(GAP)) return null;
  const found = { text: /** @type {string | null} */ (null), unasked: true, isCut: false };
  /** @param {Event} event */
  function hear(event) {
    const { detail } = /** @type {CustomEvent<unknown>} */ (event);
    Object.assign(found, { text: typeof detail === "string" ? detail : null, unasked: false });
  }
  element.addEventListener("cdpchat-document", hear);
  element.dispatchEvent(new Event("cdpchat-read", { composed: true }));
  element.removeEventListener("cdpchat-document", hear);
  found.isCut = found.text === null && !marksGaps && drawsOnlySome(element);
  return found;
}

/**
 * These editors make room for all their lines.
 * @param {Element} editor
 */
function drawsOnlySome(editor) {
  const lines = [...editor.querySelectorAll(".CodeMirror-line, .view-line")];
  const room = editor.querySelector(".CodeMirror-sizer, .view-lines");
  if (!room || !lines.length) return true;
  const heights = lines.map((line) => line.getBoundingClientRect().height);
  const drawn = heights.reduce((sum, height) => sum + height);
  const hasRoomToSpare = drawn + 2 * heights[0] < editor.clientHeight && editor.clientHeight < innerHeight;
  return !hasRoomToSpare && drawn + 2 * heights[0] < room.getBoundingClientRect().height;
}
