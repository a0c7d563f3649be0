// The classic layout.
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { markdownRenderer } from "../web/markdown.js";
import { alert, button, CITATION, citing, pictures } from "./markup.js";

const COPY = button("Copy", 'data-testid="copy-turn-action-button"');

export const page = `
  <div><div class="thread"></div>
  <form data-type="unified-composer" class="bar">
    <input id="upload-files" type="file" multiple hidden>
    <input data-testid="upload-photos-input" type="file" accept="image/*" hidden>
    <div class="row tray"></div>
    <textarea name="prompt-textarea" style="display: none"></textarea>
    <div id="prompt-textarea" class="editor" role="textbox"></div>
    <div class="row">
      ${button("Add files", 'data-testid="composer-plus-btn"')}
      <button type="button" class="picker __composer-pill" aria-haspopup="menu"></button>
      ${button("Stop dictation")}<span class="control"></span>
    </div>
  </form></div>`;

export const controls = {
  voice: button("Voice"),
  send: button("Send", 'id="composer-submit-button" data-testid="send-button"'),
  stop: button("Stop", 'id="composer-submit-button" data-testid="stop-button"'),
};

const render = markdownRenderer({
  code: (language, lines) =>
    `<pre><div><div><div>${language}</div>${button("Copy")}</div>` +
    `<div class="cm-content">${lines.map((line) => `<span>${line}</span>`).join("<br>")}</div></div></pre>`,
  citation: CITATION,
  cite: citing((url, label) => `<span data-testid="webpage-citation-pill"><a href="${url}">${label}</a></span>`),
});

export function drawTurn(turn, index) {
  const section = (role, offset, html) =>
    element(`<section data-testid="conversation-turn-${2 * index + offset}" data-turn="${role}">${html}</section>`);
  const prompt = `<div class="whitespace-pre-wrap">${escape(turn.prompt)}</div>`;
  turn.nodes ??= [
    section("user", 1, `<div data-message-author-role="user">${prompt}</div>${COPY}`),
    section("assistant", 2, "<div></div>".repeat(4)),
  ];
  const [before, slot, images, after] = turn.nodes[1].children;
  fill(before, turn.reasoning ? `<button type="button">${t("Thought for 2s")}</button>` : "");
  if (turn.text) {
    fill(slot, '<div data-message-author-role="assistant"><div class="markdown"></div></div>');
    fill(slot.firstChild.firstChild, render(turn.text, turn.sources));
  }
  fill(images, pictures(turn));
  fill(after, alert(turn) + (turn.finished || turn.falseFooter ? COPY : ""));
}
