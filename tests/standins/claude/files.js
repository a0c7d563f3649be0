// Pictures and PDFs are uploaded by XHR. A text file is only read, and travels inside the send.
import { Attachments } from "../web/attachments.js";
import { element, escape } from "../web/dom.js";
import { button } from "./view.js";

export function attachments(input, tray) {
  const draw = (items) => tray.replaceChildren(...items.filter(isKept).map(chip));
  const files = new Attachments({ upload, draw });
  files.watch(input);
  return files;

  function chip(item) {
    const spinner = item.state === "pending" ? '<span class="animate-spin">…</span>' : "";
    const node = element(
      `<div data-testid="file-thumbnail">${escape(item.label)}${spinner}${button("Remove")}</div>`,
    );
    node.lastChild.onclick = () => files.remove(item);
    return node;
  }
}

const isKept = ({ state }) => state !== "rejected";

async function upload(file) {
  if (!/^image\/|pdf$/.test(file.type)) return { name: file.name, text: await file.text() };
  const body = new FormData();
  body.append("file", file);
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  request.open("POST", "/api/org-1/upload");
  request.send(body);
  await new Promise((resolve) => (request.onloadend = resolve));
  return request.status === 200 ? { id: request.response.file_uuid } : null;
}
