// Generated files. A link in the text is a button with no address, and each file has a card.
import { escape } from "../web/dom.js";
import { t } from "../web/labels.js";
import { button } from "./markup.js";
import { API } from "./transport.js";

const LINK = /\[([^\]]*)\]\(sandbox:([^)]*)\)/g;

export const withoutLinks = (text) => text.replace(LINK, "$1");

export function cards({ text, id }) {
  const paths = new Set([...text.matchAll(LINK)].map(([, , path]) => decodeURIComponent(path)));
  const card = (path, name = escape(path.split("/").at(-1))) =>
    `<span class="group/resource-row" data-path="${escape(path)}" data-of="${id}">
      <button type="button" aria-label="${t("Open preview of")} ${name}"></button>
      <span title="${name}">${name}</span><span>${t("Document")}</span>${button("Download file")}</span>`;
  return [...paths].map((path) => card(path)).join("");
}

// A press on the preview goes on to `Chat`, which records it as a stray one.
function onClick(event) {
  const pressed = event.target.closest('[class~="group/resource-row"] > button:last-child');
  if (!pressed) return;
  event.stopPropagation();
  download(pressed.parentElement);
}
addEventListener("click", onClick, true);

async function download(card) {
  const query = new URLSearchParams({ message_id: card.dataset.of, sandbox_path: card.dataset.path });
  const conversation = location.pathname.split("/").at(-1);
  const found = await (await fetch(`${API}/conversation/${conversation}/interpreter/download?${query}`)).json();
  if (found.status === "error") {
    return document.body.insertAdjacentHTML("beforeend", `<div role="status">${t("The file has expired")}</div>`);
  }
  const href = URL.createObjectURL(await (await fetch(found.download_url)).blob());
  Object.assign(document.createElement("a"), { href, download: found.file_name }).click();
  URL.revokeObjectURL(href);
}
