// A page that has no chat in it at all, such as a site's error page.

import { FAILURE } from "./cues.js";
import { queryAll, shownText } from "./tree.js";

const FIELD = 'textarea, input:not([type="hidden"], [type="search"]), [contenteditable], iframe';
const PROGRESS = 'progress, [role="progressbar"], [aria-busy="true"], [class*="spin" i], [class*="load" i]';
const MAX_CHARS = 600;
const QUOTED_CHARS = 200;

/**
 * Its words, and what speaks for a failure: it `says` so, or it `stands` there with a headline and
 * no sign of loading. Null for a page that has a field, or too much or nothing to say.
 * @returns {{words: string, sign: "says" | "stands" | "none"} | null}
 */
export function emptyPage() {
  const main = document.querySelector("main") ?? document.body;
  if (!main || document.readyState === "loading" || shows(FIELD)) return null;
  const text = (shownText(main).trim() || shownText(document.body)).replace(/\s+/g, " ").trim();
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const status = load?.responseStatus >= 400 ? `HTTP ${load.responseStatus} ` : "";
  if (!status && (!text || text.length > MAX_CHARS)) return null;
  const words = (status + text).trim().slice(0, QUOTED_CHARS).toWellFormed();
  if (status || FAILURE.test(text)) return { words, sign: "says" };
  const stands = shows('h1, h2, [role="alert"]') && !shows(PROGRESS) && !/(…|\.\.\.)$/.test(text);
  return { words, sign: stands ? "stands" : "none" };
}

/** @param {string} selector */
const shows = (selector) =>
  queryAll(selector).some((element) => element.checkVisibility());
