// The controls that come and go with a turn, where the site file does not name them.

import { NOT_THE_ANSWERS_STOP, namesOf, STOP } from "./cues.js";
import { closest, parentOf, queryAll } from "./tree.js";

export const CONTROL = 'button, [role="button"], input[type="button"], input[type="submit"]';
export const OPEN_POPUP = 'dialog[open], [role="dialog"], [role="menu"], [role="listbox"]';
const NAME_CHARS = 30;
const MAX_STOPS = 50;
const BAR_DEPTH = 5;

/** @param {Element} control */
export function saysStop(control) {
  if (!control.matches(CONTROL) || closest(control, `${OPEN_POPUP}, nav, pre`)) return false;
  const hooks = ["id", "class", "data-testid"].map((name) => control.getAttribute(name) ?? "");
  const icons = queryAll("svg, i", control).map((icon) => icon.getAttribute("class"));
  const names = namesOf(control).filter((name) => name.length < NAME_CHARS);
  const said = [...names, ...hooks, ...icons].join(" ");
  return STOP.test(said) && !NOT_THE_ANSWERS_STOP.test(said);
}

/** @param {Element} control */
const isLive = (control) =>
  control.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
  !control.matches(':disabled, [aria-disabled="true"]');

/** @param {Element} control */
const looksOf = (control) => `${control.checkVisibility()} ${control.innerHTML}`;

/**
 * Notes the controls as they are now. Call it before the press, which may change them at once.
 * @param {Element | null} box
 */
export function noteControls(box) {
  const all = () => queryAll(CONTROL);
  const bar = new Set(barControls(box).map(looksOf));
  const shown = new WeakSet(all().filter((control) => control.checkVisibility()));
  const hadStop = all().some((control) => saysStop(control) && isLive(control));
  /** @type {Map<string, number>} How long the answer was when each first showed. */
  const cameAt = new Map();
  return {
    /** @param {Element} control One beside the message box. */
    isNewInBar: (control) => !bar.has(looksOf(control)),
    /** @param {Element} control */
    isNew: (control) => control.matches(CONTROL) && !shown.has(control),
    /**
     * Whether one says that it would stop something. One that came after the answer means another thing.
     * @param {(control: Element) => boolean} inMessage
     * @param {number} written The answer's length.
     */
    offersStop(inMessage, written) {
      const stops = hadStop ? [] : all().filter((each) => isLive(each) && saysStop(each) && !inMessage(each));
      for (const looks of stops.map(looksOf)) {
        if (!cameAt.has(looks) && cameAt.size < MAX_STOPS) cameAt.set(looks, written);
      }
      return stops.map((stop) => cameAt.get(looksOf(stop)) ?? written).some((at) => !at || at !== written);
    },
  };
}

/**
 * The controls nearest to the message box.
 * @param {Element | null} box
 */
export function barControls(box) {
  let bar = box;
  for (let depth = 0; bar && depth < BAR_DEPTH; depth++) {
    bar = parentOf(bar);
    const controls = queryAll(CONTROL, bar);
    if (controls.length) return controls;
  }
  return [];
}
