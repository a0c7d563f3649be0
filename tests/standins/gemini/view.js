// Gemini's markup.
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { markdownRenderer } from "../web/markdown.js";
import { faults, settings } from "../web/settings.js";

export const icon = (name) =>
  `<mat-icon aria-hidden="true" fonticon="${name}" data-mat-icon-name="${name}"></mat-icon>`;

const button = (label, name, attributes = "") =>
  `<button aria-label="${t(label)}" ${attributes}>${icon(name)}</button>`;

const account = faults.signed_out
  ? `<a href="https://accounts.google.com/ServiceLogin?continue=x">${t("Sign in")}</a>`
  : `<a href="https://accounts.google.com/SignOutOptions" aria-label="Pat (pat@example.test)">P</a>`;

// The first editor is never shown.
export const LAYOUT = `
  <top-bar-actions>${account}<gem-icon-button class="temp-chat-button">
    ${button("Temporary chat", "gemini_chat_temp")}</gem-icon-button></top-bar-actions>
  <rich-textarea hidden><div class="ql-editor" contenteditable="true"></div></rich-textarea>
  <chat-window>
    <infinite-scroller class="chat-history" data-test-id="chat-history-container"></infinite-scroller>
    <input-container class="bar">
      <div id="tray" class="row"></div>
      <div data-test-id="textarea-inner"><rich-textarea></rich-textarea></div>
      <div class="row">
        <simplified-input-menu>${button("Upload & tools", "plus", 'aria-haspopup="menu"')}
        </simplified-input-menu>
        <button data-test-id="bard-mode-menu-button"></button>
        <div data-test-id="send-button-container">
          <gem-icon-button class="send-button"><button></button></gem-icon-button></div>
      </div>
    </input-container>
    <immersive-panel></immersive-panel>
  </chat-window>`;

const markdown = markdownRenderer({
  code: (language, lines) =>
    `<code-block><div class="code-block"><div class="code-block-decoration row">` +
    `<span>${language}</span>${button("Copy code", "content_copy")}</div>` +
    `<pre><code data-test-id="code-content">${lines.join("\n")}\n</code></pre></div></code-block>`,
  citation: /\[\^(\d+)\]/y,
  cite([, group], sources) {
    const chips = (sources[group] ?? []).map(
      ([url, title]) =>
        `<source-inline-chip><a href="${escape(url)}" aria-label="${escape(title)}">` +
        `${new URL(url).hostname}</a></source-inline-chip>`,
    );
    return `<source-footnote><sup></sup></source-footnote>
      <sources-carousel-inline>${chips.join("")}</sources-carousel-inline>`.replace(/\n */, "");
  },
});

const FILE_TAG = /<p[^>]*>(\[file-tag: [\w-]+\])<\/p>/g;
const PLACEHOLDER = /http:\/\/googleusercontent\.com\/(\w+)\/\d+/g;
const UNSHOWN = /```\w*\?code_.*?\n```|<(?:ElicitationsGroup|FollowUp).*|\[cite: \d+\]/gs;

const WIDGETS = {
  deep_research_confirmation_content: `<deep-research-confirmation-widget>
    <div data-test-id="research-steps">Read what growers and importers have published on tea.</div>
    <div class="action-button-wrapper"><gem-button data-test-id="confirm-button">
      <button>${t("Start research")}</button></gem-button></div></deep-research-confirmation-widget>`,
  immersive_entry_chip: `<immersive-entry-chip>${t("Open the document")}</immersive-entry-chip>`,
};

const fileChip = ({ name, url }) => `<response-element><generated-file data-url="${escape(url)}"><div>
  <img alt=""><div data-test-id="file-name" title="${escape(name)}">${escape(name.replace(/\.\w+$/, ""))}</div>
  <div>${escape(name.split(".").at(-1).toUpperCase())}</div><button>${t("Open")}</button></div></generated-file></response-element>`;

