// What the person at the browser does to our tab during a turn.

import { barControls, CONTROL, OPEN_POPUP, saysStop } from "./controls.js";
import { namesOf } from "./cues.js";
import { watchInput } from "./roots.js";
import { closest, contains, isElement, queryAll } from "./tree.js";

const EDITS = /^(?:[acvxyz]|Control|Meta|Alt|Shift)$/i;
const SCROLLS = /scroll|bottom|down/i;
const OWN_PRESS_MS = 200; // A page may answer our Enter with a click of its own.
const STOP_BITES_MS = 2000;
const SNUG_ELEMENTS = 3;
const MAX_MESSAGES = 8;

/**
 * @typedef {object} Scene
 * @property {() => boolean} isOurs Whether we are making the event that is under way.
 * @property {() => Element[]} stopControls Those that the site file names.
 * @property {() => Element | null} box
 * @property {() => string} typed The text in the box, which a press would send.
 * @property {(element: Element) => boolean} inMessage
 * @property {(element: Element) => boolean} holdsAnswer
 * @property {Record<"isNew" | "isNewInBar", (control: Element) => boolean>} controls
 */

/**
 * Watches from the press on.
 * @param {Scene} scene
 * @param {AbortSignal} signal
 * @param {() => void} notify
 */
export function watchUser(scene, signal, notify) {
  const began = performance.now();
  let [actedAt, mayStopAt, wroteAt] = [-Infinity, -Infinity, -Infinity];
  let [stopped, renamed, acts] = [false, false, 0];
  /** A nameless control that came with the turn. If it goes with it too, it may have stopped it. */
  let passing = { control: /** @type {Element | null} */ (null), at: 0 };
  /** @type {string[]} */
  let messages = [];
  const noteMessage = () => (messages = [...messages, scene.typed()].slice(-MAX_MESSAGES));

  /**
   * @param {Event} event
   * @param {Element} target
   */
  function onPress({ type }, target) {
    if (!isElement(target) || scene.isOurs()) return;
    const control = closest(target, CONTROL) ?? target;
    // The page's background holds the stop control too, along with much else.
    const isSnug = control.matches(CONTROL) || queryAll("*:not(svg *)", control).length <= SNUG_ELEMENTS;
    const named = scene.stopControls().some((s) => contains(s, control) || (isSnug && contains(control, s)));
    if (named) stopped = true;
    else if (performance.now() < began + OWN_PRESS_MS && isInBar(control)) return;
    else if (isInBar(control) && scene.typed() && !saysStop(control)) noteMessage();
    else if (mayBeStop(control)) mayStopAt = performance.now();
    else if (type === "click" && mayLeadAway(control)) actedAt = performance.now();
    if (isNameless(control)) passing = { control, at: performance.now() };
    acts++;
    notify();
  }

  /**
   * A click on the thread's background, in a message or in the message box opens no other chat.
   * @param {Element} control
   */
  const mayLeadAway = (control) =>
    !scene.inMessage(control) &&
    !scene.holdsAnswer(control) &&
    !(contains(control, scene.box()) || contains(scene.box(), control));

  /** @param {Element} control */
  const isNameless = (control) =>
    scene.controls.isNew(control) &&
    !(scene.stopControls().length || scene.inMessage(control) || closest(control, `${OPEN_POPUP}, nav, aside`)) &&
    !(namesOf(control).some((name) => /\p{L}/u.test(name)) || SCROLLS.test(control.outerHTML));

  /** @param {number} at */
  const endedAt = (at) => at > 0 && wroteAt < at + STOP_BITES_MS;

  /** @param {KeyboardEvent} event */
  function onKey({ key, ctrlKey, metaKey, altKey }) {
    const isInPopup = () => queryAll(OPEN_POPUP).some((e) => e.checkVisibility());
    if (key === "Enter" && performance.now() > began + OWN_PRESS_MS && scene.typed()) noteMessage();
    else if (key === "Escape" && !isInPopup()) mayStopAt = performance.now();
    else if (!(ctrlKey || metaKey || altKey)) return;
    else if (!EDITS.test(key)) actedAt = performance.now();
    acts++;
    notify();
  }

  /** @param {Element} control */
  const isInBar = (control) => barControls(scene.box()).includes(control);

  /**
   * With no stop control that we know in view: one that says so, or is new beside the message box.
   * @param {Element} control
   */
  function mayBeStop(control) {
    const isNew = isInBar(control) && !scene.inMessage(control) && scene.controls.isNewInBar(control);
    return !scene.stopControls().length && (saysStop(control) || isNew);
  }

  const options = { capture: true, signal };
  watchInput(["pointerdown", "click"], onPress, signal);
  watchInput(["keydown"], onKey, signal);
  addEventListener("popstate", () => ([actedAt, acts] = [performance.now(), acts + 1]), options);
  navigation.addEventListener("currententrychange", (e) => (renamed = e.navigationType === "replace"), options);

  return {
    /** Whether the address took the last one's place in the history, as a link's would not. */
    wasRenamed: () => renamed,
    /** When they last did something that may bring another chat into the page. */
    actedAt: () => actedAt,
    /** Whether they may have sent a message of their own. */
    hasSent: () => messages.length > 0,
    messages: () => messages,
    acts: () => acts,
    hasSurelyStopped: () => stopped,
    noteWriting() {
      wroteAt = performance.now();
    },
    /** A press that only may be a stop counts unless the answer went on well after it. */
    hasStopped: () => stopped || endedAt(mayStopAt) || (endedAt(passing.at) && !passing.control?.checkVisibility()),
  };
}
