// The page's own reading of the answer stream: block states, kept up to date by JSON patches.
export class Blocks {
  #states = {};
  postscript = "";

  update(blocks = []) {
    for (const { intended_usage: usage, diff_block: diff, ...snapshot } of blocks) {
      const fields = (this.#states[usage] ??= {});
      Object.assign(fields, snapshot);
      for (const patch of diff?.patches ?? []) applyPatch(fields, diff.field, patch);
    }
    return this;
  }

  content() {
    const { workflow_root, ask_text, unified_assets, web_results } = this.#states;
    const items = (workflow_root?.workflow_block?.steps ?? []).flatMap((step) => step.items ?? []);
    const written = (variant) =>
      items
        .map((item) => item.payload?.text_payload)
        .filter((payload) => payload?.variant === variant)
        .map((payload) => payload.text || payload.chunks.join(""))
        .join("\n");
    const older = ask_text?.markdown_block;
    const answer = written("answer") || older?.answer || older?.chunks?.join("") || "";
    const results = web_results?.web_result_block?.web_results ?? [];
    return {
      text: answer + this.postscript,
      report: unified_assets?.unified_assets_block.assets[0].research_report.source_content,
      reasoning: written("thinking"),
      sources: results.map(({ name, url }) => ({ title: name, url })),
    };
  }
}

function applyPatch(fields, field, { op, path, value }) {
  const keys = `${field}${path}`
    .split("/")
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const last = keys.pop();
  const parent = keys.reduce((node, key) => (node[key] ??= {}), fields);
  if (Array.isArray(parent)) {
    const index = last === "-" ? parent.length : Number(last);
    parent.splice(index, op === "add" ? 0 : 1, ...(op === "remove" ? [] : [value]));
  } else if (op === "remove") delete parent[last];
  else parent[last] = value;
}
