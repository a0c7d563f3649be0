// DeepSeek's markup. No control has a label, and none is a <button>.
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { markdownRenderer } from "../web/markdown.js";
import { settings } from "../web/settings.js";

const ARROW = "M8.3125 1L14 8H10V15H6V8H2Z";
const SQUARE = "M2 4.88V14H14V2H4Z";
const PRIMARY = "ds-button ds-button--primary ds-button--filled ds-button--circle";

const icon = (path) => `<div class="ds-icon"><svg viewBox="0 0 16 16"><path d="${path}"/></svg></div>`;
const ICON_BUTTON = `<div role="button" class="ds-icon-button">${icon("M1 1H9V9H1Z")}</div>`;
const ACTIONS = `<div class="ds-flex">${ICON_BUTTON.repeat(2)}</div>`;

const toggle = (label) => `<div role="button" class="ds-toggle-button"><span>${t(label)}</span></div>`;

// The last primary button is not the composer's, and is there to mislead.
export const LAYOUT = `
  <div class="ds-virtual-list"><div class="ds-virtual-list-visible-items"></div></div>
  <div class="bar">
    <div role="radiogroup" class="row"></div>
    <div id="tray" class="row"></div>
    <div id="editor"></div>
    <div class="row">
      ${toggle("DeepThink")}${toggle("Search")}
      <input type="file" multiple hidden>
      <div role="button" id="control"></div>
    </div>
  </div>
  <aside><div role="button" class="${PRIMARY}">${icon("M3 3H13V13Z")}</div></aside>
  <div id="cf-overlay" style="display: none"><div>
    <p>One more step before you proceed...</p><div id="cf-turnstile"></div>
  </div></div>`;

export function drawControl(control, { stoppable, disabled, loading }) {
  fill(control, loading ? '<div class="ds-loading"></div>' : icon(stoppable ? SQUARE : ARROW));
  const classes = settings.old_buttons
    ? "ds-icon-button"
    : `${PRIMARY}${disabled ? " ds-button--disabled" : ""}`;
  if (control.className !== classes) control.className = classes;
  if (settings.old_buttons) control.ariaDisabled = String(disabled);
}

export const radio = ({ id, name, locked }, checked) =>
  `<div role="radio" data-model-type="${id}" aria-checked="${checked}"
    ${locked ? 'aria-disabled="true"' : ""}><span>${escape(name)}</span></div>`;

export const chip = ({ label }) => `<div class="_7c1e90b"><div>${escape(label)}</div></div>`;

const render = markdownRenderer({
  code: (language, lines) =>
    `<div class="md-code-block"><div class="md-code-block-banner-wrap">` +
    `<div class="md-code-block-banner"><div><span>${language}</span></div>` +
    `<div><div role="button"><span>${t("Copy")}</span></div></div></div></div>` +
    `<pre>${lines.map((line) => `<span>${line}</span>`).join("\n")}</pre></div>`,
  citation: /\[(citation|reference):(\d+)\]/y,
  cite([, kind, number], sources) {
    const result = sources[kind]?.[number];
    if (!result) return "";
    return (
      `<a href="${escape(result.url)}" target="_blank"><span class="ds-markdown-cite">` +
      `<span style="opacity: 0">-</span><span>${result.cite_index}</span></span></a>`
    );
  },
});

const prose = (text, sources) =>
  render(text, sources)
    .replaceAll("<p>", '<p class="ds-markdown-paragraph">')
    .replace(/<table>.*?<\/table>/gs, '<div class="ds-scroll-area">$&</div>');

// Adds or removes an optional child, which keeps its identity for as long as it is wanted.
function part(parent, selector, wanted, html, where = "beforeend") {
  const found = parent.querySelector(`:scope > ${selector}`);
  if (!wanted) return found?.remove();
  return found ?? parent.insertAdjacentElement(where, element(html));
}

export function drawTurn(turn, index) {
  turn.nodes ??= [
    element(`<div><div class="ds-message"><div class="fbb737a4"><div
      class="ds-collapsible-text">${escape(turn.prompt)}</div></div></div>${ACTIONS}</div>`),
    element('<div><div class="ds-message"></div></div>'),
  ];
  turn.nodes.forEach((row, offset) => {
    const key = String(2 * index + offset + 1);
    if (row.dataset.virtualListItemKey !== key) row.dataset.virtualListItemKey = key;
  });
  const row = turn.nodes[1];
  const message = row.firstChild;

  const thought = `<div class="_74c0879"><div>${t("Thought for 2 seconds")}</div>
    <div class="ds-think-content"><div class="ds-markdown"></div></div></div>`;
  const thinking = part(message, "._74c0879", turn.reasoning, thought, "afterbegin");
  if (thinking) fill(thinking.querySelector(".ds-markdown"), prose(turn.reasoning));

  const main = '<div class="ds-markdown ds-assistant-message-main-content"></div>';
  const body = part(message, ".ds-markdown", turn.text, main);
  if (body) fill(body, prose(turn.text, turn.sources));

  const retry = `<div class="_e4f20aa"><span>${escape(turn.error ?? "")}</span>
    <div role="button" class="ds-button ds-button--warning">${icon("M2 2H8V8Z")}</div></div>`;
  part(row, "._e4f20aa", turn.error, retry);
  part(row, ".ds-flex", (turn.finished && !turn.error) || turn.falseFooter, ACTIONS);
}
