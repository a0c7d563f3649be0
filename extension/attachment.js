// Chrome lets an extension attach to a tab once. Several sessions share that one attachment.

import { admit, isAllowed, isForeignPage, Refusal, release } from "./limits.js";
import * as tabs from "./tabs.js";

/** @import { Bar, Json } from "./limits.js" */

/**
 * @typedef {object} Session
 * @property {string} id
 * @property {(message: Json) => void} send To its client.
 * @property {Json[]} patterns The requests that it holds.
 * @property {Set<string>} held Those that wait for its ruling.
 */

const MAX_SEALED = 1000;
const READS_A_BODY = /\.(getResponseBody|streamResourceContent|takeResponseBodyAsStream)$/;
const FOREIGN_FRAME = "another extension has put a frame in the page";

export class Attachment {
  /** @type {Map<string, Session>} Oldest first. */
  sessions = new Map();
  /** @type {Map<string, Session>} The sessions of the page's workers, and who asked for them. */
  workers = new Map();
  /** @type {Session | undefined} */
  #wantsWorkers;
  /** @type {Session | undefined} */
  #wantsFrames;
  /** @type {Set<string>} Requests for other sites' pages. */
  #sealed = new Set();
  /** @type {Promise<unknown>} Attaching and detaching take turns. */
  #settled = Promise.resolve();

  /** @param {string} targetId @param {number} tabId */
  constructor(targetId, tabId) {
    this.targetId = targetId;
    this.tabId = tabId;
  }

