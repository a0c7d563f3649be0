// The composer: a React component whose state is the only text that the page knows.
import { createElement, createRef, useImperativeHandle, useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { t } from "../web/labels.js";
import { faults } from "../web/settings.js";

export function messageInput(container, { onChange, onEnter }) {
  const handle = createRef();
  function write(text) {
    flushSync(() => handle.current.setText(text.slice(0, faults.editor_limit ?? undefined)));
    onChange();
  }

  function MessageInput() {
    const [text, setText] = useState("");
    useImperativeHandle(handle, () => ({ text, setText }));
    const sends = (event) => event.key === "Enter" && !event.shiftKey;
    return (
      <textarea
        className="message-input-textarea"
        placeholder={t("How can I help you today?")}
        value={text}
        onChange={({ target }) => write(target.value)}
        onKeyDown={(event) => sends(event) && (event.preventDefault(), onEnter())}
      />
    );
  }

  flushSync(() => createRoot(container).render(createElement(MessageInput)));
  return { read: () => handle.current.text, write };
}
