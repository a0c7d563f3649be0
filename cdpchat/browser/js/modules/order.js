// The order on screen. A thread may be laid out against the order of its document.

import { ancestry, childrenOf, comesFirst, contains, isElement, isSeamless, nodesIn, parentOf } from "./tree.js";

/**
 * The containers that draw their children in another order, each with that order.
 * @type {Map<Element, Element[]>}
 */
let rearranged = new Map();
/**
 * The place of each of their children in that order.
 * @type {Map<Element, number>}
 */
let places = new Map();

/**
 * The messages as they follow each other on screen. Later calls go by the layout found here.
 * @param {Element[]} messages In document order.
 */
export function arrange(messages) {
  rearranged = new Map();
  const around = new Set([messages[0], messages.at(-1)].flatMap(ancestry));
  for (const element of around) {
    const parent = boxAround(element);
    if (parent && !rearranged.has(parent) && isOutOfPlace(element, parent)) {
      rearranged.set(parent, fromTheTop(parent));
    }
  }
  places = new Map([...rearranged.values()].flatMap((row) => row.map((child, place) => [child, place])));
  return inOrder(messages);
}

/** @param {Element[]} elements In document order. */
export function inOrder(elements) {
  return rearranged.size ? elements.toSorted((a, b) => (precedes(a, b) ? -1 : 1)) : elements;
}

/**
 * Whether `a` comes before `b` on screen, or holds it.
 * @param {Element} a
 * @param {Element} b
 */
export function precedes(a, b) {
  for (const parent of rearranged.keys()) {
    if (!contains(parent, a) || !contains(parent, b)) continue;
    const [first, second] = [a, b].map((each) => placeIn(parent, each));
    if (first !== second) return first < second;
  }
  return comesFirst(a, b);
}

/**
 * The elements that come after `start` and before `end`. Null is the page's edge.
 * @param {Element | null} start
 * @param {Element | null} end
 * @param {(element: Element) => boolean} skips Whether to pass over an element and all in it.
 */
export function between(start, end, skips) {
  const found = [];
  let element = start ? after(start) : document.documentElement;
  while (element && element !== end) {
    const enters = !skips(element) || contains(element, end);
    if (enters) found.push(element);
    const inside = enters ? (rearranged.get(element)?.[0] ?? firstIn(element)) : null;
    element = inside ?? after(element);
  }
  return found;
}

/**
 * The nodes in an element, or the document in a frame, as they follow each other on screen.
 * @param {Element} parent
 * @returns {Node[]}
 */
export function drawnIn(parent) {
  if ("contentDocument" in parent) return childrenOf(parent);
  const [nodes, box] = [nodesIn(parent), isBoxless(parent) ? boxAround(parent) : parent];
  const children = nodes.filter(isElement);
  const isBlocks = children.length > 1 && nodes.every((node) => node.nodeType !== Node.TEXT_NODE || !node.textContent?.trim());
  if (!isBlocks || !box || !children.some((child) => isOutOfPlace(child, box))) return nodes;
  const row = fromTheTop(box);
  const place = new Map(children.map((child) => [child, row.findIndex((each) => contains(child, each))]));
  return children.sort((a, b) => (place.get(a) ?? 0) - (place.get(b) ?? 0));
}

/**
 * Whether two elements stand next to each other, and not one below the other.
 * @param {Element} a
 * @param {Element} b
 */
export function sideBySide(a, b) {
  const [one, other] = [a, b].map((each) => each.getBoundingClientRect());
  const apart = one.right <= other.left + 1 || other.right <= one.left + 1;
  return apart && Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 4;
}

/**
 * @param {Element} parent
 * @param {Element} element Somewhere inside it.
 */
function placeIn(parent, element) {
  const path = ancestry(element);
  const child = path.slice(0, path.indexOf(parent)).findLast((each) => places.has(each));
  return (child && places.get(child)) ?? -1;
}

/**
 * A slot takes no room of its own: what is in it is laid out by the element around it.
 * @param {Element} element
 */
const isBoxless = (element) => element.localName === "slot";

/**
 * @param {Element} element
 * @returns {Element | null}
 */
function boxAround(element) {
  const parent = parentOf(element);
  return parent && isBoxless(parent) ? boxAround(parent) : parent;
}

/**
 * @param {Element} parent
 * @returns {Element[]}
 */
const boxesIn = (parent) => childrenOf(parent).flatMap((child) => (isBoxless(child) ? boxesIn(child) : [child]));

/** @param {Element} parent */
const firstIn = (parent) => (isSeamless(parent) ? parent.firstElementChild : (childrenOf(parent)[0] ?? null));

/**
 * @param {Element} element
 * @returns {Element | null}
 */
function after(element) {
  const place = places.get(element);
  const parent = place === undefined ? parentOf(element) : boxAround(element);
  if (!parent) return null;
  const row = place === undefined ? isBoxless(parent) && childrenOf(parent) : rearranged.get(parent);
  const next = row ? row[(place ?? row.indexOf(element)) + 1] : element.nextElementSibling;
  return next ?? after(parent);
}

/**
 * Styles decide this, and not positions, since a message may be sliding into its place.
 * @param {Element} element
 * @param {Element} parent
 */
function isOutOfPlace(element, parent) {
  const [own, around] = [element, parent].map((each) => getComputedStyle(each));
  const lookalike = [element.previousElementSibling, element.nextElementSibling].some(
    (sibling) => sibling?.className === element.className,
  );
  return isReversed(around) || own.order !== "0" || (own.position === "absolute" && lookalike);
}

/** @param {CSSStyleDeclaration} style */
function isReversed({ display, flexDirection, transform }) {
  const upsideDown = transform !== "none" && new DOMMatrix(transform).d < 0;
  return upsideDown || (display.endsWith("flex") && flexDirection === "column-reverse");
}

/** @param {Element} parent */
function fromTheTop(parent) {
  const children = boxesIn(parent);
  if (isReversed(getComputedStyle(parent))) return children.reverse();
  const tops = new Map(children.map((child) => [child, child.getBoundingClientRect().top]));
  return children.sort((a, b) => (tops.get(a) ?? 0) - (tops.get(b) ?? 0));
}
