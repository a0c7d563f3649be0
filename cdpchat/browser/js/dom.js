// Looking things up. The files of this folder share one scope, in which `site` is the description.

const DIALOG = 'dialog, [role="dialog"], [role="alertdialog"], [aria-modal="true"]';

function rendered(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = element.parentElement;
  return getComputedStyle(element).display === "contents" && parent !== null && rendered(parent);
}

const visible = (element) =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true });

const enabled = (element) => !element.closest(':disabled, [aria-disabled="true"]');

const precedes = (a, b) =>
  Boolean(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);

const within = (element, selectors) => selectors.some((selector) => element.closest(selector));

/** The accepted matches of the first selector that has any. */
function find(selectors, accept = rendered) {
  for (const selector of selectors) {
    const found = [...document.querySelectorAll(selector)].filter((element) => accept(element));
    if (found.length) return found;
  }
  return [];
}

function outermost(elements) {
  const kept = [];
  for (const element of elements) if (!kept.at(-1)?.contains(element)) kept.push(element);
  return kept;
}

/** Whether the element is part of what was said, which may well look like a control or a wall. */
const inMessage = (element) => within(element, [...site.page.answer, ...site.page.question]);

/** Click as a mouse would, since some controls act on the press and not on the click. */
function click(element) {
  const target = element.closest('button, [role="button"]') ?? element;
  const options = { bubbles: true, cancelable: true, composed: true };
  target.dispatchEvent(new PointerEvent("pointerdown", options));
  target.dispatchEvent(new MouseEvent("mousedown", options));
  target.dispatchEvent(new PointerEvent("pointerup", options));
  target.dispatchEvent(new MouseEvent("mouseup", options));
  target.dispatchEvent(new MouseEvent("click", options));
}

/** The key of the first selector that this browser cannot parse. */
function badSelector() {
  const { sign_in, challenge, limit } = site.walls;
  const tables = { page: site.page, walls: { sign_in, challenge, limit } };
  for (const [table, hooks] of Object.entries(tables)) {
    for (const [key, selectors] of Object.entries(hooks)) {
      if (!Array.isArray(selectors)) continue;
      for (const [index, selector] of selectors.entries()) {
        try {
          document.createDocumentFragment().querySelector(selector);
        } catch {
          return `${table}.${key}[${index}]`;
        }
      }
    }
  }
  return null;
}
