// Perplexity's markup.
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { markdownRenderer } from "../web/markdown.js";

const icon = (name) => `<svg aria-hidden="true"><use xlink:href="#pplx-icon-${name}"></use></svg>`;

export const button = (label, name) =>
  `<button aria-label="${t(label)}" type="button"><div><div>${icon(name)}</div></div></button>`;

const mode = (name, state = "") => `<span data-testid="ask-input-mode-toggle-width-wrapper">
  <button type="button" ${state}><span>${t(name)}</span></button></span>`;

// Dictation and read-aloud are always on, so that their stop buttons are always there to mislead.
export const LAYOUT = `
  <header>${button("Use incognito", "spy")}</header>
  <div id="thread"></div>
  <div class="bar" data-ask-input-container="true">
    <div id="tray" class="row"></div>
    <div id="ask-input" role="textbox" contenteditable="true"
      aria-placeholder="${t("Ask anything")}"></div>
    <div class="row">
      <div class="row">
        <input type="file" multiple hidden>
        <button aria-label="${t("Add files or tools")}" type="button"
          aria-expanded="false">${icon("plus")}</button>
        ${mode("Search", 'data-state="closed"')}${mode("Computer")}
      </div>
      <div class="row" id="controls">
        <div><button aria-label="${t("Model")}" type="button"><span>${t("Model")}</span></button></div>
        <div>${button("Stop dictation", "player-stop-filled")}</div>
        ${button("Use voice mode", "waveform")}
      </div>
    </div>
  </div>`;

const FOOTER = `<div data-workflow-text-footer class="row">
  ${button("Copy", "copy")}${button("Fork", "arrow-fork")}${button("Stop", "player-stop-filled")}
</div>`;

const render = markdownRenderer({
  code: (language, lines) =>
    `<pre><div class="row"><div data-testid="code-language-indicator">${language}</div>` +
    `<button type="button">${icon("copy")}${t("Copy code")}</button></div>` +
    `<code>${lines.map((line) => `<span class="line">${line}</span>`).join("")}</code></pre>`,
  citation: /(?:\[\d+\])+/y,
  // A run of markers becomes one chip, which holds only the first address.
  cite([run], sources) {
    const [first, ...folded] = run.match(/\d+/g);
    const url = sources[first - 1]?.url;
    if (!url) return "";
    const more = folded.length ? `<span>+${folded.length}</span>` : "";
    return (
      `<span class="citation-nbsp"></span><span aria-label="${escape(sources[first - 1].title)}">` +
      `<span class="citation inline" data-pplx-citation data-pplx-citation-url="${escape(url)}">` +
      `<a href="${escape(url)}" target="_blank" rel="noopener">` +
      `<span>${new URL(url).hostname.replace(/^www\./, "").split(".")[0]}</span>${more}</a>` +
      `</span></span>`
    );
  },
});

export function drawTurn(turn, index) {
  turn.nodes ??= [
    element(`<div><div data-message-bubble="right" class="group/user-bubble">
      <div data-renderer="lm">${render(turn.prompt)}</div></div>${button("Copy", "copy")}</div>`),
    element("<div><div></div><div></div></div>"),
  ];
  const [question, branch] = turn.nodes;
  const [slot, notice] = branch.children;
  if (question.dataset.workflowEntry !== String(index)) question.dataset.workflowEntry = index;
  fill(notice, turn.error ? `<div role="alert">${escape(turn.error)}</div>` : "");
  if (!turn.text && !slot.firstChild) return;

  // Mounted with the first token, whatever its name says.
  fill(
    slot,
    `<div data-workflow-final-text>
      <button class="group/step-header" type="button">${t("Researched")}</button><div></div><div></div>
      <div class="prose" data-renderer="lm"></div><div></div></div>`,
  );
  const [, thinking, card, body, footer] = slot.firstChild.children;
  const thought = `<div data-workflow-thinking-row>${render(turn.reasoning)}</div>`;
  fill(thinking, turn.reasoning ? thought : "");
  const report = `<div class="bg-raised rounded-lg"><div class="prose max-w-none">
    <div class="prose inline" data-renderer="lm">${render(turn.report ?? "", turn.sources)}</div></div></div>`;
  fill(card, turn.report ? report : "");
  const html = render(turn.text, turn.sources);
  fill(body, html.replace(/<(li|td)>/g, '<$1 class="prose-p:my-0">'));
  fill(footer, turn.finished || turn.falseFooter ? FOOTER : "");
}
