// The trees of a page: its document, its open shadow roots, and its frames of the same origin.
// They are found in what the page adds, and by a walk of the whole page now and then.

/** @typedef {Document | ShadowRoot} Root */

const EVERY_CHANGE = { subtree: true, childList: true, characterData: true, attributes: true };
const WALK_MS = 500;

/**
 * Each tree but the document, by the element that shows it. A frame of another origin has none.
 * @type {Map<Element, Root | null>}
 */
const inner = new Map();
/** @type {Set<(root: Root) => void>} */
const followers = new Set();
const finder = new MutationObserver(takeIn);
/** @type {AbortController | null} */
let finding = null;
/** @type {Root[] | null} */
let listed = null;

/** Every tree but the document. The list is a new one whenever nodes have come or gone. */
export function innerRoots() {
  if (!finding) start();
  takeIn(finder.takeRecords());
  return (listed ??= [...inner.values()].filter((root) => root !== null));
}

/** Walk the whole page again. No event tells when an element that is there already gets a shadow root. */
export function seekLateRoots() {
  for (const root of [document, ...innerRoots()]) explore(root);
}

/**
 * @param {Node} root
 * @returns {Element | null}
 */
export function hostOf(root) {
  if (root === document) return null;
  if (root.nodeType === Node.DOCUMENT_NODE) return /** @type {Document} */ (root).defaultView?.frameElement ?? null;
  return root.nodeType === Node.DOCUMENT_FRAGMENT_NODE ? (/** @type {ShadowRoot} */ (root).host ?? null) : null;
}

/**
 * Call `visit` with each tree that there is, and each that comes, until `signal` says to stop.
 * @param {(root: Root) => void} visit
 * @param {AbortSignal} signal
 */
export function inEveryRoot(visit, signal) {
  if (signal.aborted) return;
  for (const root of [document, ...innerRoots()]) visit(root);
  followers.add(visit);
  signal.addEventListener("abort", () => followers.delete(visit) && restIfIdle());
}

/**
 * Hear of every change in every tree. A tree that comes counts as a change of its host.
 * @param {(changes: {target: Node}[]) => void} hear
 * @param {AbortSignal} signal
 */
export function watchChanges(hear, signal) {
  const observer = new MutationObserver(hear);
  let isLate = false;
  inEveryRoot((root) => {
    observer.observe(root, EVERY_CHANGE);
    if (isLate) queueMicrotask(() => signal.aborted || hear([{ target: root }]));
  }, signal);
  isLate = true;
  signal.addEventListener("abort", () => observer.disconnect());
  return observer;
}

/**
 * Hear of the user's input before the page does, in whichever frame.
 * @param {string[]} types
 * @param {(event: any, target: Element) => void} hear `target` may lie in a shadow root.
 * @param {AbortSignal} signal
 */
export function watchInput(types, hear, signal) {
  /** @param {Event} event */
  const listener = (event) => hear(event, /** @type {Element} */ (event.composedPath()[0]));
  inEveryRoot((root) => {
    const view = "defaultView" in root ? root.defaultView : null;
    for (const type of types) view?.addEventListener(type, listener, { capture: true, signal });
  }, signal);
}

function start() {
  finding = new AbortController();
  const walks = setInterval(seekLateRoots, WALK_MS);
  finding.signal.addEventListener("abort", () => clearInterval(walks));
  enter(document);
  restIfIdle();
}

/** Nothing of ours may run in a page between turns. */
function restIfIdle() {
  setTimeout(() => {
    if (followers.size) return;
    finding?.abort();
    finder.disconnect();
    inner.clear();
    finding = listed = null;
  });
}

/** @param {MutationRecord[]} changes */
function takeIn(changes) {
  for (const { addedNodes } of changes) {
    for (const node of addedNodes) if (node.nodeType === Node.ELEMENT_NODE && node.isConnected) explore(node);
  }
  if (changes.length && inner.size) prune();
}

function prune() {
  for (const host of inner.keys()) {
    const owner = host.ownerDocument;
    if (!host.isConnected || (owner !== document && !hostOf(owner))) inner.delete(host);
  }
  listed = null;
}

/** @param {Root} root */
function enter(root) {
  finder.observe(root, { subtree: true, childList: true });
  root.addEventListener("load", onLoad, { capture: true, signal: finding?.signal });
  for (const visit of followers) visit(root);
  explore(root);
}

/** @param {Event} event */
function onLoad(event) {
  const element = /** @type {Element} */ (event.target);
  // A frame that is written anew keeps its document, but not our listeners.
  if (!inner.delete(element)) return;
  examine(element);
  prune();
}

/** @param {Node} top */
function explore(top) {
  if (top.nodeType === Node.ELEMENT_NODE) examine(/** @type {Element} */ (top));
  const all = /** @type {Element} */ (top).querySelectorAll("*");
  for (let index = 0; index < all.length; index++) examine(all[index]);
}

/** @param {Element} element */
function examine(element) {
  const root = element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument;
  if (root === undefined || inner.get(element) === root) return;
  inner.set(element, root);
  listed = null;
  if (root) enter(root);
}
