// The message that a stream patches, and what the page shows of it.

// Returns a function that applies each patch of a series to `root`.
export function patcher(root, base = []) {
  let last = { p: "", o: "SET" };
  return (patch) => {
    const { p, o, v } = (last = { ...last, ...patch });
    const path = [...base, ...p.split("/").filter(Boolean)];
    if (o === "BATCH") return v.forEach(patcher(root, path));
    if (!path.length) return Object.assign(root, v);
    const index = (node, step) => (step < 0 ? node.length + Number(step) : step);
    const parent = path.slice(0, -1).reduce((node, step) => node[index(node, step)], root);
    const key = index(parent, path.at(-1));
    parent[key] = o === "APPEND" ? parent[key].concat(v) : v;
  };
}

export function contentOf({ fragments }) {
  const ofType = (...types) => fragments.filter(({ type }) => types.includes(type));
  const joined = (...types) => ofType(...types).map(({ content }) => content).join("");
  const results = fragments.flatMap(({ results }) => results ?? []);
  const references = ofType("RESPONSE")[0]?.references ?? [];
  const opened = references.map(({ id }) => fragments.find((other) => other.id === id)?.result);
  return {
    text: joined("RESPONSE", "POSTSCRIPT", "TEMPLATE_RESPONSE"),
    reasoning: joined("THINK"),
    sources: { citation: [null, ...results], reference: opened },
  };
}
