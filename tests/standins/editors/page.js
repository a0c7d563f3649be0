// Real code editors, for a sketched page. This folder is no site.

import { EditorView } from "@codemirror/view";
import CodeMirror from "codemirror5";
import "codemirror5/lib/codemirror.css";

/** A sealed editor keeps its document from us, as a later version might. */
globalThis.mountEditor = (parent, doc, kind) => {
  const isSealed = kind.endsWith("sealed");
  if (kind.startsWith("five")) {
    const editor = CodeMirror(parent, { value: doc, lineNumbers: true });
    if (isSealed) delete editor.getWrapperElement().CodeMirror;
    return;
  }
  const view = new EditorView({ doc, parent });
  if (isSealed) view.state.doc.toString = () => null;
};
