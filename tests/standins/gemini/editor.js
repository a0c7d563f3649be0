// Quill, on a page that enforces Trusted Types.
import Quill from "quill/core";
import "quill/dist/quill.core.css";
import { element } from "../web/dom.js";
import { t } from "../web/labels.js";
import { faults } from "../web/settings.js";

// Quill empties its container through innerHTML. After that, every bare string is refused.
let starting = false;
trustedTypes.createPolicy("default", { createHTML: (html) => (starting ? html : null) });

export function quillEditor(container, { onChange, onEnter }) {
  const bindings = { send: { key: "Enter", handler: () => void onEnter() } };
  starting = true;
  const quill = new Quill(container, { formats: [], modules: { keyboard: { bindings } } });
  starting = false;
  quill.root.role = "textbox";
  quill.root.ariaLabel = t("Enter a prompt for Gemini");
  container.append(element('<div class="ql-clipboard" contenteditable="true" tabindex="-1"></div>'));

  quill.on("text-change", () => {
    const excess = quill.getLength() - 1 - (faults.editor_limit ?? Infinity);
    if (excess > 0) quill.deleteText(faults.editor_limit, excess, "silent");
    onChange();
  });
  return { read: () => quill.getText().slice(0, -1), write: (text) => quill.setText(text) };
}
