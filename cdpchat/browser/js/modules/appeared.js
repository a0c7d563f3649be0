// All the text that a page shows after a probe, found with no selector. It is what selectors are
// checked against, so it must share no guess with the code that makes them.

import { drawnIn } from "./order.js";
import { seekLateRoots } from "./roots.js";
import { closest, isElement, parentOf, shownText } from "./tree.js";

const NOT_TEXT = "script, style, svg, textarea, select, nav, aside, [role=navigation], .katex, mjx-container, math";
const CONTROL = 'button, summary, [role="button"], [role="tab"], [role="tooltip"]';
export const THOUGHTS = 'details, [class*="think" i], [class*="thought" i], [class*="reasoning" i]';
const CODE = "pre, .cm-content, .CodeMirror-code, .view-lines";
const APART = ["composer", "reasoning", "citation", "code_language", "ignore", "file", "elsewhere", "report", "report_source", "notice"];
const SMALLER = 0.9;
const LABEL_LETTERS = 12;

/**
 * @typedef {object} Block
 * @property {Element} element
 * @property {string} text
 */

/** @param {string} text */
const lettersOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

/**
 * The blocks of text after the question, each with its kind.
 * @param {string} prompt
 * @param {string} before The page's text before the send.
 * @param {Record<string, string[]>} hooks Only those that keep things out of an answer are read.
 * @returns {{text: string, kind: "prose" | "item" | "furniture"}[]}
 */
export function appearedAfter(prompt, before, hooks) {
  seekLateRoots();
  const apart = APART.flatMap((key) => hooks[key]);
  const all = blocksIn(document.body);
  const asked = lettersOf(prompt);
  const question = questionAmong(all, asked);
  const later = all.slice(question ? all.indexOf(question) + 1 : 0);
  const [was, now] = [before, shownText(document.body)].map(lettersOf);
  const fresh = later.filter(({ text }) => now.split(lettersOf(text)).length > was.split(lettersOf(text)).length);
  // A list that drops its earlier turns makes a reply that repeats one of them look old.
  const blocks = question && 2 * sizeOf(fresh) < sizeOf(later) ? later : fresh;
  const main = blocks.filter(({ element }) => !isControl(element)).toSorted((a, b) => b.text.length - a.text.length);
  const usual = main.find(({ element }) => !closest(element, CODE))?.element;

  /** @param {Block} block */
  function kindOf({ element, text }) {
    const said = lettersOf(text);
    const repeats = asked.startsWith(said) || (said.includes(asked) && said.length <= asked.length + LABEL_LETTERS);
    const isTitle = repeats && element.localName !== "p";
    const isThought = closest(element, THOUGHTS) && !(question && closest(question.element, THOUGHTS));
    const isApart = isThought || apart.some((selector) => closest(element, selector));
    if (isTitle || isApart || isControl(element) || isLoneLink(element, said) || (usual && isBeside(element, [usual, question?.element]))) return "furniture";
    if (closest(element, CODE) || isItem(element, question?.element)) return "item";
    return usual && fontOf(element) < SMALLER * fontOf(usual) ? "furniture" : "prose";
  }
  return later.flatMap((block) => {
    const text = block.text.toWellFormed();
    if (blocks.includes(block)) return [{ text, kind: kindOf(block) }];
    return question ? [{ text, kind: /** @type {const} */ ("furniture") }] : [];
  });
}

/**
 * Each run of text that stands by itself, in the order on screen.
 * @param {Element} top
 */
function blocksIn(top) {
  /** @type {Block[]} */
  const blocks = [];
  /**
   * @param {Node} node
   * @param {Element} holder
   */
  function read(node, holder) {
    if (node.nodeType === Node.TEXT_NODE) {
      if (blocks.at(-1)?.element !== holder) blocks.push({ element: holder, text: "" });
      blocks[blocks.length - 1].text += node.textContent;
    } else if (isElement(node)) {
      const { display } = getComputedStyle(node);
      if (node.matches(`br, ${NOT_TEXT}`) || (display !== "contents" && !isLegible(node))) read(new Text("\n"), holder);
      else for (const child of drawnIn(node)) read(child, /^(inline|contents)$/.test(display) && !node.matches(CONTROL) ? holder : node);
    }
  }
  read(top, top);
  return blocks.filter(({ text }) => lettersOf(text));
}

/** @param {Element} element */
function isLegible(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  const { overflowX, overflowY, opacity } = getComputedStyle(element);
  const isFolded = (width <= 1 && overflowX !== "visible") || (height <= 1 && overflowY !== "visible");
  return !isFolded && (opacity !== "0" || element.getAnimations().length > 0);
}

/**
 * A title may show the prompt before the question does, and a reply may quote it.
 * @param {Block[]} blocks
 * @param {string} asked
 */
function questionAmong(blocks, asked) {
  const isCut = (/** @type {Element} */ element) => getComputedStyle(element).textOverflow === "ellipsis";
  const showing = blocks.filter(({ element, text }) => lettersOf(text).includes(asked) && !closest(element, "a") && !isCut(element));
  return showing.find(({ element }) => !closest(element, "header, h1, h2")) ?? showing.at(0);
}

/** @param {Block[]} blocks */
const sizeOf = (blocks) => blocks.reduce((sum, { text }) => sum + text.trim().length, 0);

/** @param {Element} element */
const fontOf = (element) => parseFloat(getComputedStyle(element).fontSize);

/** @param {Element} element */
function isControl(element) {
  const isClickable = getComputedStyle(element).cursor === "pointer" && !closest(element, `p, li, ${CODE}`);
  return isClickable || closest(element, `a, ${CONTROL}`) !== null;
}

/**
 * Whether a link is all of its text, outside any paragraph or list, as in a site's disclaimer.
 * @param {Element} element
 * @param {string} said
 */
function isLoneLink(element, said) {
  const isAll = (/** @type {Element} */ child) => child.localName === "a" && lettersOf(shownText(child)) === said;
  return !closest(element, "p, li, tr") && [...element.children].some(isAll);
}

/**
 * Whether it is in a list or a table, other than one whose rows are the thread's messages.
 * @param {Element} element
 * @param {Element | undefined} question
 */
function isItem(element, question) {
  const [own, theirs] = [element, question ?? null].map((each) => closest(each, "li, tr"));
  return own !== null && parentOf(own) !== (theirs && parentOf(theirs));
}

/**
 * Whether it is in another column of the page than the exchange.
 * @param {Element} element
 * @param {(Element | undefined)[]} exchange
 */
function isBeside(element, exchange) {
  const { left, right } = element.getBoundingClientRect();
  const places = exchange.flatMap((each) => (each?.ownerDocument === element.ownerDocument ? [each.getBoundingClientRect()] : []));
  const isOutside = places.every((place) => left > place.right) || places.every((place) => right < place.left);
  return places.length > 0 && isOutside && !closest(element, `table, ${CODE}`);
}
