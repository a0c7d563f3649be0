// The calls by which a whole conversation is read, and the list of chats. See reader.py.

import { harvester } from "./harvest.js";
import { emptiness, recentChats } from "./recent.js";
import { goToEnd, paneOf } from "./scroller.js";
import { closest, contains, shownText, textIn } from "./tree.js";

const FRAME_MS = 100;
const OPENING_CHARS = 40;
const LINE_PX = 16;

/**
 * @typedef {object} Page
 * @property {import("./recent.js").Hooks | null} recent
 * @property {(probe: () => unknown, ms: number) => Promise<unknown>} until
 * @property {(ms: number) => Promise<unknown>} drawn
 * @property {(element: Element) => void} click
 * @property {(element: Element) => boolean} inMessage
 * @property {(parts: Element[]) => boolean} showsDone
 * @property {() => boolean} isBusy
 */

/** @param {import("./harvest.js").Scene & Page} scene */
export function readerCalls(scene) {
  const { hooks, recent, find, until, inMessage } = scene;
  const harvest = harvester(scene);
  const drawn = () => scene.drawn(FRAME_MS);
  const listed = () => (recent ? recentChats(recent, inMessage) : []);
  /** @type {Element[]} */
  const pressed = [];
  /** @type {Set<string>} A page that goes back and forth between them is getting nowhere. */
  const outlines = new Set();

  /** It changes when the thread gains or swaps messages. */
  function outline() {
    const all = harvest.items();
    const [first, last] = [all[0]?.element, all.at(-1)?.element];
    // An answer that is being written adds to the height, too.
    const height = (paneOf(first)?.scrollHeight ?? 0) - (last?.getBoundingClientRect().height ?? 0);
    return JSON.stringify([all.length, textIn(first).slice(0, OPENING_CHARS), Math.round(height / LINE_PX)]);
  }

  return {
    offersEarlier: harvest.offersEarlier,
    takeMessages: harvest.take,
    pageTitle: () => document.title.toWellFormed(),
    listState: () => (recent ? emptiness(recent) : "missing"),

    /** @param {1 | -1} direction */
    async goToEnd(direction) {
      const pane = paneOf(harvest.items()[0]?.element);
      outlines.add(outline());
      if (pane) await goToEnd(pane, direction, drawn);
      await drawn();
      return pane !== null;
    },

    /** @param {number} ms */
    threadChanges: (ms) => until(() => !outlines.has(outline()), ms),

    /** @param {number} ms */
    moreMessages: (ms) => until(harvest.hasNews, ms),

    async advance() {
      const moved = harvest.advance();
      await drawn();
      return moved;
    },

    threadEnd() {
      const all = harvest.items();
      const last = all.at(-1);
      const panel = scene.outermost(find(hooks.report)).filter((each) => !all.some(({ element }) => contains(element, each)));
      const links = panel.length ? find(hooks.report_source).map((each) => /** @type {HTMLAnchorElement | null} */ (closest(each, "a"))) : [];
      const isUnmarked = last?.kind === "answer" && find(hooks.done).length > 0 && !scene.showsDone([last.element]);
      const isBusy = scene.isBusy() || Boolean(closest(last?.element, '[aria-busy="true"]'));
      return {
        unfinished: isBusy || isUnmarked || harvest.hasGrown() || last?.kind === "question",
        report: scene.blocksOf(panel, []),
        sources: links.flatMap((link) => (link ? [[shownText(link).replace(/\s+/g, " ").trim().toWellFormed(), link.href]] : [])),
      };
    },

    /** @param {number} ms */
    async listedChats(ms) {
      await until(() => listed().length, ms);
      return listed();
    },

    unfoldList() {
      const isNew = (/** @type {Element} */ each) => !inMessage(each) && !pressed.includes(each);
      const control = recent?.open.flatMap((selector) => find([selector])).find(isNew);
      if (!control || pressed.length >= (recent?.open.length ?? 0)) return false;
      pressed.push(control);
      scene.click(control);
      return true;
    },

    /** A site may remember how its sidebar stands. */
    foldList() {
      for (const control of pressed.splice(0).reverse()) if (control.isConnected) scene.click(control);
    },
  };
}
