// The model menu, the mode menu and the incognito toggle.
import { ModelChoice, models } from "../web/choices.js";
import { t } from "../web/labels.js";
import { Menu } from "../web/menu.js";
import { report } from "../web/settings.js";

const MODES = { search: "Search", research: "Deep Research", study: "Learn Step by Step" };

const menu = (rows) => `<div role="menu" data-state="open">${rows.join("")}</div>`;

const radio = (value, label, checked) =>
  `<div role="menuitemradio" aria-checked="${checked}" data-pick="${value}">
    <div>${label}</div></div>`;

// What the plan lacks is no radio item.
const offer = (value, label) =>
  `<div role="menuitem" data-pick="${value}"><div>${label}</div><div>Max</div></div>`;

// Returns a function that gives the request's parameters for the present choices.
export function pickers({ onThread }) {
  const model = modelPicker(document.querySelector("#controls button"), onThread);
  const mode = modePicker(document.querySelector("[data-testid$=wrapper] button"));
  const incognito = incognitoToggle(document.querySelector("header button"));
  return () => ({
    model_preference: { research: "pplx_alpha", study: "pplx_study" }[mode()] ?? model(),
    is_incognito: incognito(),
  });
}

function modelPicker(button, onThread) {
  const choice = new ModelChoice(() => {
    button.ariaLabel = button.firstChild.textContent = choice.model.name;
  });
  if (onThread) choice.model = models[0];
  const row = ({ id, name, locked }) =>
    locked ? offer(id, name) : radio(id, name, id === choice.model.id);
  const more = `<div role="menuitem" aria-haspopup="menu" data-more>${t("More")}</div>`;
  new Menu(button, {
    draw: () => menu([...models.filter((model) => !model.in_submenu).map(row), more]),
    drawMore: () => menu(models.filter((model) => model.in_submenu).map(row)),
    pick: (id) => choice.choose(id),
  });
  return () => choice.model.id;
}

// Each page starts on Search.
function modePicker(button) {
  let mode = "search";
  const rows = () => Object.entries(MODES).map(([key, name]) => radio(key, t(name), key === mode));
  new Menu(button, {
    draw: () => menu([...rows(), offer("locked", t("Research Council"))]),
    pick(value) {
      if (value === "locked") return report("press", { label: "Research Council" });
      mode = value;
      button.firstChild.textContent = t(MODES[mode]);
    },
  });
  // A closed menu can stay in the page, with a state that is out of date.
  const stale = menu([radio("research", t(MODES.research), true)]).replace("open", "closed");
  document.body.insertAdjacentHTML("beforeend", stale);
  return () => mode;
}

// It outlasts a navigation, which is the harder of the two things that the site might do.
function incognitoToggle(button) {
  button.classList.toggle("text-inverse", localStorage.incognito === "true");
  button.onclick = () => {
    localStorage.incognito = button.classList.toggle("text-inverse");
  };
  return () => button.classList.contains("text-inverse");
}
