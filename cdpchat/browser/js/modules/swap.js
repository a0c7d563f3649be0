// Whether the thread on screen is still the one that we sent to. Another chat may be drawn in the
// same nodes, and may have our very question. Its answer then comes whole, in place of ours.

import { placeOf } from "./addresses.js";
import { carriesOn } from "./wording.js";

const SETTLED_CHARS = 40; // A shorter answer may be a mere status, which the real one replaces.
const GROWTHS = 2;
const SWAP_MS = 3000; // How long after a click, or a change of address, another chat may be drawn.

/**
 * @typedef {object} Look
 * @property {string} text Of what seems to be our answer.
 * @property {Element | undefined} question
 * @property {boolean} isOurs Whether the page shows our question, or an answer that is surely ours.
 */

/**
 * @param {{url: string, linked: string[]}} start The address and the links at the send.
 * @param {() => {actedAt: () => number, wasRenamed: () => boolean} | null} user
 */
export function watchThread(start, user) {
  /** The last look at which the thread was ours. */
  let kept = { url: start.url, at: 0, text: "", question: /** @type {Element | undefined} */ (undefined) };
  let address = { url: "", since: 0 };
  let [swapped, isOurs] = [false, false];
  let written = { text: "", times: 0 };

  const hasMoved = () => location.href !== kept.url;
  const wasLed = () => hasMoved() && start.linked.includes(placeOf(location));
  const wasClicked = () => (user()?.actedAt() ?? -Infinity) > kept.at - SWAP_MS;

  /** Whether the user may just have opened another chat. */
  const wasDisturbed = () => wasClicked() || wasLed();

  /** The address may change a moment before the thread does. */
  function mayBeLeaving() {
    if (!hasMoved()) return false;
    if (address.url !== location.href) address = { url: location.href, since: performance.now() };
    const isSuspect = wasClicked() || (wasLed() && !user()?.wasRenamed());
    return isSuspect && performance.now() <= address.since + SWAP_MS;
  }

  /**
   * Whether a text is being written under the very question that we asked. History comes whole.
   * @param {Look} look
   */
  function isBeingWritten({ text, question, ...look }) {
    const grew = written.text !== "" && text.startsWith(written.text);
    if (text !== written.text) written = { text, times: grew ? written.times + 1 : 0 };
    return written.times >= GROWTHS && look.isOurs && question === kept.question && !wasLed();
  }

  return {
    wasDisturbed,

    /**
     * Whether a text is our answer as we last saw it, or more of it.
     * @param {string} text
     */
    extends: (text) => kept.text.length >= SETTLED_CHARS && text.startsWith(kept.text),

    /**
     * Take one more look, and say whether it is at another chat.
     * @param {Look} look
     */
    isSwapped(look) {
      const { text, question } = look;
      const signs = [hasMoved(), kept.question !== question, kept.text.length >= SETTLED_CHARS];
      const broke = text !== "" && !(kept.text && carriesOn(text, kept.text));
      // A page may draw our question late, so there need be nothing of ours that it replaces.
      const isAnother = wasDisturbed() ? signs.some(Boolean) || !look.isOurs : signs.every(Boolean);
      swapped = !isBeingWritten(look) && broke && isAnother;
      isOurs = look.isOurs && !swapped;
      const url = mayBeLeaving() ? kept.url : location.href;
      if (isOurs) kept = { url, at: performance.now(), text: text || kept.text, question };
      return swapped;
    },

    /**
     * As of the last look. See `Thread` in page.py.
     * @param {() => boolean} showsStranger Whether there is an answer that is new, but not ours.
     */
    whose(showsStranger) {
      if (isOurs) return hasMoved() ? "leaving" : "ours";
      if (swapped || wasLed()) return "other";
      const wasOurs = kept.at > 0;
      const hasLeft = wasDisturbed() ? wasOurs || showsStranger() : wasOurs && showsStranger();
      return hasLeft ? "other" : "unseen";
    },
  };
}
