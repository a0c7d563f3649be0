// The answer as the user sees it: as HTML for the Markdown converter, or as bare passages.

import { documentOf } from "./modules/editors.js";
import { isMedia, isOnShow, roomOf, showsMore, sketchOf, sourcesIn, surroundingsOf } from "./modules/leftovers.js";
import { isSeamless } from "./modules/tree.js";

const VOID = /^(br|hr|img|input|col|embed|wbr)$/;
const NEVER_PROSE = /^(style|svg|template|noscript)$/;
const BLOCK =
  /^(p|div|h[1-6]|ul|ol|li|dl|dt|dd|pre|blockquote|hr|table|tr|td|th|figure|details|section|article)$/;
const PROSE = ":scope > :is(p, h1, h2, h3, h4, h5, h6, ul, ol)";
// Formulas keep their source in nodes that are never drawn.
const TEX_SOURCE = 'math, .katex-mathml, mjx-assistive-mml, script[type^="math/tex"]';
const NOT_WORDS = `button, [role="button"], [aria-hidden="true"], .sr-only, script, .katex, mjx-container, [data-math], math`;

// Marks HTML that may change with no mutation, as an editor's document does, or a picture's size.
const UNSETTLED = "<!--unsettled-->";
const LABEL_CHARS_AMONG = 20;

const NOT_PROSE_ROLES = ["reasoning", "citation", "code-language", "ignore", "display-math", "file", "elsewhere"];

const roleOf = (element) =>
  Object.keys(site.roles).find((role) => site.roles[role].some((s) => matches(element, s)));

/** Some renderers give emphasis by a style alone. */
function styleRoleOf(element) {
  if (element.localName !== "span" || closest(element, "pre, code, a, .katex")) return "";
  const [own, around] = [element, parentOf(element)].map((each) => getComputedStyle(each));
  if (own.display !== "inline") return "";
  if (own.fontWeight >= 600 && around.fontWeight < 600) return "strong";
  return own.fontStyle === "italic" && around.fontStyle !== "italic" ? "emphasis" : "";
}

function toHtml(node) {
  if (node.nodeType === Node.TEXT_NODE) return escapeHtml(node.data.toWellFormed());
  if (node.nodeType !== Node.ELEMENT_NODE) return "";
  if (isMedia(node)) return isOnShow(node) ? wrap(node, [], node.localName === "svg" ? sketchOf(node) : "") : "";
  if (NEVER_PROSE.test(node.localName)) return "";
  if (node.matches(TEX_SOURCE)) return node.outerHTML;
  if (node.matches(".katex-html") && parentOf(node).querySelector("annotation")) return "";
  if (getComputedStyle(node).display === "none") {
    return sourcesIn(node).map((text) => `<pre hidden>${escapeHtml(text.toWellFormed())}</pre>`).join("");
  }
  if (node.localName === "slot") return nodesIn(node).map(toHtml).join("");
  if (node.localName === "textarea") return rendered(node) ? wrap(node, [new Text(node.value)]) : "";
  const editor = documentOf(node);
  if (!editor) return wrap(node, nodesIn(node));
  // The comments are for `cachedHtml`, and for `Page.read_editors`.
  if (editor.text !== null) return wrap(node, [new Text(`${editor.text.replace(/\n$/, "")}\n`)], UNSETTLED);
  const gap = editor.isCut ? '<div class="cm-gap"></div>' : "";
  return wrap(node, nodesIn(node), gap + UNSETTLED + (editor.unasked ? "<!--unread-->" : ""));
}

function wrap(element, children, more = "") {
  const tag = element.localName;
  const { display, whiteSpace } = getComputedStyle(element);
  const attributes = Object.fromEntries([...element.attributes].map((a) => [a.name, a.value]));
  for (const name of ["href", "src"]) {
    if (name in attributes && typeof element[name] === "string") attributes[name] = element[name];
  }
  const room = roomOf(element, site.page.citation);
  attributes.style = [
    room && !room.isSmall && `width:${room.width}px;height:${room.height}px`,
    tag === "svg" && element.style.width && `width:${element.style.width};height:${element.style.height}`,
    // Monaco's lines lie in any order, and only these tell which are missing.
    element.matches(".view-line, .view-lines, .overflow-guard") && `top:${element.style.top};height:${element.style.height}`,
    /^(pre|break-spaces)/.test(whiteSpace) && "white-space:pre-wrap",
    !BLOCK.test(tag) && /^(block|flex|grid|table-row)$/.test(display) && "display:block",
    element.style?.textAlign && `text-align:${element.style.textAlign}`,
  ]
    .filter(Boolean)
    .join(";");
  attributes["data-cdpchat"] = roleOf(element) ?? (room?.isSmall ? "small" : styleRoleOf(element));
  if (tag === "input" && element.type === "text") attributes.value = element.value;
  if (element.checked) attributes.checked = "checked";
  const written = Object.entries(attributes)
    .filter(([name, value]) => value !== "" || !/^(style|data-cdpchat)$/.test(name))
    .map(([name, value]) => ` ${name}="${escapeHtml(value)}"`);
  const open = `${room?.isSmall && room.mayGrow ? UNSETTLED : ""}<${tag}${written.join("")}>`;
  return VOID.test(tag) ? open : `${open}${children.map(toHtml).join("")}${more}</${tag}>`;
}

