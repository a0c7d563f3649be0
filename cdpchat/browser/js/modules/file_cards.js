// The cards by which a page offers the files that a chat has made.

import { contains, focused, queryAll, shownText } from "./tree.js";

/**
 * @typedef {object} Scene
 * @property {{file_name: string[], download: string[]}} hooks
 * @property {() => Element[]} cards Those of this turn.
 * @property {(element: Element) => void} click
 * @property {<T>(probe: () => T, ms: number) => Promise<T>} until
 */

const MAX_CARDS = 100;

/** @param {Scene} scene */
export function fileCalls({ hooks, cards, click, until }) {
  let viewerIsOurs = false;

  /** @param {Element} card */
  function nameOf(card) {
    const [label = card] = within(card, hooks.file_name);
    const text = label.getAttribute("title") || shownText(label);
    return text.trim().split("\n")[0].slice(0, 255).toWellFormed();
  }

  return {
    /**
     * Their names, once there are as many as expected.
     * @param {number} expected
     * @param {number} ms
     */
    async fileCards(expected, ms) {
      await until(() => cards().length >= expected, ms);
      return cards().slice(0, MAX_CARDS).map(nameOf);
    },

    /**
     * @param {number} index
     * @param {number} ms How long a viewer may take to open.
     */
    async pressDownload(index, ms) {
      const card = cards().at(index);
      if (!card) return false;
      /** @type {Element | undefined} */
      let control = within(card, hooks.download).at(0);
      if (!control) {
        const shown = () => within(document, hooks.download).filter((each) => each.checkVisibility());
        const others = shown();
        click(card.querySelector('button, [role="button"]') ?? card.firstElementChild ?? card);
        viewerIsOurs = true;
        control = await until(() => shown().find((each) => !others.includes(each)), ms);
      }
      if (control) click(control);
      return Boolean(control);
    },

    async closeViewer() {
      if (!viewerIsOurs) return;
      viewerIsOurs = false;
      const escape = { key: "Escape", code: "Escape", keyCode: 27, bubbles: true, composed: true };
      for (const type of ["keydown", "keyup"]) {
        (focused() ?? document.body).dispatchEvent(new KeyboardEvent(type, escape));
      }
      const isOpen = () => within(document, hooks.download).some(
        (each) => each.checkVisibility() && !cards().some((card) => contains(card, each)),
      );
      await until(() => !isOpen(), 1000);
    },
  };
}

/**
 * @param {Element | Document} root
 * @param {string[]} selectors Best first.
 */
const within = (root, selectors) =>
  selectors.map((selector) => queryAll(selector, root)).find((found) => found.length) ?? [];
