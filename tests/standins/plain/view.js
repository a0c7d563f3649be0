// The plain site's markup.
import { element, escape, fill } from "../web/dom.js";
import { markdownRenderer } from "../web/markdown.js";

export const LAYOUT = `
  <div id="thread"></div>
  <div class="bar row">
    <textarea placeholder="Say something"></textarea>
    <button class="send">Send</button>
    <button class="stop" hidden>Stop</button>
  </div>`;

const render = markdownRenderer({
  code: (language, lines) =>
    `<pre><div class="row"><span>${language}</span><button>Copy code</button></div>` +
    `<code class="language-${language}">` +
    `${lines.map((line) => `<div class="line">${line}</div>`).join("")}</code></pre>`,
  citation: /\[\^(\d+)\]/y,
  cite([, number], sources) {
    const source = sources[number - 1];
    return source ? `<sup><a href="${escape(source.url)}">${number}</a></sup>` : "";
  },
});

// The stream marks a citation with private characters around its number; half a mark is not shown.
const withCitations = (text) => text.replace(/\ue200(\d+)\ue201/g, "[^$1]").replace(/\ue200.*/, "");

export function drawTurn(turn) {
  turn.nodes ??= [
    element(`<div class="user">${escape(turn.prompt)}</div>`),
    element('<div class="bot"><div></div><div></div><div></div><div></div></div>'),
  ];
  const [thinking, slot, footer, notice] = turn.nodes[1].children;
  const panel = `<details open><summary>Thoughts</summary>${render(turn.reasoning)}</details>`;
  fill(thinking, turn.reasoning ? panel : "");
  if (turn.text || slot.firstChild) {
    fill(slot, '<div class="body"></div>');
    fill(slot.firstChild, render(withCitations(turn.text), turn.sources));
  }
  const done = (turn.finished && !turn.error) || turn.falseFooter;
  fill(footer, done ? '<div class="actions"><button>Copy</button></div>' : "");
  fill(notice, turn.error ? `<div class="notice">${escape(turn.error)}</div>` : "");
}
