// The service worker: it ties Chrome's events to the relay. The open port keeps it awake.

import { attachments, cancel, host, start } from "./relay.js";

const started = start();

async function connect() {
  await started;
  host.connect();
}

chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, params = {}) => {
  attachments.get(tabId)?.onEvent(method, params, sessionId);
});

chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
  if (reason === "canceled_by_user") cancel();
  else attachments.get(tabId)?.onLoss();
});

chrome.tabs.onRemoved.addListener((tabId) => {
  attachments.get(tabId)?.onLoss();
  attachments.delete(tabId);
});

// From the popup, which is the only page that can send one.
chrome.runtime.onMessage.addListener(({ stop }, _sender, reply) => {
  report(stop).then(reply);
  return true;
});

/** How the link stands, and the turns under way. @param {string} [turn] One to stop first. */
async function report(turn) {
  await connect();
  try {
    if (turn) await host.ask("stop", { turn });
    const turns = await host.ask("turns");
    return { ...host.status, turns };
  } catch (error) {
    return { problem: /** @type {Error} */ (error).message, ...host.status, turns: [] };
  }
}

chrome.runtime.onStartup.addListener(connect);
chrome.alarms.onAlarm.addListener(connect);
chrome.alarms.create({ periodInMinutes: 0.5 }); // The host may be installed after us.
connect();
