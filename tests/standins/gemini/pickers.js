// The model menu, the menu of uploads and tools, and the switch for a temporary chat.
import { Attachments } from "../web/attachments.js";
import { ModelChoice, models } from "../web/choices.js";
import { element, escape, fill } from "../web/dom.js";
import { t } from "../web/labels.js";
import { Menu } from "../web/menu.js";
import { settings, sleep } from "../web/settings.js";
import { icon } from "./view.js";

const LEVELS = ["Low", "Medium", "High"];
const TOOLS = [
  ["Canvas", "note_stack_add", 3],
  ["Deep Research", "travel_explore", 1],
  ["Deep Think", "mindfulness", 2],
];
const CHIP_DELAY_S = 0.1;

const row = (attributes, label, selected) =>
  `<gem-menu-item role="menuitem" class="${selected ? "selected" : ""}" ${attributes}>
    <span class="label">${label}</span><div class="sublabel">${t("For most questions")}</div>
  </gem-menu-item>`;

// Returns the choices, which it keeps up to date.
export function pickers(attachments) {
  const chosen = { level: 2, tool: 0, temporary: false };
  modelMenu(chosen);
  toolMenu(chosen, attachments);
  const toggle = document.querySelector(".temp-chat-button");
  chosen.setTemporary = (on) => (chosen.temporary = toggle.classList.toggle("temp-chat-on", on));
  toggle.querySelector("button").onclick = () => void chosen.setTemporary(!chosen.temporary);
  return chosen;
}

function modelMenu(chosen) {
  const button = document.querySelector('[data-test-id="bard-mode-menu-button"]');
  const choice = new ModelChoice(show);
  function show() {
    chosen.model = choice.model.id;
    button.textContent = choice.model.name.replace(/^[\d.]+ /, "");
  }
  show();
  const option = ({ id, name }) =>
    row(`data-test-id="bard-mode-option-${id}" data-pick="${id}"`, name, id === chosen.model);
  const levels = () =>
    LEVELS.map((name, i) => row(`data-pick="${i + 1}"`, t(name), chosen.level === i + 1)).join("");
  const submenu = row('value="thinking_level" data-more', t("Thinking level"));
  new Menu(button, {
    draw: () => `<gem-menu data-test-id="gem-mode-menu" role="menu">
      ${models.map(option).join("")}${settings.level_submenu ? submenu : levels()}</gem-menu>`,
    drawMore: () => `<gem-menu role="menu">${levels()}</gem-menu>`,
    pick(value) {
      if (value.length === 1) chosen.level = Number(value);
      else choice.choose(value);
    },
  });
}

function toolMenu(chosen, attachments) {
  const button = document.querySelector("simplified-input-menu button");
  const input = element('<input type="file" multiple hidden>');
  attachments.watch(input);
  const tool = ([name, picture, id]) =>
    `<button role="menuitemcheckbox" aria-checked="${chosen.tool === id}" data-pick="${id}">
      ${icon(picture)}<span class="label">${t(name)}</span></button>`;
  const menu = new Menu(button, {
    draw: () => `<div role="menu">
      <button data-test-id="local-images-files-uploader-button">${t("Upload files")}</button>
      ${TOOLS.filter(([name]) => name !== settings.lacks_tool).map(tool).join("")}</div>`,
    pick: (id) => void (chosen.tool = chosen.tool === Number(id) ? 0 : Number(id)),
  });
  // The input exists only while the menu is open.
  const follow = () => (menu.isOpen && !settings.late_input ? button.after(input) : input.remove());
  addEventListener("click", ({ target }) => target.matches("[data-test-id^=local-images]") && button.after(input));
  new MutationObserver(follow).observe(button, { attributeFilter: ["aria-expanded"] });
  input.addEventListener("change", () => menu.close());
}

export function attachmentTray(tray) {
  const chip = ({ label, state }) => `<uploader-file-preview><gem-attachment>
    <span class="gem-attachment-content ${state === "pending" ? "loading" : ""}">
      ${escape(label.replace(/\.\w+$/, ""))}</span>
    <button class="gem-attachment-close-button" aria-label="${t("Remove file")}"></button>
    </gem-attachment></uploader-file-preview>`;
  const attachments = new Attachments({
    async upload(file) {
      const url = `https://push.clients6.google.com/upload/?upload_id=${crypto.randomUUID()}`;
      const headers = { "x-goog-upload-file-name": encodeURIComponent(file.name) };
      const response = await fetch(url, { method: "POST", headers, body: file });
      const id = await response.text();
      return response.ok ? [[id, 1], file.name] : null;
    },
    async draw(items) {
      await sleep(CHIP_DELAY_S);
      fill(tray, items.map(chip).join(""));
      tray.querySelectorAll("button").forEach((button, index) => {
        button.onclick = () => attachments.remove(items[index]);
      });
    },
  });
  return attachments;
}
