// Which of a site's selectors are at work, for a trace. Nothing here returns the page's text.

const KEYS = ["composer", "send", "stop", "busy", "question", "answer", "done", "error", "notice"];

/**
 * For each key that has selectors, the first of them that finds something, or null.
 * @param {Record<string, string[]>} hooks
 * @param {(selectors: string[]) => Element[]} find
 * @returns {Record<string, string | null>}
 */
export function matchedSelectors(hooks, find) {
  const declared = KEYS.filter((key) => hooks[key].length > 0);
  return Object.fromEntries(
    declared.map((key) => [key, hooks[key].find((selector) => find([selector]).length) ?? null]),
  );
}
