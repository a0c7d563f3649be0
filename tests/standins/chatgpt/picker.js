// One menu for effort and model. It opens on a slider, and its rows are inert until a toggle.
import { ModelChoice, models } from "../web/choices.js";
import { escape } from "../web/dom.js";
import { t } from "../web/labels.js";
import { Menu } from "../web/menu.js";
import { settings } from "../web/settings.js";

const EFFORTS = [undefined, "standard", "extended", "max", "pro"].slice(0, settings.efforts ?? 5);

export function picker(button) {
  let effort = 0;
  let advanced = false;
  const label = () => (button.textContent = `${choice.model.name} ${"·".repeat(effort)}`);
  const choice = new ModelChoice(label);
  label();

  const row = (model) => `<div role="menuitemradio" data-pick="${model.id}"
    aria-checked="${model === choice.model}" aria-disabled="${model.locked}">
    <div data-menu-row-content="true"><div><span class="truncate">${escape(model.name)}</span>
    ${model.in_submenu ? `<span class="text-xs truncate">${t("Leaving soon")}</span>` : ""}</div></div></div>`;
  const slider = () => `<div data-model-picker-power-slider><span role="slider" tabindex="0"
    aria-valuemin="0" aria-valuemax="${EFFORTS.length - 1}" aria-valuenow="${effort}"></span></div>`;
  const menu = new Menu(button, {
    draw: () => `<div role="menu"><div data-model-picker-view="${advanced ? "advanced" : "simple"}">
      <div role="menuitem" data-model-picker-view-toggle data-pick="view">${t("Model")}</div>
      ${advanced ? "" : slider()}
      <div ${advanced ? "" : 'inert aria-hidden="true"'}>${models.map(row).join("")}</div></div></div>`,
    pick: (value) => (value === "view" ? ((advanced = !advanced), true) : choice.choose(value)),
  });
  button.addEventListener("pointerdown", () => (advanced = false));
  addEventListener("keydown", ({ target, key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (target.role !== "slider" || !step) return;
    effort = Math.max(0, Math.min(EFFORTS.length - 1, effort + step));
    label();
    menu.redraw();
  });
  return () => ({ model: choice.model.id, thinking_effort: EFFORTS[effort] });
}
