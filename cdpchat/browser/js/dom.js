// Looking things up. The files of this folder share one scope, in which `site` is the description.

import { arrange, between, inOrder, precedes } from "./modules/order.js";
import { inEveryRoot, watchChanges, watchInput } from "./modules/roots.js";
import { closest, contains, focused, matches, nodesIn, parentOf, query, queryAll, shownText, textIn } from "./modules/tree.js";

const BUTTON = 'button, [role="button"]';
const DIALOG = 'dialog, [role="dialog"], [role="alertdialog"], [aria-modal="true"]';

function rendered(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return getComputedStyle(element).display === "contents" && parent !== null && rendered(parent);
}

const visible = (element) =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true });

const enabled = (element) =>
  !closest(element, ':disabled, [aria-disabled="true"]') &&
  ![...element.classList].some((name) => name.endsWith("--disabled"));

const within = (element, selectors) => selectors.some((selector) => closest(element, selector));

/** The accepted matches of the first selector that has any. */
function find(selectors, accept = rendered) {
  for (const selector of selectors) {
    const found = queryAll(selector).filter((element) => accept(element));
    if (found.length) return found;
  }
  return [];
}

function outermost(elements) {
  const kept = [];
  for (const element of elements) if (!contains(kept.at(-1), element)) kept.push(element);
  return kept;
}

/** Whether the element is part of what was said, which may well look like a control or a wall. */
const inMessage = (element) => within(element, [...site.page.answer, ...site.page.question]);

/** Resolves to the probe's result once that is true, or after `ms`. Mutations prompt each look. */
function until(probe, ms) {
  return new Promise((resolve) => {
    const waiting = new AbortController();
    const timer = setTimeout(() => check(true), ms);
    function check(last) {
      const result = probe();
      if (!result && !last) return;
      waiting.abort();
      clearTimeout(timer);
      resolve(result);
    }
    watchChanges(() => check(false), waiting.signal);
    check(false);
  });
}

function onlyButtonIn(element) {
  const buttons = element.matches("[role]") ? [] : queryAll(BUTTON, element);
  return buttons.length === 1 ? buttons[0] : null;
}

let clicking = false;

/** Click as a mouse would, since some controls act on the press and not on the click. */
function click(element) {
  const target = closest(element, BUTTON) ?? onlyButtonIn(element) ?? element;
  const options = { bubbles: true, cancelable: true, composed: true, pointerType: "mouse" };
  clicking = true;
  target.dispatchEvent(new PointerEvent("pointerdown", options));
  target.dispatchEvent(new MouseEvent("mousedown", options));
  target.dispatchEvent(new PointerEvent("pointerup", options));
  target.dispatchEvent(new MouseEvent("mouseup", options));
  target.dispatchEvent(new MouseEvent("click", options));
  clicking = false;
}

/** The key of the first selector that this browser cannot parse. */
function badSelector() {
  const modes = Object.entries(site.modes).map(([name, mode]) => [`modes.${name}`, mode]);
  const { page, walls, models, temporary, upload, research, recent } = site;
  const tables = { page, walls, models, temporary, upload, research, recent, ...Object.fromEntries(modes) };
  const notSelectors = ["titles", "paths", "sign_in_at", "names", "transfers", "reports", "history"];
  for (const [table, hooks] of Object.entries(tables)) {
    for (const [key, selectors] of Object.entries(hooks ?? {})) {
      if (!Array.isArray(selectors) || notSelectors.includes(key)) continue;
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
