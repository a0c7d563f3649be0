// The cards of generated files. A card's title is not the file's name.
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { settings } from "../web/settings.js";

const nameOf = (path) => path.split("/").at(-1);

export function fileCard(path) {
  const [stem, extension = ""] = nameOf(path).split(".");
  const title = escape(stem[0].toUpperCase() + stem.slice(1).replaceAll("_", " "));
  return `<div data-testid="file-card-block" data-path="${escape(path)}">
    <button type="button" data-testid="file-card-open" aria-label="${t("View")} ${title}"></button>
    <div>${title}</div><div>${escape(extension.toUpperCase())}</div>
    <button type="button" aria-label="${t("Download")} ${title}">${t("Download")}</button></div>`;
}

export function handleFileCards(thread, panel) {
  thread.addEventListener("click", async ({ target }) => {
    const card = target.closest('[data-testid="file-card-block"]');
    if (!card) return;
    const { path } = card.dataset;
    const chat = location.pathname.split("/").at(-1);
    const url = `/api/organizations/org-1/conversations/${chat}/wiggle/download-file?path=${encodeURIComponent(path)}`;
    if (target !== card.lastElementChild) {
      fill(panel, `<div id="wiggle-file-content">${escape(await (await fetch(url)).text())}</div>`);
    } else if (settings.download === "link") {
      follow(element(`<a href="${url}"></a>`));
    } else {
      const blob = URL.createObjectURL(await (await fetch(url)).blob());
      follow(element(`<a href="${blob}" download="${escape(nameOf(path))}"></a>`));
      URL.revokeObjectURL(blob);
    }
  });
}

function follow(link) {
  document.body.append(link);
  link.click();
  link.remove();
}
