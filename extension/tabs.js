// The tabs that the extension has opened. To its clients, there are no others.

import { isAllowed } from "./limits.js";

/** @type {Map<string, number>} From a target's id to its tab's. */
let owned = new Map();

/** The worker may have been restarted. The browser's own restart clears this storage. */
export async function remember() {
  const { tabs = [] } = await chrome.storage.session.get("tabs");
  owned = new Map(/** @type {[string, number][]} */ (tabs));
}

/** Open a blank tab in the background, and give its target's id. */
export async function openOwn() {
  const tabId = await open("about:blank", false);
  // One that Memory Saver discards comes back as another, which we would not know for ours.
  const [targets] = await Promise.all([
    chrome.debugger.getTargets(),
    chrome.tabs.update(tabId, { autoDiscardable: false }),
  ]);
  const target = targets.find((each) => each.tabId === tabId);
  if (!target) throw new Error("the new tab has gone");
  owned.set(target.id, tabId);
  await save();
  return target.id;
}

/** @param {string} url @param {boolean} inFront */
export async function open(url, inFront) {
  const windows = await chrome.windows.getAll({ windowTypes: ["normal"] });
  const tab = windows.length
    ? await chrome.tabs.create({ url, active: inFront })
    : (await chrome.windows.create({ url, focused: inFront }))?.tabs?.[0];
  if (tab?.id === undefined) throw new Error("Chrome opened no tab");
  if (inFront) await chrome.windows.update(tab.windowId, { focused: true });
  return tab.id;
}

/** Our tabs, and how many others there are. One that has left the sites is ours no longer. */
export async function survey() {
  const known = [...owned.keys()];
  const tabs = (await chrome.debugger.getTargets()).filter(({ tabId }) => tabId !== undefined);
  const ours = tabs.filter(({ id, url }) => owned.has(id) && (!url || isAllowed(url)));
  for (const id of known) if (!ours.some((tab) => tab.id === id)) disown(id);
  return { ours, others: tabs.length - ours.length };
}

/** @param {string} targetId */
export async function find(targetId) {
  return (await survey()).ours.find(({ id }) => id === targetId);
}

/** Leave a tab to the user, for good. @param {string} targetId */
export function disown(targetId) {
  if (owned.delete(targetId)) save();
}

function save() {
  return chrome.storage.session.set({ tabs: [...owned] });
}
