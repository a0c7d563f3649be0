export function element(html) {
  const template = document.createElement("template");
  template.innerHTML = html.trim();
  return template.content.firstElementChild;
}

export const escape = (text) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

// Redraws only on a change, so that an untouched node keeps its identity as it would under React.
export function fill(node, html) {
  if (node.drawn !== html) node.innerHTML = node.drawn = html;
}
