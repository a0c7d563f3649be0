// The page as it is drawn, as one tree. A host holds its shadow root, a slot what is assigned to it,
// and a frame its document. These functions stand in for the DOM's own, and use those where they can.

import { hostOf, innerRoots } from "./roots.js";

const UNSAID = /^(style|script|template)$/;

/**
 * `holders` have another tree somewhere below them. With `slots`, some nodes are drawn out of place.
 * @type {{roots: unknown, holders: Set<Node>, slots: boolean}}
 */
let seams = { roots: null, holders: new Set(), slots: false };

function currentSeams() {
  const roots = innerRoots();
  if (roots === seams.roots) return seams;
  const slots = roots.flatMap((root) => ("host" in root && root.host.firstChild ? [...root.querySelectorAll("slot")] : []));
  /** @type {Set<Node>} */
  const holders = new Set();
  for (const seam of [...roots.map(hostOf), ...slots]) {
    for (let each = seam; each && !holders.has(each); each = parentOf(each)) holders.add(each);
  }
  return (seams = { roots, holders, slots: slots.length > 0 });
}

/**
 * Whether all that is drawn in an element is in its own tree.
 * @param {Node} node
 */
export const isSeamless = (node) => !currentSeams().holders.has(node);

/**
 * @param {Node} node
 * @returns {node is Element} `instanceof` would deny that of an element in a frame.
 */
export const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;

/**
 * @param {Node | null | undefined} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  if (!node) return null;
  return /** @type {Element} */ (node).assignedSlot ?? node.parentElement ?? hostOf(node.parentNode ?? node);
}

/**
 * An element and all that hold it, innermost first.
 * @param {Element | null | undefined} element
 */
export function ancestry(element) {
  const found = [];
  for (let each = element; each; each = parentOf(each)) found.push(each);
  return found;
}

/**
 * The nodes that are drawn in an element. What a frame shows is no part of the text around it, so
 * only `childrenOf` enters frames.
 * @param {Element} element
 * @returns {Node[]}
 */
export function nodesIn(element) {
  const assigned = element.localName === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : [];
  return assigned.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
export function childrenOf(element) {
  const page = /** @type {HTMLIFrameElement} */ (element).contentDocument?.documentElement;
  return page ? [page] : nodesIn(element).filter(isElement);
}

/**
 * As `textContent`.
 * @param {Node | null | undefined} node
 * @returns {string}
 */
export function textIn(node) {
  if (!node || !isElement(node) || isSeamless(node)) return node?.textContent ?? "";
  const isSaid = (/** @type {Node} */ each) => (isElement(each) ? !UNSAID.test(each.localName) : each.nodeType === Node.TEXT_NODE);
  return nodesIn(node).filter(isSaid).map(textIn).join("");
}

/**
 * As `innerText`, and with the text of frames.
 * @param {Node} node
 * @returns {string}
 */
export function shownText(node) {
  if (!isElement(node)) return node.nodeType === Node.TEXT_NODE ? (node.textContent ?? "") : "";
  const { display } = getComputedStyle(node);
  if (display === "none") return "";
  const inside = () => ("contentDocument" in node ? childrenOf(node) : nodesIn(node)).map(shownText).join("");
  const text = isSeamless(node) ? (/** @type {HTMLElement} */ (node).innerText ?? "") : inside();
  return /^(inline|contents)/.test(display) ? text : `\n${text}\n`;
}

/**
 * @param {Element | null | undefined} outer
 * @param {Node | null | undefined} node
 */
export function contains(outer, node) {
  if (!outer || !node) return false;
  return outer.contains(node) || (!isSeamless(outer) && ancestry(parentOf(node)).includes(outer));
}

/**
 * Whether `a` comes before `b` in the tree, or holds it.
 * @param {Element} a
 * @param {Element} b
 */
export function comesFirst(a, b) {
  const { holders, slots } = currentSeams();
  if (!holders.size || (!slots && a.getRootNode() === b.getRootNode())) return isFollowedBy(a, b);
  const [ours, theirs] = [a, b].map((each) => ancestry(each).reverse());
  const fork = ours.findIndex((each, depth) => each !== theirs[depth]);
  if (fork < 0) return a !== b;
  return fork < theirs.length && isFollowedBy(ours[fork], theirs[fork]);
}

/**
 * @param {Element} a
 * @param {Element} b
 */
const isFollowedBy = (a, b) => Boolean(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);

/**
 * As `matches`, but that a space in a selector reaches from one tree into another.
 * @param {Element} element
 * @param {string} selector
 * @returns {boolean}
 */
export function matches(element, selector) {
  if (element.matches(selector)) return true;
  if (!currentSeams().slots && element.getRootNode() === document) return false;
  return stepsOf(selector).some(({ around, last }) => around && element.matches(last) && closest(parentOf(element), around));
}

/**
 * @param {Element | null | undefined} element
 * @param {string} selector
 * @returns {Element | null}
 */
export function closest(element, selector) {
  const { holders, slots } = currentSeams();
  if (!element || !holders.size || (!slots && element.getRootNode() === document)) return element?.closest(selector) ?? null;
  return ancestry(element).find((each) => matches(each, selector)) ?? null;
}

/**
 * As `querySelectorAll`, in the whole page or inside an element.
 * @param {string} selector
 * @param {Element | Document | null} [top]
 * @returns {Element[]}
 */
export function queryAll(selector, top = document) {
  if (!top) return [];
  const { holders, slots } = currentSeams();
  const own = [...top.querySelectorAll(selector)];
  if (isElement(top) ? !holders.has(top) : !holders.size) return own;
  const ends = stepsOf(selector).map(({ last }) => last).join(",");
  const trees = slots ? [document, ...innerRoots()] : innerRoots();
  const fits = (/** @type {Element} */ each) => each !== top && (!isElement(top) || contains(top, each)) && matches(each, selector);
  const deep = trees.flatMap((root) => [...root.querySelectorAll(ends)]).filter(fits);
  return deep.length ? [...new Set([...own, ...deep])].sort((a, b) => (comesFirst(a, b) ? -1 : 1)) : own;
}

/**
 * @param {string} selector
 * @param {Element} top
 * @returns {Element | null}
 */
export const query = (selector, top) => (isSeamless(top) ? top.querySelector(selector) : (queryAll(selector, top)[0] ?? null));

/** The element that has the focus, in whichever tree. */
export function focused() {
  let element = document.activeElement;
  for (;;) {
    const within = (element?.shadowRoot ?? /** @type {HTMLIFrameElement | null} */ (element)?.contentDocument)?.activeElement;
    if (!within) return element;
    element = within;
  }
}

// An escape, a string, a combinator or comma with the space around it, or any one character.
const TOKEN = /\\[\da-f]{1,6}\s?|\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\s*[>+~,]\s*|\s+|./gis;
/** @type {Map<string, {around: string, last: string}[]>} */
const parsed = new Map();

/**
 * Each selector of a list, cut at its last descendant combinator.
 * @param {string} selector
 */
function stepsOf(selector) {
  const known = parsed.get(selector);
  if (known) return known;
  const steps = [{ around: "", last: "" }];
  let depth = 0;
  for (const token of selector.trim().match(TOKEN) ?? []) {
    const step = steps[steps.length - 1];
    depth += Number(token === "(" || token === "[") - Number(token === ")" || token === "]");
    if (!depth && token.trim() === ",") steps.push({ around: "", last: "" });
    else if (!depth && !token.trim()) Object.assign(step, { around: `${step.around} ${step.last}`.trim(), last: "" });
    else step.last += token;
  }
  parsed.set(selector, steps);
  return steps;
}
