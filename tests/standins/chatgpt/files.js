// File chips. One looks finished at first: its busy mark comes late.
import { Attachments } from "../web/attachments.js";
import { element, escape } from "../web/dom.js";
import { t } from "../web/labels.js";
import { settings, sleep } from "../web/settings.js";
import { button } from "./markup.js";
import { API } from "./transport.js";

export function attachments(input, tray) {
  const marked = new WeakSet();

  async function upload(file) {
    const markShown = sleep(settings.busy_mark_delay_s ?? 0.05).then(() => {
      marked.add(file);
      draw(files.items);
    });
    const address = `${API}/files?name=${encodeURIComponent(file.name)}`;
    const response = await fetch(address, { method: "POST", body: file });
    await markShown.then(() => sleep(0.15));
    return (await response.json()).file_id;
  }

  function chip(item) {
    const marks = {
      pending: marked.has(item.file) ? '<span role="progressbar"></span>' : "",
      rejected: `<span role="alert">${t("Upload failed")}</span>`,
    };
    const label = escape(item.label);
    const kind =
      settings.layout === "classic" ? `role="group" aria-label="${label}"` : 'class="group/composer-attachment"';
    const node = element(`<span ${kind}>
      <span>${label}${marks[item.state] ?? ""}${button("Preview")}</span>${button("Remove")}</span>`);
    node.lastChild.onclick = () => files.remove(item);
    return node;
  }

  const draw = (items) => tray.replaceChildren(...items.map(chip));
  const files = new Attachments({ upload, draw });
  files.watch(input);
  return files;
}
