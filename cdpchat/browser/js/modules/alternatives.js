// Telling the parts of one answer from several answers that are offered as a choice.

import { sideBySide } from "./order.js";
import { textIn } from "./tree.js";

const OVERTAKINGS = 3;

/** Watches one turn's parts as they are written. */
export function watchParts() {
  /** @type {string[]} */
  let texts = [];
  let [lastGrown, overtakings, rival] = [-1, 0, -1];

  /**
   * Parts are written one after the other, and rivals at the same time.
   * @param {Element[]} parts
   */
  function noteGrowth(parts) {
    const now = parts.map(textIn);
    now.forEach((text, index) => {
      if (!texts[index] || text.length <= texts[index].length || !text.startsWith(texts[index])) return;
      if (index < lastGrown && ++overtakings === OVERTAKINGS) rival = lastGrown;
      lastGrown = index;
    });
    texts = now;
  }

  /**
   * The parts of the first answer.
   * @param {Element[]} parts
   * @param {() => boolean} offersChoice
   */
  return function firstAnswer(parts, offersChoice) {
    if (parts.length < 2) return parts;
    noteGrowth(parts);
    const beside = parts.findIndex((part, i) => parts.slice(0, i).some((p) => sideBySide(p, part)));
    const end = [beside, rival].find((index) => index > 0);
    return parts.slice(0, end ?? (offersChoice() ? Math.ceil(parts.length / 2) : parts.length));
  };
}
