// The answer as the user sees it: as HTML for the Markdown converter, or as bare passages.

const VOID = /^(br|hr|img|input|col|wbr)$/;
const NEVER_PROSE = /^(style|svg|template|noscript)$/;
const BLOCK =
  /^(p|div|h[1-6]|ul|ol|li|dl|dt|dd|pre|blockquote|hr|table|tr|td|th|figure|details|section|article)$/;
const PROSE = ":scope > :is(p, h1, h2, h3, h4, h5, h6, ul, ol)";
// Formulas keep their source in nodes that are never drawn.
const TEX_SOURCE = 'math, .katex-mathml, mjx-assistive-mml, script[type^="math/tex"]';
const NOT_WORDS = `button, [role="button"], [aria-hidden="true"], .sr-only, script, .katex, mjx-container, [data-math], math`;

const NOT_PROSE_ROLES = ["reasoning", "citation", "code-language", "ignore", "display-math"];

const roleOf = (element) =>
  Object.keys(site.roles).find((role) => site.roles[role].some((s) => element.matches(s)));

/** Some renderers give emphasis by a style alone. */
function styleRoleOf(element) {
  if (element.localName !== "span" || element.closest("pre, code, a, .katex")) return "";
  const [own, around] = [element, element.parentElement].map((each) => getComputedStyle(each));
  if (own.display !== "inline") return "";
  if (own.fontWeight >= 600 && around.fontWeight < 600) return "strong";
  return own.fontStyle === "italic" && around.fontStyle !== "italic" ? "emphasis" : "";
}

function toHtml(node) {
  if (node.nodeType === Node.TEXT_NODE) return escapeHtml(node.data.toWellFormed());
  if (node.nodeType !== Node.ELEMENT_NODE || NEVER_PROSE.test(node.localName)) return "";
  if (node.matches(TEX_SOURCE)) return node.outerHTML;
  if (node.matches(".katex-html") && node.parentElement.querySelector("annotation")) return "";
  if (getComputedStyle(node).display === "none") return "";
  return wrap(node, [...node.childNodes]);
}

function wrap(element, children) {
  const tag = element.localName;
  const { display, whiteSpace } = getComputedStyle(element);
  const attributes = Object.fromEntries([...element.attributes].map((a) => [a.name, a.value]));
  for (const name of ["href", "src"]) {
    if (name in attributes && typeof element[name] === "string") attributes[name] = element[name];
  }
  attributes.style = [
    /^(pre|break-spaces)/.test(whiteSpace) && "white-space:pre-wrap",
    !BLOCK.test(tag) && /^(block|flex|grid|table-row)$/.test(display) && "display:block",
    element.style?.textAlign && `text-align:${element.style.textAlign}`,
  ]
    .filter(Boolean)
    .join(";");
  attributes["data-cdpchat"] = roleOf(element) ?? styleRoleOf(element);
  if (element.checked) attributes.checked = "checked";
  const written = Object.entries(attributes)
    .filter(([name, value]) => value !== "" || !/^(style|data-cdpchat)$/.test(name))
    .map(([name, value]) => ` ${name}="${escapeHtml(value)}"`);
  const open = `<${tag}${written.join("")}>`;
  return VOID.test(tag) ? open : `${open}${children.map(toHtml).join("")}</${tag}>`;
}

/** HTML by block, so that a long answer costs only its changed blocks. */
let htmlCache = new WeakMap();

function forgetHtml(mutations) {
  for (const { target } of mutations) {
    for (let node = target; node; node = node.parentNode) htmlCache.delete(node);
  }
}

function cachedHtml(element) {
  if (!htmlCache.has(element)) htmlCache.set(element, toHtml(element));
  return htmlCache.get(element);
}

/** The element whose children are the answer's paragraphs, if no other text lies around it. */
function proseContainer(part) {
  for (let element = part; element && !roleOf(element); ) {
    if (element.querySelector(PROSE)) return element.matches("div, span, article, section") ? element : null;
    const children = [...element.childNodes].filter((n) => n.nodeType === 1 || n.data?.trim());
    element = children.length === 1 && children[0].matches?.("div, span") ? children[0] : null;
  }
  return null;
}

function blocksOf(part) {
  const container = proseContainer(part);
  if (!container) return [cachedHtml(part)];
  const blocks = [];
  let inline = [];
  const endInline = () => {
    if (inline.some((node) => node.nodeType === 1 || node.data.trim())) {
      blocks.push(wrap(container, inline));
    }
    inline = [];
  };
  for (const node of container.childNodes) {
    if (BLOCK.test(node.localName ?? "")) {
      endInline();
      blocks.push(cachedHtml(node));
    } else if (node.nodeType !== Node.COMMENT_NODE) {
      inline.push(node);
    }
  }
  endInline();
  return blocks;
}

/** Plain text by block. Whatever is not the answer's own words leaves a line break. */
function passagesOf(parts, byTextNode = false) {
  const skipped = [NOT_WORDS, ...NOT_PROSE_ROLES.flatMap((role) => site.roles[role])].join(",");
  const passages = [""];
  function read(node) {
    if (node.nodeType === Node.TEXT_NODE) {
      passages[passages.length - 1] += node.data;
      if (byTextNode) passages.push("");
    } else if (node.nodeType !== Node.ELEMENT_NODE) {
      return;
    } else if (node.localName === "br" || NEVER_PROSE.test(node.localName) || node.matches(skipped) || !rendered(node)) {
      passages[passages.length - 1] += "\n";
    } else {
      const block = BLOCK.test(node.localName);
      if (block) passages.push("");
      node.childNodes.forEach(read);
      if (block) passages.push("");
    }
  }
  parts.forEach(read);
  return passages.filter((passage) => passage.trim());
}

/** Whether a citation chip stands for more sources than it links to, as "example.org +2" does. */
function foldsSources(parts) {
  const chips = site.page.citation.join(",");
  return Boolean(chips) && parts.some((part) =>
    [...part.querySelectorAll(chips)].some((chip) => /\+\s*\d/.test(chip.textContent)),
  );
}
