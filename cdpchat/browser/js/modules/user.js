// What the person at the browser does to our tab during a turn.

import { NOT_THE_ANSWERS_STOP, namesOf, STOP } from "./cues.js";

const CONTROL = 'button, [role="button"], input[type="button"], input[type="submit"]';
const OPEN_POPUP = 'dialog[open], [role="dialog"], [role="menu"], [role="listbox"]';
const OWN_PRESS_MS = 200; // A page may answer our Enter with a click of its own.
const STOP_BITES_MS = 2000;
const BAR_DEPTH = 5;
const MAX_MESSAGES = 8;

/**
 * @typedef {object} Scene
 * @property {() => boolean} isOurs Whether we are making the event that is under way.
 * @property {() => Element[]} stopControls Those that the site file names.
 * @property {() => Element | null} box
 * @property {() => string} typed The text in the box, which a press would send.
 * @property {(element: Element) => boolean} inMessage
 */

/**
 * Watches from the press on.
 * @param {Scene} scene
 * @param {AbortSignal} signal
 * @param {() => void} notify
 */
export function watchUser(scene, signal, notify) {
  const began = performance.now();
  const barBefore = new Set(barControls(scene.box()).map(looksOf));
  let [actedAt, mayStopAt, wroteAt] = [-Infinity, -Infinity, -Infinity];
  let [stopped, renamed] = [false, false];
  /** @type {string[]} */
  let messages = [];
  const noteMessage = () => (messages = [...messages, scene.typed()].slice(-MAX_MESSAGES));

  /** @param {Event} event */
  function onPress({ target, type }) {
    if (!(target instanceof Element) || scene.isOurs()) return;
    const control = target.closest(CONTROL) ?? target;
    const named = scene.stopControls().some((s) => s.contains(control) || control.contains(s));
    if (named) stopped = true;
    else if (performance.now() < began + OWN_PRESS_MS && isInBar(control)) return;
    else if (isInBar(control) && scene.typed() && !saysStop(control)) noteMessage();
    else if (scene.inMessage(control) && !saysStop(control)) return;
    else if (mayBeStop(control)) mayStopAt = performance.now();
    else if (type === "click") actedAt = performance.now();
    notify();
  }

  /** @param {KeyboardEvent} event */
  function onKey({ key }) {
    const isInPopup = () => [...document.querySelectorAll(OPEN_POPUP)].some((e) => e.checkVisibility());
    if (key === "Enter" && performance.now() > began + OWN_PRESS_MS && scene.typed()) noteMessage();
    else if (key === "Escape" && !isInPopup()) mayStopAt = performance.now();
    else return;
    notify();
  }

  /** @param {Element} control */
  const isInBar = (control) => barControls(scene.box()).includes(control);

  /**
   * With no stop control that we know in view: one that says so, or is new beside the message box.
   * @param {Element} control
   */
  function mayBeStop(control) {
    const isNew = isInBar(control) && !barBefore.has(looksOf(control));
    return !scene.stopControls().length && (saysStop(control) || isNew);
  }

  const options = { capture: true, signal };
  addEventListener("pointerdown", onPress, options);
  addEventListener("click", onPress, options);
  addEventListener("keydown", onKey, options);
  addEventListener("popstate", () => (actedAt = performance.now()), options);
  navigation.addEventListener("currententrychange", (e) => (renamed = e.navigationType === "replace"), options);

  return {
    /** Whether the address took the last one's place in the history, as a link's would not. */
    wasRenamed: () => renamed,
    /** When they last did something that may bring another chat into the page. */
    actedAt: () => actedAt,
    /** Whether they may have sent a message of their own. */
    hasSent: () => messages.length > 0,
    messages: () => messages,
    noteWriting() {
      wroteAt = performance.now();
    },
    /** A press that only may be a stop counts unless the answer went on well after it. */
    hasStopped: () => stopped || (mayStopAt > 0 && wroteAt < mayStopAt + STOP_BITES_MS),
  };
}

/** @param {Element} control */
function saysStop(control) {
  if (!control.matches(CONTROL) || control.closest(`${OPEN_POPUP}, nav, pre`)) return false;
  const hooks = ["id", "class", "data-testid"].map((name) => control.getAttribute(name) ?? "");
  const icons = [...control.querySelectorAll("svg, i")].map((icon) => icon.getAttribute("class"));
  const said = [...namesOf(control).filter((name) => name.length < 30), ...hooks, ...icons].join(" ");
  return STOP.test(said) && !NOT_THE_ANSWERS_STOP.test(said);
}

/** @param {Element} control */
const looksOf = (control) => `${control.checkVisibility()} ${control.innerHTML}`;

/**
 * The controls nearest to the message box.
 * @param {Element | null} box
 */
function barControls(box) {
  let bar = box;
  for (let depth = 0; bar && depth < BAR_DEPTH; depth++) {
    bar = bar.parentElement;
    const controls = [...(bar?.querySelectorAll(CONTROL) ?? [])];
    if (controls.length) return controls;
  }
  return [];
}
