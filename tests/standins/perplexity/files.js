// Uploads: ask where to put a file, put it there, and wait for the site to have read it.
import { Attachments } from "../web/attachments.js";
import { element, escape } from "../web/dom.js";
import { t } from "../web/labels.js";
import { post } from "../web/settings.js";
import { eventBatches } from "../web/streams.js";
import { button } from "./view.js";

export function attachments(input, tray) {
  const files = new Attachments({ upload, draw: (items) => tray.replaceChildren(...items.map(chip)) });
  files.watch(input);
  return files;

  // The real chip's markup is not known, so this one offers no hook.
  function chip(item) {
    const state = { pending: t("Uploading"), accepted: "", rejected: t("Failed") }[item.state];
    const node = element(`<div>${escape(item.label)} ${state}${button("Remove", "x")}</div>`);
    node.lastChild.onclick = () => files.remove(item);
    return node;
  }
}

async function upload(file) {
  const wanted = { files: [{ filename: file.name, file_size: file.size }] };
  const places = await (await post("/rest/uploads/batch_create_upload_urls", wanted)).json();
  const [{ file_uuid, s3_bucket_url }] = places.results;
  const body = new FormData();
  body.append("key", file_uuid);
  body.append("file", file);
  await fetch(s3_bucket_url, { method: "POST", body });
  const reports = await post("/rest/sse/attachment_processing/subscribe", { file_uuids: [file_uuid] });
  let accepted = false;
  for await (const events of eventBatches(reports)) {
    accepted ||= events.some(({ name, data }) => name === "message" && JSON.parse(data).success);
  }
  return accepted ? s3_bucket_url + file_uuid : null;
}
