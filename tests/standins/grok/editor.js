// The composer: ProseMirror as Tiptap sets it up, with paragraphs and hard breaks.
import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { Schema } from "prosemirror-model";
import { EditorState, Plugin } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";
import { t } from "../web/labels.js";
import { faults } from "../web/settings.js";

const tag = (name, ...hole) => ({ parseDOM: [{ tag: name }], toDOM: () => [name, ...hole] });
const schema = new Schema({
  nodes: {
    doc: { content: "block+" },
    paragraph: { group: "block", content: "inline*", ...tag("p", 0) },
    hardBreak: { group: "inline", inline: true, leafText: () => "\n", ...tag("br") },
    text: { group: "inline" },
  },
});

const plain = ({ doc }) => doc.textBetween(0, doc.content.size, "\n");
const paragraph = (line) => schema.nodes.paragraph.create(null, line ? schema.text(line) : null);
const setTo = (text, { tr }) => tr.replaceWith(0, tr.doc.content.size, text.split("\n").map(paragraph));

// It is in the page only after `mount()`.
export function tiptap({ onChange, onEnter }) {
  const limit = faults.editor_limit ?? Infinity;
  const watcher = new Plugin({
    appendTransaction: (_, __, state) => (plain(state).length > limit ? setTo(plain(state).slice(0, limit), state) : null),
    view: () => ({ update: onChange }),
  });
  const keys = keymap({ ...baseKeymap, Enter: () => Boolean(setTimeout(onEnter)) });
  const view = new EditorView(null, {
    state: EditorState.create({ schema, plugins: [keys, watcher] }),
    attributes: { class: "tiptap", role: "textbox", "aria-label": t("Message Grok") },
  });
  return {
    mount: (place) => (place.replaceWith(view.dom), view.updateRoot()),
    read: () => plain(view.state),
    write: (text) => view.dispatch(setTo(text, view.state)),
  };
}
