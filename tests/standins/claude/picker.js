// One menu holds the models, the effort and the thinking switch. It has two submenus.
import { ModelChoice, models } from "../web/choices.js";
import { t } from "../web/labels.js";
import { Menu } from "../web/menu.js";
import { settings } from "../web/settings.js";

const EFFORTS = { low: "Low", medium: "Medium", high: "High", extra: "Extra", max: "Max" };

const menu = (rows) => `<div role="menu">${rows.join("")}</div>`;
const testId = (id) => (settings.effort_ids ? `data-testid="${id}"` : "");

// Returns a function that gives the present choices.
export function picker(button) {
  let effort = "medium";
  let thinking = false;
  let submenu = null;
  const label = () => {
    button.textContent = `${choice.model.name} ${t(EFFORTS[effort])}`;
    button.ariaLabel = `${t("Model")}: ${button.textContent}`;
  };
  const choice = new ModelChoice(label);
  label();

  const modelRow = ({ id, name, locked }) =>
    `<div role="menuitemradio" aria-checked="${id === choice.model.id}" data-pick="${id}">
      <div>${name}</div><div>${t("For everyday tasks")}</div>
      ${locked ? `<button type="button">${t("Upgrade")}</button>` : ""}</div>`;
  const effortRow = ([key, name]) =>
    `<div role="menuitemradio" aria-checked="${key === effort}" data-pick="${key}"
      ${testId(`effort-option-${key}`)}>${t(name)}</div>`;
  const more = (key, name, attributes = "") =>
    `<div role="menuitem" aria-haspopup="menu" data-more="${key}" ${attributes}>${t(name)}</div>`;

  const noteSubmenu = ({ target }) => (submenu = target.closest("[data-more]")?.dataset.more ?? submenu);
  for (const type of ["pointerover", "click"]) addEventListener(type, noteSubmenu, true);

  new Menu(button, {
    draw: () =>
      menu([
        ...models.filter((model) => !model.in_submenu).map(modelRow),
        more("effort", "Effort", testId("effort-menu-trigger")),
        `<div role="menuitem" data-pick="thinking">${t("Thinking")}
          <span role="switch" aria-checked="${thinking}">◐</span></div>`,
        more("models", "More models"),
      ]),
    drawMore: () =>
      menu(
        submenu === "effort"
          ? Object.entries(EFFORTS).map(effortRow)
          : models.filter((model) => model.in_submenu).map(modelRow),
      ),
    pick(value) {
      if (value === "thinking") thinking = !thinking;
      else if (value in EFFORTS) effort = value;
      else choice.choose(value);
      label();
      return value === "thinking";
    },
  });
  return () => ({ model: choice.model.id, effort, thinking });
}
