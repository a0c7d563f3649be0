// Finds what may be content with no text, in an answer and around its parts. Only sizes are judged
// here. The rest is up to `markdown/leftovers.py`, which reads saved pages too.

import { precedes } from "./order.js";
import { childrenOf, closest, contains, matches, parentOf, queryAll, textIn } from "./tree.js";

const MEDIA = "iframe, embed, object, canvas, svg, video, audio";
const FIGURE = '[role="img"], [role="figure"], [role="application"], [role="graphics-document"], img';
const FORMULA = ".katex, mjx-container";
const SHAPES = "circle, ellipse, image, line, path, polygon, polyline, rect";
const ICON_PX = 48;
const LINE_PX = 32;
const ENOUGH_SHAPES = 8;
const SOURCE_CHARS = 100_000;

/** @param {Element} element */
export const isMedia = (element) => element.matches(MEDIA);

/**
 * Whether a medium takes more room than an icon does.
 * @param {Element} medium
 */
export function isOnShow(medium) {
  if (medium.localName === "audio") return medium.matches("[controls], [src], :has(source)");
  if (medium.localName === "svg") {
    // Measuring makes the browser lay out the page, and most icons say what they are.
    const isIcon = Number(medium.getAttribute("width") || Infinity) <= ICON_PX;
    if (isIcon || !medium.firstElementChild || closest(medium, FORMULA)) return false;
  }
  return medium.checkVisibility({ visibilityProperty: true }) && !isSmall(medium);
}

/**
 * The room that a picture, a canvas or a custom element with no text takes. Null for anything else.
 * `mayGrow` says that this can change with no mutation.
 * @param {Element} element
 * @param {string[]} chips The selectors of citations, whose icons are many and need no measuring.
 */
export function roomOf(element, chips) {
  if (!(mayBeWidget(element) || element.localName === "canvas")) return null;
  if (element.matches('img[src*="favicon"]') || chips.some((chip) => closest(element, chip))) return null;
  const { width, height } = element.getBoundingClientRect();
  const mayGrow = "complete" in element ? !element.complete : element.shadowRoot !== null;
  return { width: Math.round(width), height: Math.round(height), isSmall: isSmall(element), mayGrow };
}

/**
 * As much of a drawing's inside as tells it from an icon.
 * @param {Element} svg
 */
export function sketchOf(svg) {
  /** @param {string} selector */
  const count = (selector) => Math.min(queryAll(selector, svg).length, ENOUGH_SHAPES);
  return "<text></text>".repeat(count("text, foreignObject")) + "<path></path>".repeat(count(SHAPES));
}

/**
 * The texts in a hidden element that may be the source of a drawing near it.
 * @param {Element} hidden
 */
export function sourcesIn(hidden) {
  const near = parentOf(parentOf(hidden)) ?? parentOf(hidden);
  if (!queryAll("svg, canvas", near).some(isOnShow)) return [];
  const holders = queryAll("pre:not(:has(code)), code, textarea, .cm-content", hidden);
  return (holders.length ? holders : [hidden])
    .map((holder) => {
      const lines = queryAll(".cm-line", holder).map(textIn);
      return holder.querySelector(".cm-gap") ? "" : lines.join("\n") || textIn(holder);
    })
    .filter((text) => text.trim() && text.length <= SOURCE_CHARS);
}

/**
 * Whether an element shows a medium or one of the site's cards.
 * @param {Element} root
 * @param {string[]} cards Their selectors.
 */
function showsMedia(root, cards) {
  const isCard = cards.some((selector) => matchesIn(root, selector).length > 0);
  return isCard || matchesIn(root, MEDIA).some(isOnShow);
}

/**
 * Whether a part of an answer may show more than its text.
 * @param {Element} part
 * @param {string[]} cards
 */
export function showsMore(part, cards) {
  const isWidget = (/** @type {Element} */ e) => mayBeWidget(e) && !e.matches('img[src^="http"]');
  return showsMedia(part, cards) || matchesIn(part, "*").some((e) => isWidget(e) && !isSmall(e));
}

/**
 * @typedef {object} Turn
 * @property {Element[]} parts
 * @property {Element | null} question
 * @property {string[]} answer The selectors of an answer, and of the message around its parts.
 * @property {string[]} cards
 * @property {Element[]} foreign The message box, and every other message.
 * @property {Element} [row] Where to look, if that is known.
 */

/**
 * The elements around an answer's parts that may hold more of it. Those `among` the parts may hold
 * text, too. `markdown/surroundings.py` does the same for a saved page.
 * @param {Turn} turn
 * @returns {{element: Element, role: "among" | "beside"}[]}
 */
export function surroundingsOf({ parts, question, answer, cards, foreign, row }) {
  const [first, last] = [parts[0], parts[parts.length - 1]];
  const message = messageAround(first, answer, foreign);
  const top = row ?? commonAncestor([question ?? message, last]);
  if (!top) return [];
  const isThread = top.matches("body, main") || foreign.some((e) => e !== question && contains(top, e));
  return [...branchesOff(top, parts)].flatMap((element) => {
    if (foreign.some((other) => contains(element, other))) return [];
    if (question && !precedes(question, element)) return [];
    const isAmong = contains(message, element) || (precedes(first, element) && precedes(element, last));
    if (!isAmong && isThread && parentOf(element) === top && precedes(last, element)) return [];
    const isFilled = () => textIn(element).trim() || matchesIn(element, "img, textarea").length;
    if (isAmong && (isFilled() || showsMore(element, cards))) {
      return [{ element, role: /** @type {"among" | "beside"} */ ("among") }];
    }
    return showsMedia(element, cards) ? [{ element, role: "beside" }] : [];
  });
}

/**
 * The largest element around a part that is still one answer.
 * @param {Element} part
 * @param {string[]} answer
 * @param {Element[]} foreign
 */
export function messageAround(part, answer, foreign) {
  let message = part;
  for (let e = parentOf(part); e; e = parentOf(e)) {
    const around = e;
    if (foreign.some((other) => contains(around, other))) break;
    if (answer.some((selector) => matches(around, selector))) message = around;
  }
  return message;
}

/**
 * @param {Element} parent
 * @param {Element[]} parts
 * @returns {Generator<Element>}
 */
function* branchesOff(parent, parts) {
  if (parts.includes(parent)) return;
  for (const child of childrenOf(parent)) {
    if (parts.some((part) => contains(child, part))) yield* branchesOff(child, parts);
    else yield child;
  }
}

/** @param {[Element, Element]} elements */
function commonAncestor([one, other]) {
  /** @type {Element | null} */
  let around = one;
  while (around && !contains(around, other)) around = parentOf(around);
  return around;
}

/** @param {Element} element */
const mayBeWidget = (element) =>
  (element.localName.includes("-") || element.matches(FIGURE)) &&
  !textIn(element).trim() &&
  !closest(element, `${FORMULA}, svg`);

/** @param {Element} element */
function isSmall(element) {
  const { width, height } = element.getBoundingClientRect();
  // A frame has no height until its page has loaded, which in a hidden tab may be never.
  const isFlat = height <= LINE_PX && element.localName !== "iframe";
  return isFlat || Math.max(width, height) <= ICON_PX;
}

/**
 * @param {Element} root
 * @param {string} selector
 */
const matchesIn = (root, selector) => [
  ...(matches(root, selector) ? [root] : []),
  ...queryAll(selector, root),
];
