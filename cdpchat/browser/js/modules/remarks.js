// What a page says about a turn, beside its answer or in place of one.

import { APPROVAL, BROKE_OFF, CONTINUE, FAILURE, NOT_THE_ANSWERS_FAILURE, PREFERENCE, THINKING } from "./cues.js";
import { closest, nodesIn, queryAll, textIn } from "./tree.js";

const CONTROL = 'button, [role="button"]';
const NOT_REMARKS = 'nav, aside, header, pre, a:not([role="button"]), textarea, script, style, [contenteditable]';
const ALERT = '[role="alert"], [class*="toast" i], [data-sonner-toast]';
const REDDENED = '[class*="error" i], [class*="danger" i], [class*="-red-"]';
const ALARM = `[role="alert"], ${REDDENED}, div:has(> svg:first-child)`;
const DRAWING = 'pre, code, svg, table, [class*="katex"], [class*="mermaid"], .cm-editor';
const REMARK_CHARS = 120;
const QUOTED_CHARS = 200;
const MAX_REMARKS = 40;

/** @param {Element} element */
export const isNoRemark = (element) => element.matches(NOT_REMARKS);

/**
 * @typedef {object} Remarks
 * @property {string[]} lines
 * @property {string[]} labels Of controls, as they are written on them. An icon's tooltip may offer
 *   to continue any answer at all.
 */

/**
 * @param {Iterable<Element>} elements
 * @param {(text: string) => boolean} isNew
 * @returns {Remarks}
 */
export function remarksIn(elements, isNew) {
  /** @type {Remarks} */
  const remarks = { lines: [], labels: [] };
  for (const element of elements) {
    const own = nodesIn(element).filter((node) => node.nodeType === Node.TEXT_NODE);
    const text = own.map(textIn).join(" ").replace(/\s+/g, " ").trim();
    if (!text || !isDrawn(element) || !isNew(text)) continue;
    (closest(element, CONTROL) ? remarks.labels : remarks.lines).push(text);
    if (remarks.lines.length + remarks.labels.length >= MAX_REMARKS) break;
  }
  return remarks;
}

/**
 * The remark by which an answer is not finished, if there is one.
 * @param {Remarks} remarks
 */
export function unfinishedBy({ lines, labels }) {
  const line = lines.find((text) => isStatus(text) && BROKE_OFF.test(text));
  return quote([line ?? labels.find((text) => CONTINUE.test(text)) ?? ""]);
}

/**
 * The words of a failure that the site has drawn, as an alarm, at the end of an answer.
 * @param {Element} answer
 */
export function errorAtEnd(answer) {
  const all = textIn(answer).trim();
  const alarm = queryAll(ALARM, answer).find((element) => {
    const text = textIn(element).trim();
    return !closest(element, DRAWING) && FAILURE.test(text) && all.endsWith(text) && isDrawn(element);
  });
  return quote([textIn(alarm).replace(/\s+/g, " ").trim()]);
}

export const alerts = () => queryAll(ALERT);

/**
 * The words of the first element that reports a failure, unless that is plainly of something else.
 * @param {Element[]} elements
 * @param {(text: string) => boolean} isNew
 */
export function alarmAmong(elements, isNew) {
  const alarms = elements.filter((element) => element.matches(`${ALERT}, ${REDDENED}`) && isDrawn(element));
  const lines = alarms.flatMap((alarm) => remarksIn([alarm, ...queryAll("*", alarm)], isNew).lines);
  return quote([lines.find((text) => (FAILURE.test(text) || BROKE_OFF.test(text)) && !NOT_THE_ANSWERS_FAILURE.test(text)) ?? ""]);
}

/** @param {Remarks} remarks */
export const offersChoice = ({ labels }) => labels.filter((l) => PREFERENCE.test(l)).length > 1;

/**
 * What the remarks on a turn with no answer come to.
 * @param {Remarks} remarks
 * @returns {{words: string, kind: "approval" | "failure" | "thinking" | "other"} | null}
 */
export function inPlaceOfAnswer({ lines, labels }) {
  const statuses = [...lines.filter(isStatus), ...labels];
  const words = quote(lines.length ? lines : labels);
  if (labels.some((text) => APPROVAL.test(text))) return { words, kind: "approval" };
  const failed = statuses.filter((text) => BROKE_OFF.test(text) || FAILURE.test(text));
  // Beside a long text, these may be the furniture of an answer that our selector misses.
  if (failed.length && lines.every(isStatus)) return { words, kind: "failure" };
  const thought = statuses.findLast((text) => THINKING.test(text));
  const isLast = thought && (!lines.length || lines.at(-1) === thought);
  return isLast ? { words: quote([thought]), kind: "thinking" } : words ? { words, kind: "other" } : null;
}

/** @param {string} text */
const isStatus = (text) => text.length <= REMARK_CHARS && !text.endsWith("?");

/** @param {string[]} texts */
const quote = (texts) => texts.join(" ").slice(0, QUOTED_CHARS).toWellFormed();

/**
 * Text for screen readers is laid out too, in a box of one pixel.
 * @param {Element} element
 */
const isDrawn = (element) =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
  element.getBoundingClientRect().width > 1;
