// Finding the question that follows ours, where the site file does not say what one looks like.

import { ancestry, contains, textIn } from "./tree.js";
import { bare } from "./wording.js";

const OPENING_LETTERS = 30;

/**
 * One that stands between two answers, and is drawn as ours is.
 * @param {Element} ours
 * @param {Element[]} answers Those after it.
 * @param {(start: Element, end: Element) => Iterable<Element>} textsBetween
 * @param {boolean} isExpected Whether the user is known to have asked one. Else bare elements differ.
 */
export function drawnAlike(ours, answers, textsBetween, isExpected) {
  /** @param {Element} element */
  function kindOf(element) {
    const classes = [];
    for (const each of ancestry(element)) {
      if (answers.some((answer) => contains(each, answer))) break;
      classes.push(each.className);
    }
    return classes.filter(Boolean).join(">");
  }

  const kind = kindOf(ours);
  if (!kind && !isExpected) return undefined;
  const texts = answers.slice(1).flatMap((answer, index) => [...textsBetween(answers[index], answer)]);
  return texts.find((text) => kindOf(text) === kind);
}

/**
 * One that begins as a message that the user has sent.
 * @param {Iterable<Element>} texts Those after our question's first.
 * @param {string[]} messages
 */
export function typedByUser(texts, messages) {
  const lines = messages.map((message) => message.split("\n").map(bare).find(Boolean) ?? "");
  const openings = lines.filter(Boolean).map((line) => line.slice(0, OPENING_LETTERS));
  return [...texts].find((text) => openings.some((o) => bare(textIn(text)).startsWith(o)));
}
