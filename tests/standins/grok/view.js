// Grok's markup, as of November 2026 or, with `old`, of August.
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { markdownRenderer } from "../web/markdown.js";
import { faults, settings } from "../web/settings.js";

const { old } = settings;
const button = (label, attributes = "") => `<button type="button" aria-label="${t(label)}" ${attributes}></button>`;

export const LAYOUT = `
  <header>${button("Switch to Private Chat", 'id="private"')}
    ${faults.signed_out ? `<a href="/sign-in?redirect=grok-com">${t("Sign in")}</a>` : ""}</header>
  <div id="thread"></div>
  <form class="bar" ${old ? "" : "data-composer"}>
    <textarea style="width: 100%"></textarea>
    <div class="row">
      ${button("Attach", 'aria-haspopup="menu"')}
      <button type="button" id="model-select-trigger" aria-haspopup="menu"></button>
      <div id="control"></div>
    </div>
  </form>`;

export const CONTROLS = {
  send: button("Submit", 'data-testid="chat-submit"'),
  stop: button(old ? "Stop model response" : "Stop"),
  voice: button("Enter voice mode", 'data-composer-action="voice"'),
};

export const UPGRADE = `<div class="backdrop"><div role="dialog" aria-modal="true">
  <h2>${t("Get SuperGrok")}</h2>${button("Upgrade")}</div></div>`;

export const modelMenu = (models, chosen) =>
  `<div role="menu" data-state="open">${models.map((model) => modelRow(model, model === chosen)).join("")}</div>`;

const modelRow = ({ id, name }, checked) =>
  `<div role="menuitemradio" aria-checked="${checked}" data-pick="${id}">
    <div>${name}</div><div>${t("One way to answer")}</div></div>`;

const render = markdownRenderer({
  code(language, lines) {
    const body = `<pre><code>${lines.map((line) => `<span class="line">${line}</span>`).join("")}</code></pre>`;
    return old
      ? `<div data-testid="code-block"><div><span class="font-mono">${language}</span></div>${button("Copy")}${body}</div>`
      : `<div data-code-card><div><bdi>${language}</bdi>${button("Copy")}</div>${body}</div>`;
  },
  // Its true markup is unknown.
  citation: /⟦(\d+)⟧/y,
  cite: ([, number], urls) => `<a href="${escape(urls[number])}" target="_blank">${new URL(urls[number]).host}</a>`,
});

function prose(text, urls) {
  const html = render(text, urls);
  return old ? html.replace(/(?<!<pre>)<code>(.*?)<\/code>/g, '<span class="text-sm !font-mono">$1</span>') : html;
}

const FOOTER = `<div ${old ? 'class="action-buttons"' : 'data-testid="response-footer-actions"'}>${button("Copy")}</div>`;
const TRACE = old ? 'class="thinking-container"' : 'data-testid="conversation-trace-slot"';
const BODY = '<div class="response-content-markdown">';

const row = (role, inside, after) =>
  element(`<div data-plane-row><div id="response-${crypto.randomUUID()}"><div data-testid="${role}-message"><h2
    class="sr-only">${t(role === "user" ? "You said" : "Grok said")}</h2>${inside}</div>${after}</div></div>`);

export function drawTurn(turn) {
  const question = `${old ? BODY : "<div>"}${escape(turn.prompt)}</div>`;
  turn.nodes ??= [row("user", question, old ? FOOTER : ""), row("assistant", "<div></div>".repeat(3), "<div></div>")];
  const answer = turn.nodes[1].firstChild;
  if (turn.id && !turn.drawnId) answer.id = `response-${(turn.drawnId = turn.id)}`;
  const [, trace, place, notice] = answer.firstChild.children;
  fill(trace, turn.reasoning && `<div ${TRACE}>${prose(turn.reasoning)}</div>`);
  fill(place, turn.text && `${BODY}</div>`);
  if (turn.text) fill(place.firstChild, prose(turn.text, turn.sources));
  fill(notice, escape(turn.error ?? ""));
  fill(answer.lastChild, (turn.finished && !turn.error) || turn.falseFooter ? FOOTER : "");
}
