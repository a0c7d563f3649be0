// A named policy, so that a page still draws where Trusted Types are enforced on everyone else.
const policy = trustedTypes.createPolicy("stand-in", { createHTML: (html) => html });

export function element(html) {
  const template = document.createElement("template");
  template.innerHTML = policy.createHTML(html.trim());
  return template.content.firstElementChild;
}

export const escape = (text) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

// Redraws only on a change, so that an untouched node keeps its identity as it would under React.
export function fill(node, html) {
  if (node.drawn !== html) node.innerHTML = policy.createHTML((node.drawn = html));
}
