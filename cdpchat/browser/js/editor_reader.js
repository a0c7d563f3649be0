// The one script that runs in the page's own world, and only once an answer has a code editor that
// hides lines. It tells `modules/editors.js` what an editor's document holds, and changes nothing.

(() => {
  const MAX_CHARS = 8_000_000;

  /**
   * @param {any} element Its editor hangs on it, under a name that differs by make and version.
   * @returns {unknown}
   */
  function documentOf(element) {
    const tile = element.cmTile ?? element.cmView;
    if (tile) return (tile.view ?? tile.rootView.view).state.doc.toString();
    if (element.CodeMirror) return element.CodeMirror.getValue();
    /** @type {any[]} */
    const models = /** @type {any} */ (globalThis).monaco.editor.getModels();
    return models.find((model) => String(model.uri) === element.dataset.uri).getValue();
  }

  /** @param {Event} event */
  function answer(event) {
    const [editor] = event.composedPath();
    let text;
    try {
      text = documentOf(editor);
    } catch {
      text = null;
    }
    const detail = typeof text === "string" && text.length <= MAX_CHARS ? text : null;
    editor.dispatchEvent(new CustomEvent("cdpchat-document", { detail }));
  }

  addEventListener("cdpchat-read", answer, { capture: true });
})();
