// Reads a thread from its top down, a window at a time. A list may hold only the rows in view,
// and reuse their nodes, and two messages may read alike. So each window has to be joined to the
// last at one message, which is known again by its id, its place or its node.

import { surroundingsOf } from "./leftovers.js";
import { arrange } from "./order.js";
import { paneOf, scroll, topOf } from "./scroller.js";
import { closest, contains, parentOf, queryAll, textIn } from "./tree.js";
import { typedIn } from "./typed.js";

const OVERLAP_PX = 48;
const SAME_PLACE_PX = 4;
const MORE = /\b(load|show|view|see)\b.{0,12}\b(earlier|older|previous|more)\b/i;

/**
 * @typedef {"question" | "answer" | "card" | "image"} Kind
 * @typedef {{element: Element, kind: Kind}} Item
 * @typedef {{element: Element, role: string}} Extra
 * @typedef {{role: "user" | "assistant" | "gap", text?: string, blocks?: string[], images?: number}} Piece
 *
 * @typedef {object} Scene
 * @property {Record<"question" | "answer" | "message" | "elsewhere" | "file" | "image" | "report" | "report_source" | "done" | "ignore", string[]>} hooks
 * @property {(selectors: string[]) => Element[]} find
 * @property {(elements: Element[]) => Element[]} outermost
 * @property {(element: Element) => string} idOf
 * @property {(parts: Element[], extras: Extra[]) => string[]} blocksOf
 * @property {() => Element | null} box
 */

