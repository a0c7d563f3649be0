// The addresses that a page links to. Those in its list of chats are other conversations'.

import { NEW_CHAT, namesOf } from "./cues.js";
import { queryAll } from "./tree.js";

const MAX_LINKS = 1000;

/** @param {{pathname: string, search: string, hash: string}} address */
export const placeOf = ({ pathname, search, hash }) => pathname + search + hash;

export function linkedPlaces() {
  const own = [...document.links].filter((link) => link.origin === location.origin);
  return [...new Set(own.slice(0, MAX_LINKS).map(placeOf))];
}

/**
 * The control that starts a new chat, by its name.
 * @param {(element: Element) => boolean} inMessage
 */
export function newChatControl(inMessage) {
  const controls = queryAll('a, button, [role="button"]').filter((control) => {
    const names = [...namesOf(control), control.id, control.getAttribute("data-testid") ?? ""];
    return control.checkVisibility() && !inMessage(control) && names.some((n) => NEW_CHAT.test(n));
  });
  // A chat in the list may have just that title. Its address ends with an id.
  return controls.find((control) => !/\d[^/]*$/.test(control.getAttribute("href") ?? "")) ?? null;
}
