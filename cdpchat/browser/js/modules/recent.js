// The site's own list of chats.

import { closest, queryAll, shownText, textIn } from "./tree.js";

const MAX_ROWS = 1000;
const RAIL_PX = 100; // A folded sidebar is a narrow rail of icons.
const AN_ID = /[\da-f]{8}-[\da-f]{4}-|[\da-f]{16}/i;
const ENDS_WITH_ID = /\/[\w.-]*\d[\w.-]*$/;
const FOLDED = '[aria-expanded="false"]:not([aria-haspopup], [role="combobox"])';

/** @typedef {{item: string[], title: string[], list: string[], open: string[], id_attribute: string, path: string}} Hooks */

/**
 * Each row's title and address. A folded list may keep its rows, so they need not show.
 * @param {Hooks} hooks
 * @param {(element: Element) => boolean} inMessage
 */
export function recentChats(hooks, inMessage) {
  for (const selector of hooks.item) {
    const rows = queryAll(selector).filter((row) => !inMessage(row)).slice(0, MAX_ROWS);
    const chats = rows.map((row) => ({ title: titleOf(row, hooks), url: addressOf(row, hooks) }));
    if (chats.length) return chats;
  }
  return [];
}

/**
 * What the place of the list shows, when no row is found.
 * @param {Hooks} hooks
 * @returns {"missing" | "loading" | "unread" | "empty"}
 */
export function emptiness(hooks) {
  const isOpen = (/** @type {Element} */ list) => list.checkVisibility() && list.getBoundingClientRect().width > RAIL_PX;
  const lists = hooks.list.map((s) => queryAll(s).filter(isOpen)).find((found) => found.length);
  if (!lists) return "missing";
  const inside = lists.flatMap((list) => [list, ...queryAll("*", list)]);
  const namesChat = (/** @type {Attr} */ { name, value }) =>
    name === "href" ? ENDS_WITH_ID.test(value) || AN_ID.test(value) : name.startsWith("data-") && AN_ID.test(value);
  if (inside.some((element) => element.localName !== "use" && [...element.attributes].some(namesChat))) return "unread";
  // What we took for the list may be a bar of links, with the chats somewhere else.
  const isChat = (/** @type {HTMLAnchorElement | HTMLAreaElement} */ link) =>
    link.origin === location.origin && link.pathname !== location.pathname && AN_ID.test(link.pathname) && !closest(link, "main");
  if ([...document.links].some(isChat)) return "unread";
  if (inside.some((element) => element.matches(FOLDED) && element.checkVisibility())) return "missing";
  return inside.some((element) => element.matches('[aria-busy="true"], [role="progressbar"]')) ? "loading" : "empty";
}

/**
 * @param {Element} row
 * @param {Hooks} hooks
 */
function titleOf(row, hooks) {
  const holder = hooks.title.map((selector) => row.querySelector(selector)).find(Boolean) ?? row;
  const lines = (holder.checkVisibility() ? shownText(holder) : textIn(holder)).split("\n");
  const title = lines.find((line) => line.trim()) ?? holder.getAttribute("aria-label") ?? "";
  return title.replace(/\s+/g, " ").trim().toWellFormed();
}

/**
 * @param {Element} row
 * @param {Hooks} hooks
 */
function addressOf(row, hooks) {
  const link = /** @type {HTMLAnchorElement | null} */ (closest(row, "a[href]") ?? row.querySelector("a[href]"));
  if (link?.origin === location.origin) return link.href;
  const id = hooks.id_attribute && row.getAttribute(hooks.id_attribute)?.split(":").at(-1);
  return id && hooks.path ? location.origin + hooks.path.replace("{id}", encodeURIComponent(id)) : "";
}
