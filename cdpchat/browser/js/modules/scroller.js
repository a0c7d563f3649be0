// Moving through a thread that scrolls, whichever element does that and whichever way up it is.

import { parentOf } from "./tree.js";

const EDGE_PX = 2;
const NUDGE_PX = 40;

/**
 * The nearest element around a message that has more to show, if any has.
 * @param {Element | undefined} message
 */
export function paneOf(message) {
  for (let each = parentOf(message); each; each = parentOf(each)) {
    const isPage = each === each.ownerDocument.documentElement;
    const pane = isPage ? (each.ownerDocument.scrollingElement ?? each) : each;
    const mayScroll = isPage || /auto|scroll/.test(getComputedStyle(each).overflowY);
    if (mayScroll && pane.scrollHeight > pane.clientHeight + EDGE_PX) return pane;
  }
  return null;
}

/**
 * Where on the screen a pane's view begins.
 * @param {Element} pane
 */
export const topOf = (pane) => (pane === pane.ownerDocument.scrollingElement ? 0 : pane.getBoundingClientRect().top);

/**
 * Move the view down the screen, or up, and say how far it went.
 * @param {Element} pane
 * @param {number} pixels
 */
export function scroll(pane, pixels) {
  const { transform } = getComputedStyle(pane);
  const sign = transform !== "none" && new DOMMatrix(transform).d < 0 ? -1 : 1;
  const from = pane.scrollTop;
  pane.scrollBy({ top: sign * pixels, behavior: "instant" });
  return sign * (pane.scrollTop - from);
}

/**
 * Go to one end. A page asks for more only as that end is reached, so a view that is there already
 * steps back first.
 * @param {Element} pane
 * @param {1 | -1} direction
 * @param {() => Promise<unknown>} drawn
 */
export async function goToEnd(pane, direction, drawn) {
  if (Math.abs(scroll(pane, direction * pane.scrollHeight)) > EDGE_PX) return;
  const back = scroll(pane, -direction * NUDGE_PX);
  await drawn();
  scroll(pane, -back);
}
