// Telling an earlier conversation from the greeting with which a site may open a new chat, where
// the site file does not say what a question looks like.

import { placeOf } from "./addresses.js";
import { closest, contains, parentOf } from "./tree.js";

const ASKER = /(^|[^a-z])(user|human|me|you|question|prompt|query|sent|outgoing)([^a-z]|$)/i;
const NO_MESSAGE = "h1, h2, h3, h4, h5, h6, label, title";

/**
 * Whether some answer follows a message of the user's.
 * @param {Element[]} answers
 * @param {(start: Element | null, end: Element) => Iterable<Element>} textsBetween
 * @param {string} frontPage The address of a new chat.
 */
export function followsQuestion(answers, textsBetween, frontPage) {
  const place = placeOf(location);
  const hasAddress = place.replace(/\?[^#]*/, "") !== new URL(frontPage).pathname && !place.endsWith("/");
  return answers.some((answer, index) => {
    const previous = answers[index - 1] ?? null;
    return [...textsBetween(previous, answer)].some((text) => {
      const row = rowOf(text, answers);
      const list = parentOf(row.at(-1));
      const isInList = contains(list, previous) && contains(list, answer);
      return !closest(text, NO_MESSAGE) && (hasAddress || isInList || row.some(namesTheAsker));
    });
  });
}

/**
 * An element, and those around it that hold no answer.
 * @param {Element} element
 * @param {Element[]} answers
 * @returns {Element[]}
 */
function rowOf(element, answers) {
  const parent = parentOf(element);
  const isWhole = !parent || answers.some((answer) => contains(parent, answer));
  return isWhole ? [element] : [element, ...rowOf(parent, answers)];
}

/** @param {Element} element */
const namesTheAsker = (element) =>
  [...element.attributes].some(
    ({ name, value }) => name !== "style" && ASKER.test(`${name} ${value.replace(/\S*user-select\S*/g, "")}`),
  );
