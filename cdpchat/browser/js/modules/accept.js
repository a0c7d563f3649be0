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
  const fits = (/** @type {string} */ kind) =>
    kind.startsWith(".") ? name.toLowerCase().endsWith(kind) : types.includes(kind);
  return valid.length === 0 || valid.some(fits);
}
