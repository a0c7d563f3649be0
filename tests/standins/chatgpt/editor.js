// The composer: real ProseMirror. The shell's escapes Markdown, except in text marked as literal.
import { baseKeymap, splitBlock } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { Schema } from "prosemirror-model";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import { t } from "../web/labels.js";
import { faults } from "../web/settings.js";

const LONGEST_PASTE = 5000;
const LITERAL = "data-prompt-literal-paste";
const RESEARCH = "app://connector_openai_deep_research";

const schema = new Schema({
  nodes: {
    doc: { content: "paragraph+" },
    paragraph: { content: "inline*", parseDOM: [{ tag: "p" }], toDOM: () => ["p", 0] },
    text: { group: "inline" },
    hard_break: {
      group: "inline",
      inline: true,
      leafText: () => "\n",
      parseDOM: [{ tag: "br" }],
      toDOM: () => ["br"],
    },
    pill: {
      group: "inline",
      inline: true,
      atom: true,
      parseDOM: [{ tag: "span.pill" }],
      toDOM: () => ["span", { class: "pill", "data-inline-selection-pill": "", "data-id": "search" }, "Web search"],
    },
    mention: {
      group: "inline",
      inline: true,
      atom: true,
      parseDOM: [{ tag: "span[app-mention-path]" }],
      toDOM: () => ["span", { "app-mention-path": RESEARCH }, t("Deep research")],
    },
  },
  marks: {
    literal: { parseDOM: [{ tag: `span[${LITERAL}]` }], toDOM: () => ["span", { [LITERAL]: "" }, 0] },
  },
});

const paragraph = (line) => schema.node("paragraph", null, line ? schema.text(line) : []);
const textOf = (doc) => doc.textBetween(0, doc.content.size, "\n");

export function proseMirror(mount, { escapes, pill, onChange, onEnter, onLongPaste }) {
  const first = schema.node("paragraph", null, pill ? schema.node("pill") : []);
  const enter = () => (queueMicrotask(onEnter), true);
  const state = EditorState.create({
    doc: schema.node("doc", null, first),
    plugins: [keymap({ Enter: enter, "Shift-Enter": splitBlock }), keymap(baseKeymap)],
  });
  const view = new EditorView(
    { mount },
    {
      state,
      handlePaste(_, { clipboardData }) {
        const text = clipboardData.getData("text/plain");
        if (text.length > LONGEST_PASTE) onLongPaste(new File([text], "Pasted text.txt"));
        return text.length > LONGEST_PASTE;
      },
      dispatchTransaction(transaction) {
        view.updateState(view.state.apply(transaction));
        const text = read();
        if (text.length > (faults.editor_limit ?? Infinity)) write(text.slice(0, faults.editor_limit));
        onChange();
      },
    },
  );
  const read = () => textOf(view.state.doc);
  function write(text) {
    const { tr, doc } = view.state;
    view.dispatch(tr.replaceWith(0, doc.content.size, text.split("\n").map(paragraph)));
  }

  // What goes into the request, which need not be what the editor shows.
  function serialize() {
    const lines = [];
    view.state.doc.forEach((block) => {
      let line = "";
      block.forEach((node) => {
        const text = node.type.name === "hard_break" ? "\n" : (node.text ?? "");
        if (node.type.name === "mention") line += `[$deep-research](${RESEARCH})`;
        line += escapes && !node.marks.length ? text.replace(/[\\*_`[\]]/g, "\\$&") : text;
      });
      lines.push(line);
    });
    return lines.join("\n");
  }

  // The chip goes where the caret is, with a space after it.
  function mention() {
    const { tr, selection } = view.state;
    view.dispatch(tr.insert(selection.to, [schema.node("mention"), schema.text(" ")]));
  }

  const hints = () => [
    ...(mount.querySelector(".pill") ? ["search"] : []),
    ...(mount.querySelector("[app-mention-path]") ? ["plugin:connector_openai_deep_research"] : []),
  ];
  return { read, write, serialize, mention, hints };
}
