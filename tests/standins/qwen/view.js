// Qwen's markup. Its menus are made of <div>s, and its code is laid out as Monaco does it.
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { markdownRenderer } from "../web/markdown.js";
import { faults } from "../web/settings.js";

const LINE_PX = 20;
const GUEST = `<button>${t("Log in")}</button><button>${t("Sign up")}</button>`;

export const LAYOUT = `
  <header class="row">
    <div class="wms-trigger" role="button"></div>
    <button class="temporary-chat-entry" aria-pressed="false"></button>${faults.signed_out ? GUEST : ""}
  </header>
  <div id="thread"></div>
  <div class="bar">
    <div id="editor"></div>
    <div class="row"><div class="qwen-thinking-selector">${t("Auto")}</div><div id="control"></div></div>
    <input type="file" id="filesUpload" hidden>
  </div>`;

export const CONTROLS = {
  send: '<button class="send-button"></button>',
  empty: '<button class="send-button disabled"></button>',
  stop: '<button class="stop-button"></button>',
};

export function modelList(models, chosen, more = "") {
  const rows = models.map(
    (model) => `<div class="wms-list__item" role="option" aria-selected="${model === chosen}" data-pick="${model.id}">
      <div class="wms-list__name-info"><span class="wms-list__name-text">${model.name}</span></div>
      <div>${t("A capable model")}</div></div>`,
  );
  return `<div class="wms-list" role="listbox">${rows.join("")}${more}</div>`;
}

export const MORE_MODELS = `<div class="wms-more-entry" data-more>${t("Expand more models")}</div>`;

const viewLine = (line, index) =>
  `<div class="view-line" style="top: ${index * LINE_PX}px; height: ${LINE_PX}px"><span>${line.replaceAll(" ", "&nbsp;")}</span></div>`;

const render = markdownRenderer({
  code(language, lines) {
    const numbers = lines.map((_, index) => `<div class="line-numbers">${index + 1}</div>`);
    return (
      `<pre class="qwen-markdown-code"><div class="qwen-markdown-code-header"><div>${language}</div></div>` +
      `<div class="qwen-markdown-code-body ${language}"><div class="monaco-editor">` +
      `<div class="margin" aria-hidden="true">${numbers.join("")}</div><textarea readonly></textarea>` +
      `<div class="view-lines" style="height: ${lines.length * LINE_PX}px">${lines.map(viewLine).join("")}</div>` +
      "</div></div></pre>"
    );
  },
  citation: /\[\[(\d+)\]\]/y,
  cite: ([, number], docs) =>
    docs[number - 1] ? `<span class="qwen-markdown-citation">${new URL(docs[number - 1].url).host}</span>` : null,
});

const prose = (text, docs) =>
  render(text, docs).replaceAll("<p>", '<div class="qwen-markdown-paragraph">').replaceAll("</p>", "</div>");

const BOX = `<div class="response-message-box">${"<div></div>".repeat(3)}</div>`;
const CARD = `<div class="qwen-chat-thinking-tool-status-card-wraper">${t("Thinking completed")}</div>`;
const FOOTER = `<div class="response-message-footer"><button aria-label="${t("Copy")}"></button></div>`;

function drawBox(box, text, turn) {
  const [card, place, footer] = box.children;
  fill(card, turn.reasoning && CARD);
  fill(place, text && '<div class="response-message-content phase-answer"></div>');
  if (text) fill(place.firstChild, prose(text, turn.sources));
  fill(footer, (turn.finished && !turn.error) || turn.falseFooter ? FOOTER : "");
}

export function drawTurn(turn) {
  turn.nodes ??= [
    element(`<div class="qwen-chat-message-user">${escape(turn.prompt)}</div>`),
    element(`<div class="qwen-chat-message-assistant">${BOX}</div>`),
  ];
  const answer = turn.nodes[1];
  if (turn.id && !answer.id) answer.id = `qwen-chat-message-assistant-${turn.id}`;
  drawBox(answer.firstChild, turn.text, turn);
  if (turn.rival === undefined) return;
  answer.classList.toggle("qwen-chat-message-dual-message", true);
  drawBox(answer.children[1] ?? answer.appendChild(element(BOX)), turn.rival, turn);
}

export function toast(words) {
  document.body.append(element(`<div role="alert" style="position: fixed; top: 40px">${escape(words)}</div>`));
}
