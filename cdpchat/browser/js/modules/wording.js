// How nearly a message on the page reads as the prompt. Only letters and digits are compared,
// since sites draw a prompt as Markdown. A message is given as its pieces: its text nodes' texts.

// What may be drawn as something else, or not at all.
const MARKUP = new RegExp(
  [
    /\n/,
    /!\[[^\]\n]*\]\([^)\n]*\)/, // An image.
    /\]\([^)\n]*\)/, // A link's target.
    /^ *(?:`{3,}|~{3,}).*/, // A fence, with its language.
    /^[ >]*(?:\d+[.)]|[-*+] \[[ xX]\]) /, // A list's number, or a tick.
    /<\/?[a-zA-Z][^<>\n]*>|&#?\w+;|:\w+:/, // A tag, an entity, an emoji's name.
    /\$\$[^$]*\$\$|\$[^$\s\d][^$\n]*\$/, // A formula.
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gm",
);
const PROBE_LETTERS = 12;
const SAMPLE_LETTERS = 24;

/** @param {string} text */
export const bare = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

/**
 * The stretches of a prompt that any faithful drawing of it has, in order.
 * @param {string} prompt
 */
export const stretchesOf = (prompt) => prompt.split(MARKUP).map(bare).filter(Boolean);

/**
 * @typedef {object} Fit
 * @property {number} missing How many of the prompt's letters the message lacks.
 * @property {number} extra How many others share a piece with its beginning or its end.
 * @property {string} shown The letters of the pieces that hold the prompt.
 */

/**
 * @param {string[]} pieces
 * @param {string[]} stretches
 * @returns {Fit}
 */
export function fitOf(pieces, stretches) {
  const { text, edges } = join(pieces);
  let [missing, start, end] = [0, -1, 0];
  for (const stretch of stretches) {
    const whole = text.indexOf(stretch, end);
    const at = whole >= 0 ? whole : text.indexOf(stretch.slice(0, PROBE_LETTERS), end);
    let length = whole >= 0 ? stretch.length : 0;
    while (at >= 0 && length < stretch.length && text[at + length] === stretch[length]) length++;
    missing += stretch.length - length;
    if (length && start < 0) start = at;
    if (length) end = at + length;
  }
  if (start < 0) return { missing, extra: 0, shown: "" };
  const from = edges.findLast((edge) => edge <= start) ?? 0;
  const to = edges.find((edge) => edge >= end) ?? end;
  return { missing, extra: start - from + (to - end), shown: text.slice(from, to) };
}

/**
 * The letters of each run of whole pieces that is just so long.
 * @param {string[]} pieces
 * @param {number} length
 */
export function runsOf(pieces, length) {
  const { text, edges } = join(pieces);
  const known = new Set(edges);
  return [...known].filter((at) => known.has(at + length)).map((at) => text.slice(at, at + length));
}

/**
 * Whether a text carries on from an earlier one, though its beginning or end may be redrawn.
 * @param {string} now
 * @param {string} before
 */
export function carriesOn(now, before) {
  if (now.startsWith(before)) return true;
  const [letters, known] = [bare(now), bare(before)];
  const middle = Math.max(0, (known.length - SAMPLE_LETTERS) >> 1);
  const samples = [known.slice(middle, middle + SAMPLE_LETTERS), known.slice(-SAMPLE_LETTERS)];
  return samples.some((sample) => letters.includes(sample));
}

/** @param {string[]} pieces */
function join(pieces) {
  const edges = [0];
  let text = "";
  for (const piece of pieces) edges.push((text += bare(piece)).length);
  return { text, edges };
}
