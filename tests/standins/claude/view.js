// Claude's markup.
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { markdownRenderer } from "../web/markdown.js";
import { fileCard } from "./outputs.js";

export const button = (label, testId) =>
  `<button type="button" aria-label="${t(label)}" ${testId ? `data-testid="${testId}"` : ""}></button>`;

// The sidebar's button has the send button's name.
export const LAYOUT = `
  <nav><a href="/new">${t("New chat")}</a>${button("Send message")}
    ${button("Account", "user-menu-button")}</nav>
  <div data-autoscroll-container><div data-testid="transcript-list"></div></div>
  <fieldset class="bar">
    <div id="tray" class="row"></div><div id="editor"></div>
    <div class="row">
      <input type="file" data-testid="file-upload" multiple hidden>
      ${button("Add files", "chat-input-attach")}${button("Model", "model-selector-dropdown")}
      <div id="control"></div>
    </div>
  </fieldset><aside id="panel"></aside>`;

const ACTIONS = `<div data-cds="MessageActions" role="toolbar" data-testid="message-actions">
  ${button("Copy")}${button("Retry", "action-bar-retry")}</div>
  <a href="https://support.anthropic.com/">${t("Claude can make mistakes.")}</a>`;

const render = markdownRenderer({
  code: (language, lines) =>
    `<div data-not-prose><div class="group/copy" role="group">${button("Copy", "code-block-copy")}` +
    `<div data-find-omitted>${language}</div><div><pre class="code-block__code">` +
    `<code class="language-${language}">${lines.map((line) => `<span>${line}</span>`).join("\n")}` +
    `</code></pre></div></div></div>`,
  citation: /(?::cite\d+:)+/y,
  // Citations at one place share a chip, which holds only the first address.
  cite([run], citations) {
    const [first, ...folded] = run.match(/\d+/g);
    const { url } = citations[first];
    const label = new URL(url).hostname + (folded.length ? ` +${folded.length}` : "");
    return `<a class="group/tag relative" href="${escape(url)}"><span>${label}</span></a>`;
  },
});

function drawPart({ text, citations = [], thought, tool, path, report }) {
  if (path) return fileCard(path);
  if (report || tool === "artifacts") return `<div data-testid="frame-card-open">${t("Document")}</div>`;
  if (thought || tool) {
    return `<div data-cds="TurnStatus" data-state="done">
      <button data-cds-row-toggle type="button">${t(tool ? "Searched the web" : "Thought")}</button>
      <div data-cds="TurnStatusStep">${escape(thought)}</div></div>`;
  }
  const marked = citations.reduceRight(
    (rest, { end }, index) => `${rest.slice(0, end)}:cite${index}:${rest.slice(end)}`,
    text,
  );
  // Headings are drawn one level down.
  const html = render(marked, citations).replace(/(<\/?h)([1-5])>/g, (_, tag, n) => `${tag}${+n + 1}>`);
  return text && `<div data-cds="Prose"><div class="standard-markdown">${html}</div></div>`;
}

const row = (kind, html) =>
  element(`<div data-testid="transcript-row" data-perf-row="${kind}" data-perf-row-streaming="false">
    <div role="article">${html}</div></div>`);

export function drawTurn(turn, index) {
  turn.nodes ??= [
    row(
      "human",
      `<h3 class="sr-only" data-find-omitted>${t("You said")}: ${escape(turn.prompt.slice(0, 80))}</h3>
      <div data-testid="user-message">${render(turn.prompt)}</div>
      <span class="sr-only" role="status" data-testid="failed-send-status-region"></span>`,
    ),
  ];
  // Until the first token, the last answer in the page is the one before.
  if (!turn.parts?.length && !turn.error) return;
  turn.nodes[1] ??= row(
    "assistant",
    `<div data-testid="assistant-message" data-turn-key="${turn.id}-hub-reply"><h3 class="sr-only"
      data-find-omitted></h3><div></div><div></div><div></div></div>`,
  );
  const message = turn.nodes[1].querySelector('[data-testid="assistant-message"]');
  const [heading, body, notice, actions] = message.children;
  const parts = turn.parts ?? [];
  const streaming = String(!turn.finished && !turn.error);
  if (message.dataset.isStreaming !== streaming) {
    message.dataset.isStreaming = turn.nodes[1].dataset.perfRowStreaming = streaming;
    turn.nodes.forEach((node, offset) => (node.dataset.index = 2 * index + offset));
  }
  const opening = parts.find(({ text }) => text)?.text.slice(0, 60).split("\n")[0] ?? "";
  fill(heading, `${t("Claude responded")}: ${escape(opening)}`);
  parts.forEach((part, at) => {
    fill(body.children[at] ?? body.appendChild(element("<div></div>")), drawPart(part));
  });
  const report = parts.findLast((part) => part.report)?.report;
  if (report) {
    const html = `<div class="standard-markdown">${render(report, [])}</div>`;
    fill(document.getElementById("panel"), `<div id="markdown-artifact" class="font-claude-response">${html}</div>`);
  }
  const warning = `<div data-testid="message-warning" role="status">${turn.error}</div>`;
  fill(notice, turn.error ? warning : "");
  fill(actions, turn.finished ? ACTIONS : "");
}