/** @param {Scene} scene */
export function harvester(scene) {
  const { hooks } = scene;
  /** @type {{element: Element, kind: Kind, text: string, id: string, top: number, alone: boolean} | null} */
  let last = null;
  let textWhenRead = "";

  /** @returns {Item[]} What the page holds now, from the top down. */
  function items() {
    /** @type {[Kind, string[]][]} */
    const sought = [
      ["image", hooks.image],
      ["card", hooks.elsewhere],
      ["card", hooks.file],
      ["answer", hooks.answer],
      ["question", hooks.question],
    ];
    const kinds = new Map(sought.flatMap(([kind, selectors]) => scene.find(selectors).map((e) => [e, kind])));
    const reports = new Set(scene.find(hooks.report));
    const everything = [...sought.flatMap(([, selectors]) => selectors), ...hooks.report].join(",");
    const found = queryAll(everything).filter((e) => kinds.has(e) || reports.has(e));
    const ordered = arrange(scene.outermost(found));
    // A report that follows every message is in a panel, and may belong to any of them.
    const thread = ordered.slice(0, ordered.findLastIndex((element) => kinds.has(element)) + 1);
    return thread.map((element) => ({ element, kind: kinds.get(element) ?? "answer" }));
  }

  /** @param {Item[]} all Where the last message that was read is among them, or -1. */
  function placeOfLast(all) {
    if (!last) return -1;
    const known = last;
    const alike = all.filter(({ element, kind }) => kind === known.kind && textIn(element) === known.text);
    const byId = known.id ? alike.filter(({ element }) => scene.idOf(element) === known.id) : alike;
    const isInPlace = (/** @type {Item} */ { element }) => Math.abs(element.getBoundingClientRect().top - known.top) <= SAME_PLACE_PX;
    const found =
      (known.id && byId.length === 1 ? byId[0] : null) ??
      alike.find(isInPlace) ??
      alike.find(({ element }) => element === known.element) ??
      (known.alone && byId.length === 1 ? byId[0] : null) ??
      // It is still being written, or drawn.
      all.find((item) => item.kind === known.kind && (isInPlace(item) || (item.element === known.element && item === all.at(-1))));
    return found ? all.indexOf(found) : -1;
  }

  /**
   * @param {Item[]} run The parts of one answer.
   * @param {(Item | undefined)[]} neighbours
   * @param {Element | null} box
   * @returns {Piece}
   */
  function answerOf(run, neighbours, box) {
    /** @param {Kind} wanted */
    const only = (wanted) => run.filter(({ kind }) => kind === wanted).map(({ element }) => element);
    const parts = only("answer");
    const foreign = [...neighbours.map((each) => each?.element), box].filter((each) => each !== null && each !== undefined);
    const answer = [...hooks.answer, ...hooks.message];
    const cards = [...hooks.elsewhere, ...hooks.file];
    /** @type {Extra[]} */
    const extras = parts.length ? surroundingsOf({ parts, question: null, answer, cards, foreign, row: rowOf(parts, foreign) }) : [];
    const loose = only("card").filter((card) => !extras.some(({ element }) => contains(element, card)));
    const blocks = scene.blocksOf(parts, [...extras, ...loose.map((element) => ({ element, role: "beside" }))]);
    const inside = hooks.image.length ? parts.flatMap((part) => queryAll(hooks.image.join(","), part)) : [];
    return { role: "assistant", blocks, images: new Set([...only("image"), ...inside].map((e) => e.getAttribute("src"))).size };
  }

  return {
    items,

    /** Whether the page holds anything after the last message that was read. */
    hasNews() {
      const all = items();
      return all.length > 0 && placeOfLast(all) < all.length - 1;
    },

    /** Whether the last message has changed since it was read. */
    hasGrown: () => last !== null && textIn(items().at(-1)?.element) !== textWhenRead,

    /** The messages that have not been read yet. */
    take() {
      const [all, box] = [items(), scene.box()];
      const known = placeOfLast(all);
      /** @type {Piece[]} */
      const pieces = last && all.length && known < 0 ? [{ role: "gap" }] : [];
      for (let start = known + 1, end = start + 1; start < all.length; start = end++) {
        if (all[start].kind === "question") {
          pieces.push({ role: "user", ...typedIn(all[start].element, hooks.ignore) });
          continue;
        }
        while (end < all.length && all[end].kind !== "question") end++;
        pieces.push(answerOf(all.slice(start, end), [all[start - 1], all[end]], box));
      }
      const item = all.at(-1);
      if (item) {
        const text = textIn(item.element);
        const alone = !all.some((other) => other !== item && textIn(other.element) === text);
        if (pieces.length) textWhenRead = text;
        last = { ...item, text, alone, id: scene.idOf(item.element), top: item.element.getBoundingClientRect().top };
      }
      return pieces;
    },

    /** Scroll on until only the end of the last message is in view. False at the thread's end. */
    advance() {
      const element = items().at(-1)?.element;
      const pane = paneOf(element);
      if (!element || !pane || !last) return false;
      const far = element.getBoundingClientRect().bottom - topOf(pane) - OVERLAP_PX;
      const moved = scroll(pane, far > SAME_PLACE_PX ? far : pane.clientHeight / 2);
      last.top -= moved;
      return moved > 1;
    },

    /** Whether the page offers a control for what came before its first message. */
    offersEarlier() {
      const first = items()[0]?.element;
      if (!first) return false;
      const [pane, { top, left, right }] = [paneOf(first), first.getBoundingClientRect()];
      return queryAll('button, [role="button"]').some((control) => {
        if (!MORE.test(textIn(control)) || closest(control, "nav, aside") || !control.checkVisibility()) return false;
        const place = control.getBoundingClientRect();
        return place.bottom <= top && (pane ? contains(pane, control) : place.left < right && place.right > left);
      });
    },
  };
}

/**
 * The largest element that holds all of an answer, and no other message.
 * @param {Element[]} parts
 * @param {Element[]} foreign
 */
function rowOf(parts, foreign) {
  let row = parts[0];
  for (let next = parentOf(row); next && !next.matches("body, main"); next = parentOf(next)) {
    const around = next;
    if (foreign.some((other) => contains(around, other))) break;
    row = around;
  }
  return contains(row, parts[parts.length - 1]) ? row : undefined;
}