// The viewer lies over the chat, and its controls are no buttons.
function openViewer({ url }) {
  const viewer = element(`<div role="dialog" aria-modal="true" class="viewer">
    <div role="button" aria-label="${t("Download")}">${icon("download")}</div>
    <div role="button" aria-label="${t("Close")}">${icon("close")}</div></div>`);
  const closed = new AbortController();
  closed.signal.onabort = () => viewer.remove();
  viewer.firstElementChild.onclick = () => Object.assign(document.createElement("a"), { href: url }).click();
  viewer.lastElementChild.onclick = () => closed.abort();
  addEventListener("keydown", ({ key }) => key === "Escape" && closed.abort(), { signal: closed.signal });
  document.body.append(viewer);
}

function render(text, sources, files = []) {
  const widgets = [...text.matchAll(PLACEHOLDER)].map(([, kind]) => WIDGETS[kind] ?? "");
  const body = element(`<div>${markdown(text.replace(PLACEHOLDER, "").replace(UNSHOWN, ""), sources)}</div>`);
  // The TeX is in an attribute, and there is no MathML.
  for (const formula of body.querySelectorAll(".katex")) {
    const block = formula.closest(".katex-display");
    const holder = element(`<span class="math-${block ? "block" : "inline"}"></span>`);
    holder.dataset.math = formula.querySelector("annotation").textContent;
    formula.querySelector(".katex-mathml").remove();
    (block ?? formula).replaceWith(holder);
    holder.append(formula);
  }
  const chip = (tag) => files.filter((file) => file.tag === tag).map(fileChip).join("");
  return body.innerHTML.replace(FILE_TAG, (_, tag) => chip(tag)) + widgets.join("");
}

const question = (prompt) => {
  const lines = prompt.split("\n").map((line) => `<p class="query-text-line">${escape(line) || "<br>"}</p>`);
  return `<user-query><div class="query-text"><span class="cdk-visually-hidden">
    ${t("You said")} ${escape(prompt.slice(0, 40))}</span>${lines.join("")}</div></user-query>`;
};

const ACTIONS = `<message-actions>${button("Copy", "copy")}${button("Pause", "stop")}</message-actions>`;

export function drawTurn(turn, startResearch) {
  turn.nodes ??= [
    element(`<div class="conversation-container">${question(turn.prompt)}
      <model-response><response-container><thinking-overlay></thinking-overlay>
        <h2 class="cdk-visually-hidden">${t("Gemini said")}</h2>
        <div class="model-response-text"></div><div class="response-footer"></div><div class="after"></div>
      </response-container></model-response></div>`),
  ];
  const [container] = turn.nodes;
  const part = (selector) => container.querySelector(selector);
  const done = Boolean(turn.finished || turn.falseFooter);
  if (turn.id) container.id = turn.id;
  fill(part("thinking-overlay"), markdown(turn.reasoning));
  if (turn.text || part(".markdown")) {
    fill(
      part(".model-response-text"),
      `<message-content id="message-content-id-r_${turn.id}">
        <div class="markdown markdown-main-panel"></div></message-content>`,
    );
    const images = turn.images.map((url) => `<generated-image><img src="${url}"></generated-image>`);
    fill(part(".markdown"), render(turn.text, turn.sources, turn.made) + images.join(""));
    part(".markdown").ariaBusy = !done;
    for (const chip of container.querySelectorAll("generated-file")) {
      chip.onclick = () => openViewer(chip.dataset);
      chip.querySelector("button").onclick = () => {};
    }
    const confirm = part('[data-test-id="confirm-button"] button');
    if (confirm) confirm.onclick = startResearch;
  }
  part(".response-footer").classList.toggle("complete", done);
  const error = turn.error ? `<div class="error-message">${escape(turn.error)}</div>` : "";
  const note = turn.stopped ? `<div class="info-content">${t("You stopped this response")}</div>` : "";
  fill(part(".after"), error + note + (done ? ACTIONS : ""));
  if (settings.report && turn.text.includes("immersive_entry_chip")) drawReport(settings.report);
}

function drawReport({ text, used, unused }) {
  const links = (urls) => urls.map((url) => `<a href="${url}">${new URL(url).hostname}</a>`).join("");
  fill(
    document.querySelector("immersive-panel"),
    `<deep-research-immersive-panel><model-response><message-content>
      <div class="markdown" id="extended-response-markdown-content">${render(text, [])}</div>
      </message-content></model-response>
      <div class="used-sources">${links(used)}</div><div class="unused-sources">${links(unused)}</div>
    </deep-research-immersive-panel>`,
  );
}
