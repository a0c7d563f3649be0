// A user's message as it was typed, as far as its drawing tells.

import { isElement, nodesIn, queryAll, textIn } from "./tree.js";

const NOT_TYPED = 'button, [role="button"], [aria-hidden="true"], .sr-only, script, style, svg, template';
const BLANK_LINE_PX = 4;
const ICON_PX = 48;

/**
 * @param {Element} message
 * @param {string[]} ignored Selectors.
 */
export function typedIn(message, ignored) {
  const skipped = [NOT_TYPED, ...ignored].join(",");
  let text = "";
  let breaks = 0;
  /** @type {number | null} */
  let bottom = null;

  let owesSpace = false; // One that is drawn only if more follows on the line.

  /** @param {string} words */
  function write(words) {
    if (owesSpace && !breaks && words !== "\n" && /[^ \n]$/.test(text)) text += " ";
    owesSpace = false;
    const have = text.endsWith("\n") ? 1 : 0;
    text += (text && breaks ? "\n".repeat(Math.max(0, breaks - have)) : "") + words;
    breaks = 0;
  }

  /** @param {Element} element */
  function read(element) {
    const { display, whiteSpace } = getComputedStyle(element);
    if (display === "none" || (element !== message && element.matches(skipped))) return;
    if (element.localName === "br") return write("\n");
    const place = display.startsWith("inline") || display === "contents" ? null : element.getBoundingClientRect();
    // Some sites draw each line as a block, and some each paragraph. Only the latter are set apart.
    if (place) breaks = Math.max(breaks, bottom !== null && place.top - bottom > BLANK_LINE_PX ? 2 : 1);
    if (place) bottom = null;
    for (const node of nodesIn(element)) {
      const data = node.nodeType === Node.TEXT_NODE ? textIn(node) : "";
      if (isElement(node)) read(node);
      else if (/^(pre|break-spaces)/.test(whiteSpace)) data && write(data);
      else {
        const words = data.replace(/[ \t\r\n]+/g, " ");
        owesSpace ||= words.startsWith(" ");
        if (words.trim()) write(words.trim());
        owesSpace ||= words.endsWith(" ");
      }
    }
    if (place) [breaks, bottom] = [Math.max(breaks, 1), place.bottom];
  }

  read(message);
  const images = /** @type {HTMLImageElement[]} */ (queryAll("img", message)).filter(({ width, height }) => Math.min(width, height) > ICON_PX);
  return { text: text.toWellFormed(), images: images.length };
}
