// The composer: real ProseMirror, with one paragraph per line. A long paste becomes a file.
import { baseKeymap, splitBlock } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { Schema } from "prosemirror-model";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";
import { faults } from "../web/settings.js";

const LONG_PASTE = 4000;

const schema = new Schema({
  nodes: {
    doc: { content: "paragraph+" },
    paragraph: { content: "text*", parseDOM: [{ tag: "p" }], toDOM: () => ["p", 0] },
    text: {},
  },
});

const textOf = (doc) => doc.textBetween(0, doc.content.size, "\n");

const written = (state, text) =>
  state.tr.replaceWith(
    0,
    state.doc.content.size,
    text.split("\n").map((line) => schema.node("paragraph", null, line ? schema.text(line) : [])),
  );

export function proseMirrorEditor(place, { onChange, onEnter, onLongPaste }) {
  const keys = { Enter: () => (queueMicrotask(onEnter), true), "Shift-Enter": splitBlock };
  const view = new EditorView(place, {
    state: EditorState.create({ schema, plugins: [keymap(keys), keymap(baseKeymap)] }),
    attributes: { "data-testid": "chat-input", role: "textbox" },
    handlePaste(_, event) {
      const text = event.clipboardData.getData("text/plain");
      if (text.length > LONG_PASTE) onLongPaste(text);
      return text.length > LONG_PASTE;
    },
    dispatchTransaction(transaction) {
      let state = view.state.apply(transaction);
      const text = textOf(state.doc);
      const kept = text.slice(0, faults.editor_limit ?? Infinity);
      if (kept !== text) state = state.apply(written(state, kept));
      view.updateState(state);
      onChange();
    },
  });
  return {
    read: () => textOf(view.state.doc),
    write: (text) => view.dispatch(written(view.state, text)),
  };
}
