// The "+" menu: plain buttons, each with a title and a description.
import { t } from "../web/labels.js";
import { Menu } from "../web/menu.js";
import { post } from "../web/settings.js";

const TOOLS = {
  "Create image": "Visualize anything",
  "Deep research": "Get a detailed report",
  "Web search": "Find real-time news and info",
};

export function tools(button, { temporary, onResearch }) {
  const row = ([title, about]) => `<button type="button" data-list-navigation-item="true" data-pick="${title}">
    <div data-menu-row-content="true"><span class="truncate">${t(title)}</span> <span>${t(about)}</span></div></button>`;
  const offered = Object.entries(TOOLS).filter(([title]) => !(temporary && title === "Deep research"));
  new Menu(button, {
    draw: () => `<div data-mention-list-scroll-area>${offered.map(row).join("")}</div>`,
    pick: (label) => void (label === "Deep research" ? onResearch() : post("/standin/press", { label })),
  });
}
