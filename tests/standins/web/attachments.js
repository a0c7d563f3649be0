// The files in the message box. A site supplies:
//   upload(file)  resolves to what its send request needs, or to null if the file is rejected
//   draw(items)   shows {file, label, state, value} for each; `state` is pending, accepted or rejected
import { faults, sleep } from "./settings.js";

export class Attachments {
  items = [];
  #sent = [];

  constructor(site) {
    this.site = site;
  }

  watch(input) {
    input.addEventListener("change", () => {
      for (const file of [...input.files]) this.add(file);
      input.value = "";
    });
  }

  async add(file) {
    const item = { file, label: label(file.name), state: "pending", value: null };
    this.#show([...this.items, item]);
    item.value = await this.site.upload(file).catch(() => null);
    item.state = item.value === null ? "rejected" : "accepted";
    this.#show(this.items);
  }

  remove(item) {
    this.#show(this.items.filter((other) => other !== item));
  }

  // Empties the box. Nothing stops an early send: it just goes without the unfinished files.
  take() {
    const accepted = this.items.filter(({ state }) => state === "accepted");
    this.items = [];
    if (faults.chips_linger_s) sleep(faults.chips_linger_s).then(() => this.#show(this.items));
    else this.#show([]);
    this.#sent.push(...accepted);
    return faults.repeats_files ? [...this.#sent] : accepted;
  }

  #show(items) {
    this.items = items;
    this.site.draw(items);
  }
}

const label = (name) => (faults.shortens_file_names ? `${name.slice(0, 6)}…` : name);
