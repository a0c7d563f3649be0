// The composer: real Lexical, with one paragraph per line.
import { registerPlainText } from "@lexical/plain-text";
import {
  $createParagraphNode,
  $createTextNode,
  $getRoot,
  COMMAND_PRIORITY_HIGH,
  createEditor,
  KEY_ENTER_COMMAND,
  RootNode,
} from "lexical";
import { faults } from "../web/settings.js";

const $lines = () => $getRoot().getChildren().map((paragraph) => paragraph.getTextContent());

function $write(text) {
  const root = $getRoot().clear();
  for (const line of text.split("\n")) {
    const paragraph = $createParagraphNode();
    if (line) paragraph.append($createTextNode(line));
    root.append(paragraph);
  }
  root.selectEnd();
}

export function lexicalEditor(root, { onChange, onEnter }) {
  const editor = createEditor({ namespace: "ask", onError: reportError });
  editor.setRootElement(root);
  registerPlainText(editor);
  editor.registerNodeTransform(RootNode, () => {
    const lines = $lines();
    const text = lines.join("\n");
    const kept = text.slice(0, faults.editor_limit ?? Infinity);
    if (kept !== text || lines.some((line) => line.includes("\n"))) $write(kept);
  });
  editor.registerCommand(
    KEY_ENTER_COMMAND,
    (event) => {
      if (!event || event.shiftKey) return false;
      event.preventDefault();
      queueMicrotask(onEnter);
      return true;
    },
    COMMAND_PRIORITY_HIGH,
  );
  editor.update(() => $getRoot().append($createParagraphNode()), { discrete: true });
  editor.registerUpdateListener(onChange);
  return {
    read: () => editor.getEditorState().read(() => $lines().join("\n")),
    write: (text) => editor.update(() => $write(text), { discrete: true }),
  };
}
