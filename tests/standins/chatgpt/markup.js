// What the two layouts share.
import { escape } from "../web/dom.js";
import { t } from "../web/labels.js";

export const CITATION = /<Ci(te [^>]*>?)?/y;

export const button = (label, attributes = "", path = "M0 0H9") =>
  `<button type="button" aria-label="${t(label)}" ${attributes}><svg><path d="${path}"/></svg></button>`;

// A pill links to its first source at most, and counts the others.
export const citing = (pill) => (match, sources) => {
  const [first, ...folded] = [...match[0].matchAll(/search(\d+)/g)].map(([, n]) => sources[n]);
  if (!first) return "";
  const more = folded.length ? `<span>+${folded.length}</span>` : "";
  return pill(escape(first.url), `<span>${new URL(first.url).hostname}</span>${more}`);
};

export const pictures = ({ images }) =>
  images.map((id) => `<img alt="${t("Generated")}" src="/backend-api/estuary/content?id=${id}">`).join("");

export const alert = ({ error }) => (error ? `<div role="alert">${escape(error)}</div>` : "");
