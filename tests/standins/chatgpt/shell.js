// The shell layout, which has almost no test ids.
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { markdownRenderer } from "../web/markdown.js";
import { settings } from "../web/settings.js";
import { cards, withoutLinks } from "./cards.js";
import { alert, button, CITATION, citing, pictures } from "./markup.js";

const PRIMARY = 'class="bg-composer-primary"';
const STYLE = 'data-markdown-text-style="assistant-message"';
const APP = '<iframe title="internal://deep-research" src="https://app.web-sandbox.oaiusercontent.com/frame"></iframe>';

export const page = `
  <div data-app-shell-active-page="true"><div class="thread-scroll-container thread"></div>
  <form data-chatgpt-composer class="bar">
    <input type="file" accept="image/*" hidden><input type="file" multiple hidden>
    <input type="file" accept="image/*" capture hidden>
    <div data-composer-attachments><div class="row tray"></div></div>
    <div class="editor" role="textbox" data-composer-markdown aria-label="${t("Ask")}"></div>
    <div class="row">
      ${button("Add files", 'data-composer-navigation-target="add-context"')}
      <button type="button" class="picker" data-composer-navigation-target="reasoning"></button>
      ${button("Stop dictation")}<span class="control"></span>
    </div>
  </form></div>`;

export const controls = {
  voice: button("Voice", PRIMARY),
  send: button("Send", PRIMARY).replace('type="button"', 'type="submit"'),
  stop: button("Stop", PRIMARY, "M4.5 5.75C4.5 5 5 4.5 5.75 4.5H15V15H4.5Z"),
};

const markdown = markdownRenderer({
  code: (language, lines) =>
    `<div data-code-block="true"><div data-markdown-copy="exclude"><div>${language || t("Plain text")}` +
    `</div>${button("Copy")}</div><div data-code-block-source="true"><code class="block">` +
    `<span>${lines.join("\n")}</span></code></div></div>`,
  citation: CITATION,
  cite: citing((url, label) =>
    settings.components
      ? `<span data-d-component="popover-trigger" role="button"><span data-d-component="badge">${label}</span></span>`
      : `<a data-testid="chatgpt-citation" href="${url}">${label}</a>`,
  ),
});

function render(text, sources) {
  const html = markdown(text, sources).replace(
    /<code>(.*?)<\/code>/g,
    '<span data-markdown-copy="inline-code">$1</span>',
  );
  if (!settings.components) return html;
  const respelt = html
    .replaceAll("<strong>", "<span data-d-default-strong>")
    .replaceAll("<em>", '<span data-d-font-style="italic">')
    .replace(/<\/(strong|em)>/g, "</span>")
    .replaceAll("<hr>", '<div data-d-component="divider"></div>');
  return `<div data-dil-response>${respelt}</div>`;
}

export function drawTurn(turn, index) {
  const unit = (role) => `data-chatgpt-search-unit-key="fallback-turn-${index}:0:${role}"`;
  turn.nodes ??= [
    element(`<div data-turn-key="${crypto.randomUUID()}"><div data-talvt-turn-state="in_progress">
      <div><h4 data-conversation-role="user" class="sr-only">${t("You said")}</h4>
        <div ${unit("user")}><div data-user-message-bubble="true">
          <div class="whitespace-pre-wrap">${escape(turn.prompt)}</div></div></div>${button("Copy")}</div>
      <div></div><div></div><div></div><div></div></div></div>`),
  ];
  const state = turn.nodes[0].firstChild;
  const [, before, slot, images, after] = state.children;
  const over = turn.finished || turn.falseFooter || turn.error;
  const wanted = over && !settings.stuck_in_progress ? "complete" : "in_progress";
  if (state.dataset.talvtTurnState !== wanted) state.dataset.talvtTurnState = wanted;
  const starting = over || turn.text ? "" : `<span data-response-starting role="status">${t("Thinking")}</span>`;
  const thought = `<div ${STYLE} data-markdown-text-tone="tertiary">${render(turn.reasoning)}</div>`;
  fill(before, turn.reasoning ? thought : starting);
  if (turn.text) {
    const heading = '<h4 data-conversation-role="assistant" class="sr-only">ChatGPT</h4>';
    fill(slot, `<div ${unit("assistant")}>${heading}<div ${STYLE}></div></div>`);
    fill(slot.firstChild.lastChild, render(withoutLinks(turn.text), turn.sources));
  }
  fill(images, pictures(turn) + (over ? cards(turn) : "") + (turn.app ? APP : ""));
  fill(after, alert(turn) + (over ? button("Copy") + button("Stop") : ""));
}
