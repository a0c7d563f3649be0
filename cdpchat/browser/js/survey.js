// What `doctor` asks of a page: which selectors find something, and its skeleton.

import { appearedAfter } from "./modules/appeared.js";

const PLAIN_VALUES = /^(true|false|user|human|assistant|bot|ai|model|open|closed|streaming|complete|done|loading)$/;
const NAMING_ATTRIBUTES = /^(class|id|role|type|contenteditable|fonticon|data-(test-?id|test|qa|cy))$/;
const MAX_SKELETON_NODES = 20000;

const surveyed = {
  ...Object.fromEntries(["composer", "send", "stop", "busy", "question", "answer", "done"].map((key) => [key, site.page[key]])),
  models: (site.models?.open.length ? site.models.open : site.models?.item) ?? [],
  upload: [...(site.upload?.input ?? []), ...(site.upload?.open ?? [])],
};
const sightings = {};

function sight() {
  for (const [key, selectors] of Object.entries(surveyed)) {
    sightings[key] ??= selectors.find((css) => find([css], key === "upload" ? () => true : rendered).length);
  }
}

const sighter = new AbortController();
watchChanges(sight, sighter.signal);

/** A name is a developer's word, unless it has the look of an id or repeats what the element says. */
function withoutData(value, element) {
  const said = new Set(words([textIn(element).slice(0, 300), element.ariaLabel, element.title].join(" ")));
  const ours = JSON.stringify(site);
  const isData = (word) => /\d.*\d.*\d|[^\x00-\x7f]/.test(word) || word.length > 30 || said.has(word.toLowerCase());
  const clean = (name) => (ours.includes(name) && name.length > 2 ? name : name.replace(/[^\s_:-]+/g, (word) => (isData(word) ? "x" : word)));
  return value.split(/\s+/).map(clean).join(" ");
}

function bareAttributes(element) {
  const selectors = JSON.stringify(site).replaceAll('\\"', '"');
  return [...element.attributes].map(({ name, value }) => {
    const drawing = element.localName === "path" && name === "d";
    const icon = element.localName === "use" && value.includes("#");
    let kept = "";
    if (drawing) kept = value.slice(0, 24);
    else if (icon) kept = withoutData(value.slice(value.indexOf("#")), element);
    else if (PLAIN_VALUES.test(value) || selectors.includes(`${name}="${value}"`)) kept = value;
    else if (NAMING_ATTRIBUTES.test(name)) kept = withoutData(value, element);
    return ` ${name.replace(/\d{3,}/g, "x")}="${escapeHtml(kept)}"`;
  });
}

/** The page with no text, but for that of the elements in `spoken`. */
function skeleton(spoken) {
  let budget = MAX_SKELETON_NODES;
  function write(node, speaks) {
    if (node.nodeType === Node.TEXT_NODE) return speaks ? escapeHtml(node.data.toWellFormed()) : node.data.trim() && "…";
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("script, style, template") || budget-- < 0) return "";
    const hidden = getComputedStyle(node).display === "none" && !node.hidden ? " hidden" : "";
    const open = `<${node.localName}${bareAttributes(node).join("")}${hidden}>`;
    const inner = nodesIn(node).map((child) => write(child, speaks || spoken.includes(node)));
    return VOID.test(node.localName) ? open : `${open}${inner.join("")}</${node.localName}>`;
  }
  return `<!doctype html>\n${write(document.body, false)}\n`;
}

const tools = {
  sightings() {
    sight();
    return Object.entries(surveyed).filter(([, all]) => all.length).map(([key]) => [key, sightings[key] ?? null]);
  },

  endSurvey: () => sighter.abort(),

  /** The page may be a little behind its stream. */
  async settledPassages(ms) {
    await until(() => ownAnswer().parts.length && !isBusy() && (sightings.done || !site.page.done.length), ms);
    return passagesOf(ownAnswer().parts);
  },

  appeared: () => appearedAfter(turn.prompt, earlierText, site.page),

  skeleton: (withAnswer) => skeleton(withAnswer && turn ? ownAnswer().parts : []),
};
