// Attachments. They are built here from the scanned bytes, so Chrome is given no path to read.

import { accepts } from "./modules/accept.js";

const INPUT_APPEARS_MS = 3000;

/** The largest part of the page that holds the message box and no message. */
function composerArea() {
  const messages = [allQuestions().at(-1), allAnswers().at(-1)].filter(Boolean);
  let area = locateComposer().box;
  while (parentOf(area) && !messages.some((m) => contains(parentOf(area), m))) {
    area = parentOf(area);
  }
  return area;
}

const NOT_A_CHIP = `${DIALOG}, [role="alert"], [role="status"], [aria-live], nav, aside, textarea, [contenteditable]`;

/** How often a name shows around the message box. It stands in for chips that look new to us. */
function mentions(name) {
  const named = (element) =>
    [...nodesIn(element).map((node) => node.data), element.title, element.alt].some((text) => text?.includes(name));
  const all = queryAll("*", composerArea());
  return all.filter((e) => named(e) && rendered(e) && !closest(e, NOT_A_CHIP)).length;
}

const handed = [];
const isShown = ({ stem, before }) => mentions(stem) > before;

function uploadState() {
  const area = site.upload?.chip.length || site.upload?.pending.length ? composerArea() : null;
  if (!area) return { chips: 0, pending: false, failed: false };
  const inArea = (element) => rendered(element) && contains(area, element);
  return {
    chips: outermost(find(site.upload.chip, inArea)).length || handed.filter(isShown).length,
    pending: find(site.upload.pending, inArea).length > 0,
    failed: find(site.upload.failed, inArea).length > 0,
  };
}

let fileParts = [];

const files = {
  addBytes(base64) {
    fileParts.push(Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)));
  },

  /** Hand the bytes added so far to the site's own file input, and say what came of that. */
  async attach(name, type) {
    const file = new File(fileParts, name, { type });
    fileParts = [];
    const input = () => find(site.upload.input, (element) => !element.disabled && accepts(element.accept ?? "", file)).at(-1);
    const refusal = () => (find(site.upload.input, (element) => !element.disabled).length ? "wrong-kind" : "no-input");
    const opener = input() ? null : find(site.upload.open)[0];
    if (opener) click(opener);
    else if (!input() && refusal() === "wrong-kind") return "wrong-kind";
    const chooser = () => find(site.upload.choose, reachable)[0];
    await until(() => input() ?? chooser(), INPUT_APPEARS_MS);
    if (chooser() && !(await until(input, MENU_CLOSES_MS)) && chooser()) click(chooser());
    const target = await until(input, CLICK_OPENS_MS);
    if (!target) return refusal();
    const stem = name.replace(/(.)\.[^.]*$/, "$1"); // Chips may leave the extension out.
    handed.push({ stem, before: mentions(stem) });
    const transfer = new DataTransfer();
    transfer.items.add(file);
    target.files = transfer.files;
    for (const type of ["input", "change"]) target.dispatchEvent(new Event(type, { bubbles: true }));
    const menu = opener && find(['[role="menu"]'], reachable).at(-1);
    if (menu) pressKey(menu, "Escape", 27);
    return "taken";
  },

  /** Say whether the files are seen to be gone. */
  async removeFiles() {
    for (let left; (left = uploadState().chips); ) {
      const chip = outermost(find(site.upload.chip, (e) => contains(composerArea(), e))).at(-1);
      const [button] = find(site.upload.remove, (element) => contains(chip, element));
      if (!button) return false;
      click(button);
      if (!(await until(() => uploadState().chips < left, CLICK_OPENS_MS))) return false;
    }
    return site.upload.chip.length > 0;
  },
};
