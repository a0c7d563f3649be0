// The site's own menus, toggles and sliders. `menu` is a Menu or a Switch of the description.

const MENU_OPENS_MS = 3000;
const HOVER_OPENS_MS = 350;
const CLICK_OPENS_MS = 1000;
const MENU_CLOSES_MS = 400;
const MAX_EXPANSIONS = 12;

const reachable = (element) =>
  rendered(element) &&
  !inMessage(element) &&
  !closest(element, '[inert], [role="menu"][data-state="closed"]');

const marked = (item, selectors) => selectors.some((s) => matches(item, s) || query(s, item));
const itemsOf = (menu) => outermost(find(menu.item, reachable));
const openerOf = (menu) => find(menu.open, (e) => rendered(e) && !inMessage(e))[0];
const sliderOf = (menu) => find(menu.slider ?? [], reachable)[0];
const expandersOf = (menu) => menu.expand.flatMap((selector) => find([selector], reachable));
const isOpen = (menu) => itemsOf(menu).length || sliderOf(menu) || expandersOf(menu).length;

function describeItem(menu, item, position) {
  const label = menu.label.map((selector) => query(selector, item)).find(Boolean) ?? item;
  const firstLine = shownText(label).split("\n").find((line) => line.trim());
  return {
    name: (firstLine ?? item.ariaLabel ?? "").trim().toWellFormed(),
    id: (menu.id_attribute && item.getAttribute(menu.id_attribute)) || "",
    position,
    selected: marked(item, menu.selected),
    locked: marked(item, menu.locked) || !enabled(item),
  };
}

function hover(element) {
  const options = { bubbles: true, pointerType: "mouse" };
  for (const phase of ["over", "enter", "move"]) {
    element.dispatchEvent(new PointerEvent(`pointer${phase}`, options));
    element.dispatchEvent(new MouseEvent(`mouse${phase}`, options));
  }
}

function pressKey(target, key, keyCode) {
  for (const type of ["keydown", "keyup"]) {
    const options = { key, code: key, keyCode, bubbles: true, cancelable: true, composed: true };
    target.dispatchEvent(new KeyboardEvent(type, options));
  }
}

/** Open the menu, and call `visit` at each level until it returns something. Null if none opens. */
async function inMenu(menu, visit) {
  let opener = openerOf(menu); // An open menu may hide it, or match its selector.
  if (menu.open.length && !isOpen(menu)) {
    opener = await until(() => openerOf(menu), MENU_OPENS_MS);
    if (opener) click(opener);
    else return null;
  }
  try {
    if (!(await until(() => isOpen(menu), MENU_OPENS_MS))) return menu.open.length ? null : false;
    const tried = new Set();
    for (;;) {
      const result = await visit();
      const row = expandersOf(menu).find((row) => !tried.has(textIn(row)));
      if (result || !row || tried.size >= MAX_EXPANSIONS) return result ?? false;
      tried.add(textIn(row));
      await expand(menu, row);
    }
  } finally {
    await closeMenu(menu, opener);
  }
}

async function expand(menu, row) {
  const showing = () => [...itemsOf(menu), ...expandersOf(menu), sliderOf(menu)].filter(Boolean);
  const before = new Set(showing());
  const grew = () => showing().some((element) => !before.has(element));
  hover(row);
  if (await until(grew, HOVER_OPENS_MS)) return;
  click(row);
  await until(grew, CLICK_OPENS_MS);
}

async function closeMenu(menu, opener) {
  const inside = () =>
    [...itemsOf(menu), sliderOf(menu), ...expandersOf(menu)].findLast(Boolean) ??
    find(['[role="menu"]'], reachable).at(-1);
  for (let level = 0; menu.open.length && level < 3 && inside(); level++) {
    const element = inside();
    pressKey(element, "Escape", 27);
    await until(() => !element.isConnected || !reachable(element), MENU_CLOSES_MS);
  }
  if (opener?.isConnected && isOpen(menu)) click(opener);
}

const sliderSteps = (slider) => Number(slider.ariaValueNow) - Number(slider.ariaValueMin ?? 0);

/** What can be seen of the choices with every menu shut. It is compared again as we press. */
function fingerprint(menus) {
  return JSON.stringify(
    menus.map((menu) => [
      menu.open.length
        ? [textIn(openerOf(menu)), openerOf(menu)?.ariaLabel]
        : itemsOf(menu).map((item) => marked(item, menu.selected)),
      find(menu.shows ?? [], rendered).length,
    ]),
  );
}

let pinned = { menus: [], fingerprint: "[]" };
const choicesHold = () => fingerprint(pinned.menus) === pinned.fingerprint;

const picker = {
  /** Every item, or with `last` those up to the level that has that name. Null if no menu opens. */
  async survey(menu, last) {
    const seen = new Map();
    const found = await inMenu(menu, () => {
      for (const [position, item] of itemsOf(menu).entries()) {
        const described = describeItem(menu, item, position);
        seen.set(described.name || described.id || position, described);
      }
      return seen.has(last);
    });
    return found === null ? null : [...seen.values()];
  },

  pick: (menu, { name, position }) =>
    inMenu(menu, async () => {
      const named = itemsOf(menu).filter((item) => describeItem(menu, item).name === name);
      const item = name ? named[0] : itemsOf(menu)[position];
      if (!item) return false;
      const was = marked(item, menu.selected);
      click(item.querySelector('[role="switch"]') ?? item);
      const taken = () => !item.isConnected || !reachable(item) || marked(item, menu.selected) !== was;
      await until(taken, CLICK_OPENS_MS);
      return true;
    }),

  /** Move the slider to its `position`, and say whether it is there. */
  slide: (menu) =>
    inMenu(menu, async () => {
      for (let slider; (slider = sliderOf(menu)); ) {
        const steps = sliderSteps(slider);
        if (steps === menu.position) return true;
        slider.focus();
        pressKey(slider, ...(steps < menu.position ? ["ArrowRight", 39] : ["ArrowLeft", 37]));
        const nearer = () =>
          sliderOf(menu) &&
          Math.abs(sliderSteps(sliderOf(menu)) - menu.position) < Math.abs(steps - menu.position);
        if (!(await until(nearer, CLICK_OPENS_MS))) return false;
      }
      return false;
    }),

  shows: (menu, ms) => until(() => find(menu.shows, rendered).length > 0 !== menu.off, ms),

  pin(menus) {
    pinned = { menus, fingerprint: fingerprint(menus) };
  },
};
