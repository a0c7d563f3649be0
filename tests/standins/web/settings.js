// What the server told this page, and the way back for what a test wants to know.
import { readRespeltWire, scrambleMarkup, unscrambleWire } from "./scrambling.js";
import { fetchInWorker, registerServiceWorker } from "./workers.js";

export const settings = JSON.parse(document.getElementById("settings").textContent);
export const faults = settings.faults;
if (faults.service_worker) registerServiceWorker();
if (faults.web_worker) fetchInWorker();
if (faults.scrambled_markup) scrambleMarkup();
if (faults.scrambled_wire) unscrambleWire();
if (faults.respelt_wire) readRespeltWire();

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export function post(path, body, options = {}) {
  const headers = { "content-type": "application/json" };
  return fetch(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
}

export function report(kind, body) {
  // keepalive outlasts a navigation, but only carries small bodies.
  const keepalive = JSON.stringify(body).length < 8000;
  post(`/standin/${kind}`, body, { keepalive }).catch(() => {});
}
