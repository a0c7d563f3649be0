// The port to the host: the program that Chrome starts for us, and that serves cdpchat's processes.
// Each of those is a client, with a number. The messages are in docs/architecture.md.

/** @import { Json } from "./limits.js" */

const NAME = "cdpchat.host";
const OURSELVES = 0;
const RETRY_MS = [200, 1000, 5000]; // After these, the worker's alarm tries again.
const ASK_LIMIT_MS = 20_000;

/** @typedef {{ state: "starting" | "serving" | "waiting" | "down", problem?: string }} Status */

export class Host {
  /** @type {Status} */
  status = { state: "down" };
  /** @type {chrome.runtime.Port | undefined} */
  #port;
  /** @type {Map<number, string>} Each client, and what has come of its next message. */
  #clients = new Map();
  /** @type {Map<number, (reply: Json) => void>} */
  #asked = new Map();
  #questions = 0;
  #failures = 0;
  #onMessage;
  #onLeave;

  /**
   * @param {(client: number, message: Json) => void} onMessage
   * @param {(client: number) => void} onLeave
   */
  constructor(onMessage, onLeave) {
    this.#onMessage = onMessage;
    this.#onLeave = onLeave;
  }

  connect() {
    if (this.#port) return;
    this.#port = chrome.runtime.connectNative(NAME);
    this.status = { state: "starting" };
    this.#port.onMessage.addListener((message) => this.#take(message));
    this.#port.onDisconnect.addListener(() => this.#lose(chrome.runtime.lastError?.message));
  }

  /** @param {number} client */
  has(client) {
    return this.#clients.has(client);
  }

  /** @param {number} client @param {Json} message */
  send(client, message) {
    try {
      if (this.has(client)) this.#port?.postMessage([client, message]);
    } catch {
      this.dismiss(client); // It is over Chrome's limit, and no client may miss one unawares.
    }
  }

  /** End a client's connection. @param {number} client */
  dismiss(client) {
    this.#port?.postMessage([client, null]);
    this.#forget(client);
  }

  dismissAll() {
    for (const client of this.#clients.keys()) this.dismiss(client);
  }

  /** Ask the host itself. @param {string} ask @param {Json} [details] @returns {Promise<any>} */
  async ask(ask, details) {
    const id = ++this.#questions;
    const { promise, resolve } = Promise.withResolvers();
    const timer = setTimeout(resolve, this.#port ? ASK_LIMIT_MS : 0, { problem: "no answer" });
    this.#asked.set(id, resolve);
    this.#port?.postMessage([OURSELVES, { ...details, id, ask }]);
    const { result, problem } = await promise;
    clearTimeout(timer);
    this.#asked.delete(id);
    if (problem) throw new Error(problem);
    return result;
  }

  /** @param {Json} message */
  #take(message) {
    const { client } = message;
    if (message.state) {
      this.status = { state: message.state };
      this.#failures = 0;
    } else if (message.id) this.#asked.get(message.id)?.(message);
    else if (message.opened) this.#clients.set(client, "");
    else if (message.closed) this.#forget(client);
    else if (this.has(client)) this.#join(client, message.text, message.more);
  }

  /** A long message comes in pieces. @param {number} client @param {string} piece @param {boolean} more */
  #join(client, piece, more) {
    const text = this.#clients.get(client) + piece;
    this.#clients.set(client, more ? text : "");
    try {
      if (!more) this.#onMessage(client, JSON.parse(text));
    } catch {
      this.dismiss(client);
    }
  }

  /** @param {number} client */
  #forget(client) {
    if (this.#clients.delete(client)) this.#onLeave(client);
  }

  /** @param {string} [problem] */
  #lose(problem) {
    this.#port = undefined;
    this.status = { state: "down", problem };
    for (const client of this.#clients.keys()) this.#forget(client);
    for (const settle of this.#asked.values()) settle({ problem: "the host has ended" });
    const wait = RETRY_MS[this.#failures++];
    if (wait) setTimeout(() => this.connect(), wait);
  }
}