  /** @param {Session} session */
  join(session) {
    return this.#inTurn(async () => {
      if (!this.sessions.size) {
        await chrome.debugger.attach({ tabId: this.tabId }, "1.3").catch((error) => {
          const isFrame = error.message.includes("chrome-extension://");
          throw isFrame ? new Refusal(FOREIGN_FRAME, "foreign-frame") : error;
        });
      }
      this.sessions.set(session.id, session);
    });
  }

  /** As when a debugger detaches, the requests that it held go on. @param {Session} session */
  leave(session) {
    if (!this.sessions.delete(session.id)) return;
    if (!this.sessions.size) this.#detach();
    else {
      const undoing = [...session.held].map((requestId) =>
        this.#send("Fetch.continueRequest", { requestId }),
      );
      if (session.patterns.length) undoing.push(this.#holdAll());
      for (const [sessionId, owner] of this.workers) {
        if (owner === session) undoing.push(this.#send("Target.detachFromTarget", { sessionId }));
      }
      if (this.#wantsWorkers === session) {
        const none = { autoAttach: false, waitForDebuggerOnStart: false, flatten: true };
        undoing.push(this.#send("Target.setAutoAttach", none));
      }
      if (this.#wantsFrames === session) {
        undoing.push(this.#send("Page.stopScreencast"));
        undoing.push(this.#send("Emulation.setFocusEmulationEnabled", { enabled: false }));
      }
      Promise.allSettled(undoing);
    }
  }

  /**
   * Carry out a command, in the tab or in one of its workers.
   * @param {Session} session @param {string} method @param {Json} asked @param {string} [worker]
   */
  command(session, method, asked, worker) {
    const params = admit(method, asked);
    if (READS_A_BODY.test(method) && this.#sealed.has(params.requestId)) {
      throw new Refusal("that is a page of another site");
    }
    if (worker) return this.#send(method, params, worker);
    if (method === "Fetch.enable" || method === "Fetch.disable") {
      session.patterns = params.patterns ?? [];
      return this.#holdAll();
    }
    if (method === "Target.setAutoAttach") this.#wantsWorkers = session;
    if (method === "Page.startScreencast") {
      if (this.sessions.size > 1) this.#send("Page.stopScreencast").catch(() => {}); // One may run.
      this.#wantsFrames = session;
    }
    if (method === "Fetch.continueRequest" || method === "Fetch.failRequest") {
      session.held.delete(params.requestId);
    }
    return this.#send(method, params);
  }

  /** @param {string} method @param {Json} raw @param {string} [worker] */
  onEvent(method, raw, worker) {
    const params = release(method, raw);
    if (!params) return;
    if (params.frame && !params.frame.parentId && !isAllowed(params.frame.url)) {
      this.#cutOff(params.frame.url);
      return;
    }
    if (isForeignPage(params)) this.#seal(params.requestId);
    if (params.data && this.#sealed.has(params.requestId)) delete params.data;
    for (const session of this.#audience(method, params, worker)) {
      if (method === "Target.attachedToTarget") this.workers.set(params.sessionId, session);
      if (method === "Target.detachedFromTarget") this.workers.delete(params.sessionId);
      session.send({ method, params, sessionId: worker ?? session.id });
    }
  }

  /** Chrome has detached us, though not at the user's wish. */
  async onLoss() {
    const sessions = this.#takeSessions();
    // It gives the same reason for a tab that has closed, and for one that it keeps us out of.
    const isThere = await chrome.tabs.get(this.tabId).then(
      async ({ discarded }) => !discarded && (await tabs.find(this.targetId)),
      () => false,
    );
    tell(sessions, isThere ? { bar: "foreign-frame", message: FOREIGN_FRAME } : {});
  }

  /** End every session, and leave the tab to the user. @param {Bar} bar @param {string} message */
  giveUp(bar, message) {
    if (!this.sessions.size) return;
    tabs.disown(this.targetId);
    tell(this.#takeSessions(), { bar, message });
  }

  /** The tab has left the sites. @param {string} url */
  async #cutOff(url) {
    const sessions = this.#takeSessions();
    tabs.disown(this.targetId);
    // In front, the user has taken it there, and where to is their own business.
    const tab = await chrome.tabs.get(this.tabId).catch(() => undefined);
    if (tab && !tab.active) {
      tell(sessions, { bar: "off-limits", message: new URL(url).host });
      await chrome.tabs.remove(this.tabId);
    } else tell(sessions, {});
  }

  /** @param {string} method @param {Json} params @param {string} [worker] @returns {Session[]} */
  #audience(method, params, worker) {
    const sessions = [...this.sessions.values()];
    if (worker) return sessions.filter((session) => session === this.workers.get(worker));
    if (method.startsWith("Target.")) return sessions.filter((each) => each === this.#wantsWorkers);
    if (method !== "Fetch.requestPaused") return sessions;
    // A request takes one ruling. The oldest session's counts, since that is the one that sends.
    const stage = "responseStatusCode" in params ? "Response" : "Request";
    const holders = sessions.filter(({ patterns }) => patterns.length);
    const holder =
      holders.find(({ patterns }) => patterns.some((p) => (p.requestStage ?? "Request") === stage)) ??
      holders[0];
    holder?.held.add(params.requestId);
    if (!holder) this.#send("Fetch.continueRequest", { requestId: params.requestId }).catch(() => {});
    return holder ? [holder] : [];
  }

  #holdAll() {
    const patterns = [...this.sessions.values()].flatMap((session) => session.patterns);
    return patterns.length ? this.#send("Fetch.enable", { patterns }) : this.#send("Fetch.disable");
  }

  /** @param {string} requestId */
  #seal(requestId) {
    this.#sealed.add(requestId);
    if (this.#sealed.size > MAX_SEALED) this.#sealed.delete([...this.#sealed][0]);
  }

  #takeSessions() {
    const sessions = [...this.sessions.values()];
    this.sessions.clear();
    this.#detach();
    return sessions;
  }

  #detach() {
    this.workers.clear();
    this.#inTurn(() => chrome.debugger.detach({ tabId: this.tabId })).catch(() => {});
  }

  /** @param {() => Promise<void>} step */
  #inTurn(step) {
    const done = this.#settled.then(step);
    this.#settled = done.catch(() => {});
    return done;
  }

  /** @param {string} method @param {Json} [params] @param {string} [sessionId] */
  #send(method, params, sessionId) {
    return chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, params);
  }
}

/** @param {Session[]} sessions @param {{ bar?: Bar, message?: string }} why */
function tell(sessions, why) {
  for (const { id, send } of sessions) {
    send({ method: "Target.detachedFromTarget", params: { sessionId: id, ...why } });
  }
}
