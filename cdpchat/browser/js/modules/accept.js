// Which files a file input takes.

/**
 * Whether the browser's own chooser would offer this file for an input with this `accept`.
 * @param {string} accept
 * @param {{name: string, type: string}} file
 */
export function accepts(accept, { name, type }) {
  const kinds = accept.toLowerCase().split(",").map((kind) => kind.trim());
  const valid = kinds.filter((kind) => /^\.|\//.test(kind));
  const types = [type, `${type.split("/")[0]}/*`, "*/*"];
  // Systems disagree on what to call source code, and "text/plain" is our word for any text.
  const isOurs = (/** @type {string} */ kind) =>
    types.includes(kind) || (type.startsWith("text/") && kind.startsWith("text/"));
  const fits = (/** @type {string} */ kind) =>
    kind.startsWith(".") ? name.toLowerCase().endsWith(kind) : isOurs(kind);
  return valid.length === 0 || valid.some(fits);
}
