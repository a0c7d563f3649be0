// The page's side of the deltas, and what it shows of a turn's messages.

export class Deltas {
  #slots = new Map();
  #last = {};

  take({ v, ...fields }) {
    const { c, p, o } = Object.assign(this.#last, fields);
    if (o === "add" && p === "") return void this.#slots.set(c, v);
    for (const patch of o === "patch" ? v : [{ p, o, v }]) apply(this.#slots.get(c), patch);
  }

  get messages() {
    return [...this.#slots.values()].map(({ message }) => message);
  }
}

function apply(document, { p, o, v }) {
  const keys = p.split("/").slice(1);
  const key = keys.pop();
  const holder = keys.reduce((value, name) => value[name], document);
  if (o !== "append") holder[key] = v;
  else if (typeof v === "string") holder[key] += v;
  else Object.assign(holder[key], v);
}

export function contentOf(messages) {
  const shown = messages.filter(({ metadata }) => !metadata.is_visually_hidden_from_conversation);
  const answer = shown.find(({ channel }) => channel === "final");
  return {
    text: (answer?.content.parts[0] ?? "").replace(/\ue200([^\ue201]*)\ue201?/g, "<Cite $1/>"),
    reasoning: shown.find(({ content }) => content.thoughts)?.content.thoughts[0].content ?? "",
    sources: shown.flatMap(({ metadata }) => metadata.search_result_groups?.[0].entries ?? []),
    app: shown.some(({ metadata }) => metadata.chatgpt_sdk),
    images: shown.flatMap(({ content }) => content.parts?.[0].asset_pointer?.split("//")[1] ?? []),
  };
}

export function turnsOf(messages) {
  const groups = [];
  for (const message of messages) {
    if (message.author.role === "user") groups.push([]);
    groups.at(-1).push(message);
  }
  return groups.map((group) => ({
    id: group.at(-1).id,
    promptId: group[0].id,
    prompt: group[0].content.parts[0],
    running: group.at(-1).status === "in_progress",
    ...contentOf(group),
  }));
}
