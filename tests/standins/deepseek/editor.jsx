// A controlled React <textarea>: the page knows only what React's onChange has told it.
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { t } from "../web/labels.js";
import { faults } from "../web/settings.js";

const INPUT_LIMIT = 2_621_440;

export function reactEditor(container, { onChange, onEnter }) {
  const root = createRoot(container);
  let value = "";

  function write(text) {
    value = text.slice(0, faults.editor_limit ?? INPUT_LIMIT);
    render();
    onChange();
  }

  function onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    onEnter();
  }

  const render = () =>
    flushSync(() =>
      root.render(
        <textarea
          name="search"
          placeholder={t("Message DeepSeek")}
          value={value}
          onChange={(event) => write(event.target.value)}
          onKeyDown={onKeyDown}
        />,
      ),
    );

  render();
  return { read: () => value, write };
}