/** HTML by block, so that a long answer costs only its changed blocks. */
let htmlCache = new WeakMap();

function forgetHtml(mutations) {
  for (const { target } of mutations) {
    for (let node = target; node; node = parentOf(node)) htmlCache.delete(node);
  }
}

function cachedHtml(element) {
  const html = htmlCache.get(element) ?? toHtml(element);
  if (!html.includes(UNSETTLED)) htmlCache.set(element, html);
  return html;
}

/** The element whose children are the answer's paragraphs, if no other text lies around it. */
function proseContainer(part) {
  for (let element = part; element && !roleOf(element); ) {
    if (isSeamless(element) && element.querySelector(PROSE)) return element.matches("div, span, article, section") ? element : null;
    const children = nodesIn(element).filter((n) => n.nodeType === 1 || n.data?.trim());
    element = children.length === 1 && children[0].matches?.("div, span") ? children[0] : null;
  }
  return null;
}

function blocksOf(part) {
  const container = proseContainer(part);
  if (!container) return [cachedHtml(part)];
  const blocks = [];
  let inline = [];
  const endInline = () => {
    if (inline.some((node) => node.nodeType === 1 || node.data.trim())) {
      blocks.push(wrap(container, inline));
    }
    inline = [];
  };
  for (const node of nodesIn(container)) {
    if (BLOCK.test(node.localName ?? "")) {
      endInline();
      blocks.push(cachedHtml(node));
    } else if (node.nodeType !== Node.COMMENT_NODE) {
      inline.push(node);
    }
  }
  endInline();
  return blocks;
}

const cardSelectors = () => [...site.page.elsewhere, ...site.page.file];

/** What else the turn shows, around the parts of its answer. */
function extrasOf(parts) {
  const ours = (card) => rendered(card) && hasChanged(card) && inOwnTurn(card, parts);
  const cards = [site.page.elsewhere, site.page.file].flatMap((selectors) => find(selectors, ours));
  const question = [turn.recall ? seen.recalled?.question : seen.question].find((each) => each?.isConnected) ?? null;
  const others = [...allQuestions(), ...allAnswers(), ...ownReport(), question, nextTurn(), locateComposer().box];
  const foreign = others.filter((other) => other && !parts.includes(other));
  const around = parts.length ? surroundingsOf({ parts, question, answer: [...site.page.answer, ...site.page.message], cards: cardSelectors(), foreign }) : [];
  const extras = [...around.filter(({ element }) => beforeNextTurn(element))];
  for (const element of cards) {
    const taken = [...parts, ...extras.map((extra) => extra.element)];
    if (!taken.some((each) => contains(each, element) || contains(element, each))) extras.push({ element, role: "beside" });
  }
  return extras;
}

/** The answer's blocks, with the extras at their places. */
function turnBlocks(parts, extras = extrasOf(parts)) {
  const all = [...parts.map((element) => ({ element })), ...extras];
  if (extras.length) all.sort((a, b) => (precedes(a.element, b.element) ? -1 : 1));
  return all.flatMap(({ element, role }) =>
    role ? [`<div data-cdpchat="${role}">${cachedHtml(element)}</div>`] : blocksOf(element),
  );
}

/** The blocks, if they may show more than text. A healthy answer from the wire is spared them. */
function blocksBeyondText(parts) {
  const extras = extrasOf(parts);
  const shown = [...parts, ...extras.map((extra) => extra.element)];
  const mayBeCard = ({ element, role }) =>
    role === "among" && (element.querySelector("textarea") || passagesOf([element]).join("").length > LABEL_CHARS_AMONG);
  if (!extras.some(mayBeCard) && !shown.some((element) => showsMore(element, cardSelectors()))) return [];
  htmlCache = new WeakMap();
  return turnBlocks(parts, extras);
}

/** Plain text by block. Whatever is not the answer's own words leaves a line break. */
function passagesOf(parts, byTextNode = false) {
  const skipped = [NOT_WORDS, ...NOT_PROSE_ROLES.flatMap((role) => site.roles[role])].join(",");
  const passages = [""];
  function read(node) {
    if (node.nodeType === Node.TEXT_NODE) {
      passages[passages.length - 1] += node.data;
      if (byTextNode) passages.push("");
    } else if (node.nodeType !== Node.ELEMENT_NODE) {
      return;
    } else if (node.localName === "br" || NEVER_PROSE.test(node.localName) || matches(node, skipped) || !rendered(node)) {
      passages[passages.length - 1] += "\n";
    } else {
      const block = BLOCK.test(node.localName);
      if (block) passages.push("");
      nodesIn(node).forEach(read);
      if (block) passages.push("");
    }
  }
  parts.forEach(read);
  return passages.filter((passage) => passage.trim());
}
