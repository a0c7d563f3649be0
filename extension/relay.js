// A browser's side of CDP, played with the extension APIs. It knows nothing of any site.

import { Attachment } from "./attachment.js";
import { Host } from "./host.js";
import { isAllowed, Refusal, setOrigins } from "./limits.js";
import * as tabs from "./tabs.js";

/** @import { Session } from "./attachment.js" */
/** @import { Json } from "./limits.js" */

const SERVER_ERROR = -32000;
const CANCELLED = "Cancel was pressed on Chrome's debugging bar";

export const host = new Host(answer, (client) => {
  for (const attachment of attachments.values()) {
    for (const session of attachment.sessions.values()) {
      if (session.id.startsWith(`${client}/`)) attachment.leave(session);
    }
  }
});

/** @type {Map<number, Attachment>} By tab. */
export const attachments = new Map();

/** This run of the browser, and when the user last pressed Cancel in it. */
const run = { browser: crypto.randomUUID(), cancelledAt: 0 };
let sessionCount = 0;

export async function start() {
  Object.assign(run, (await chrome.storage.session.get("run")).run);
  await Promise.all([chrome.storage.session.set({ run }), tabs.remember()]);
}

/** The user's stop. Every client has to connect again, and so learns of it before it attaches. */
export function cancel() {
  run.cancelledAt = Date.now() / 1000;
  chrome.storage.session.set({ run });
  for (const attachment of attachments.values()) attachment.giveUp("cancelled", CANCELLED);
  host.dismissAll();
}

/** @param {number} client @param {Json} message */
async function answer(client, message) {
  const { id, method, params = {}, sessionId } = message ?? {};
  try {
    const result = await (sessionId
      ? inSession(client, sessionId, method, params)
      : inBrowser(client, method, params));
    host.send(client, { id, result: result ?? {} });
  } catch (failure) {
    const error = asCdpError(/** @type {Refusal} */ (failure));
    const { attachment } = locate(client, sessionId);
    // Chrome's own word for a tab that we have lost. The end of the session will say more.
    if (sessionId && !(failure instanceof Refusal) && !("code" in error)) {
      if (!error.message.startsWith("Detached")) attachment?.onLoss();
    } else host.send(client, { id, error: { code: SERVER_ERROR, ...error } });
  }
}

/** @param {number} client @param {string} sessionId @param {string} method @param {Json} params */
async function inSession(client, sessionId, method, params) {
  if (method === "Page.navigate") await checkAddress(params.url);
  const { attachment, session } = locate(client, sessionId);
  if (!session) throw new Error("Detached");
  return attachment.command(session, method, params, session.id === sessionId ? undefined : sessionId);
}

/** @param {number} client @param {string} method @param {Json} params */
async function inBrowser(client, method, params) {
  switch (method) {
    case "Extension.greet":
      await learnOrigins();
      return { ...run, version: chrome.runtime.getManifest().version };
    case "Browser.getVersion": {
      const { userAgent } = navigator;
      const product = /Edg\/\S+/.exec(userAgent) ?? /\w*Chrome\/\S+/.exec(userAgent);
      return { protocolVersion: "1.3", product: product?.[0] ?? "Chrome", userAgent };
    }
    case "Target.createTarget":
      if (params.background && params.url === "about:blank") return { targetId: await tabs.openOwn() };
      await checkAddress(params.url);
      await tabs.open(params.url, true); // For the user, so it is never ours.
      return { targetId: "" };
    case "Target.getTargets": {
      const { ours, others } = await tabs.survey();
      // A client that took its tab for the last would open another before closing it.
      const rest = others ? [{ id: "others", url: "", attached: false }] : [];
      return { targetInfos: [...ours, ...rest].map(describe) };
    }
    case "Target.getTargetInfo":
      return { targetInfo: describe(await own(params.targetId)) };
    case "Target.closeTarget":
      await chrome.tabs.remove((await own(params.targetId)).tabId);
      return { success: true };
    case "Target.attachToTarget":
      return { sessionId: await attach(client, params.targetId) };
    case "Target.detachFromTarget": {
      const { attachment, session } = locate(client, params.sessionId);
      return session && attachment.leave(session);
    }
    default:
      throw new Refusal("the extension does not pass this method");
  }
}

/** @param {number} client @param {string} targetId */
async function attach(client, targetId) {
  const { tabId } = await own(targetId);
  if (!host.has(client)) throw new Refusal("the client has gone");
  const attachment = attachments.get(tabId) ?? new Attachment(targetId, tabId);
  attachments.set(tabId, attachment);
  /** @type {Session} */
  const session = {
    id: `${client}/${++sessionCount}`,
    send: (message) => host.send(client, message),
    patterns: [],
    held: new Set(),
  };
  await attachment.join(session);
  if (!host.has(client)) attachment.leave(session);
  return session.id;
}

/** One of this client's sessions, by its own id or by a worker's. @param {number} client @param {string} id */
function locate(client, id) {
  for (const attachment of attachments.values()) {
    const session = attachment.sessions.get(attachment.workers.get(id)?.id ?? id);
    if (session?.id.startsWith(`${client}/`)) return { attachment, session };
  }
  return {};
}

/** @param {string} targetId */
async function own(targetId) {
  const target = await tabs.find(targetId);
  if (target?.tabId === undefined) throw new Refusal("the extension has opened no such tab");
  return { ...target, tabId: target.tabId };
}

/** @param {{ id: string, url: string, attached: boolean }} target */
function describe({ id, url, attached }) {
  return { targetId: id, type: "page", title: "", url, attached };
}

/** @param {string} address */
async function checkAddress(address) {
  if (!URL.canParse(address)) throw new Refusal("that is not an address");
  const url = new URL(address);
  if (!isAllowed(url.href)) await learnOrigins(); // The site may be a new one.
  if (!isAllowed(url.href)) throw new Refusal(url.host, "off-limits");
}

/** From the host, which reads the site files. No client has a say in it. */
async function learnOrigins() {
  setOrigins(
    await host.ask("origins").catch((error) => {
      throw new Refusal(`the sites could not be read: ${error.message}`);
    }),
  );
}

/** A tab's error comes as JSON, in the message. @param {Refusal} failure @returns {Json} */
function asCdpError({ message, bar }) {
  return message.startsWith("{") ? JSON.parse(message) : { message, bar };
}
