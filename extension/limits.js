// All that may pass through the extension. Whatever is not named here is refused, or left out.

/** @typedef {Record<string, any>} Json */

/** The commands that go to a tab, each with the parameters that it may have. */
const COMMANDS = new Map(
  Object.entries({
    "Emulation.setFocusEmulationEnabled": "enabled",
    "Fetch.continueRequest": "requestId",
    "Fetch.disable": "",
    "Fetch.enable": "patterns",
    "Fetch.failRequest": "requestId errorReason",
    "Fetch.takeResponseBodyAsStream": "requestId",
    "IO.read": "handle size",
    "Input.dispatchKeyEvent": "type key code windowsVirtualKeyCode text commands",
    "Input.insertText": "text",
    "Inspector.enable": "",
    "Network.enable": "maxPostDataSize",
    "Network.getResponseBody": "requestId",
    "Network.streamResourceContent": "requestId",
    "Page.createIsolatedWorld": "frameId worldName",
    "Page.enable": "",
    "Page.getFrameTree": "",
    "Page.getResourceContent": "frameId url",
    "Page.handleJavaScriptDialog": "accept",
    "Page.navigate": "url",
    "Page.startScreencast": "format quality maxWidth maxHeight everyNthFrame",
    "Page.stopScreencast": "",
    "Runtime.addBinding": "name executionContextName",
    "Runtime.callFunctionOn":
      "functionDeclaration arguments objectId executionContextId returnByValue awaitPromise",
    "Runtime.evaluate": "expression returnByValue awaitPromise",
    "Runtime.runIfWaitingForDebugger": "",
    "Target.setAutoAttach": "autoAttach waitForDebuggerOnStart flatten filter",
  }).map(([method, names]) => [method, names.split(" ")]),
);

/** The events that come from a tab, each with the parameters that it keeps. */
const EVENTS = new Map(
  Object.entries({
    "Fetch.requestPaused":
      "requestId request frameId resourceType responseStatusCode responseHeaders networkId",
    "Inspector.targetCrashed": "",
    "Inspector.targetReloadedAfterCrash": "",
    "Network.dataReceived": "requestId timestamp dataLength encodedDataLength data",
    "Network.loadingFailed": "requestId timestamp type errorText canceled",
    "Network.loadingFinished": "requestId timestamp encodedDataLength",
    "Network.requestWillBeSent": "requestId loaderId request timestamp type frameId",
    "Network.responseReceived": "requestId loaderId timestamp type response frameId",
    "Network.webSocketClosed": "requestId timestamp",
    "Network.webSocketCreated": "requestId url",
    "Network.webSocketFrameReceived": "requestId timestamp response",
    "Network.webSocketFrameSent": "requestId timestamp response",
    "Page.frameNavigated": "frame type",
    "Page.javascriptDialogOpening": "url message type",
    "Runtime.bindingCalled": "name payload executionContextId",
    "Target.attachedToTarget": "sessionId targetInfo waitingForDebugger",
    "Target.detachedFromTarget": "sessionId targetId",
  }).map(([method, names]) => [method, names.split(" ")]),
);

// No header of a request passes, and of a response's only these.
const REQUEST = ["url", "method", "postData", "hasPostData", "postDataEntries"];
const RESPONSE = ["url", "status", "mimeType", "charset", "fromServiceWorker"];
const HEADERS = /^(content-[\w-]+|retry-after|location|cf-mitigated|x-amzn-waf-action)$/i;

const WORKERS = ["worker", "service_worker", "worklet"].map((type) => ({ type }));
/** What a tab shows while it shows no site. */
const EMPTY = ["about:blank", "chrome-error://chromewebdata/"];

/** A command that is not carried out. `bar` is set if trying again would be no use. */
export class Refusal extends Error {
  /** @param {string} message @param {Bar} [bar] */
  constructor(message, bar) {
    super(message);
    this.bar = bar;
  }
}

/** @typedef {"cancelled" | "foreign-frame" | "off-limits"} Bar */

/** @type {string[]} Those of the configured sites, and of their sign-in. */
let origins = [];

/** @param {string[]} allowed */
export function setOrigins(allowed) {
  origins = allowed;
}

/** @param {string} url */
export function isAllowed(url) {
  return EMPTY.includes(url) || origins.some((origin) => url.startsWith(`${origin}/`));
}

/**
 * A command's parameters as they go to Chrome.
 * @param {string} method @param {Json} params @returns {Json}
 */
export function admit(method, params) {
  const names = COMMANDS.get(method);
  if (!names) throw new Refusal("the extension does not pass this method");
  const unknown = Object.keys(params).find((name) => !names.includes(name));
  if (unknown !== undefined) throw new Refusal(`the extension does not pass ${unknown}`);
  switch (method) {
    case "Input.dispatchKeyEvent": // Another command would reach the clipboard.
      return { ...params, commands: params.commands?.includes("selectAll") ? ["selectAll"] : [] };
    case "Target.setAutoAttach": // A frame may be any site's.
      return { ...params, flatten: true, filter: WORKERS };
    case "Runtime.evaluate":
      return { ...params, expression: `${originCheck()};${params.expression}` };
    case "Runtime.callFunctionOn":
      return withArgumentsAsText(params);
    default:
      return params;
  }
}

/**
 * An event's parameters as they go to cdpchat, or nothing if it does not pass.
 * @param {string} method @param {Json} params
 */
export function release(method, params) {
  const names = EVENTS.get(method);
  if (!names) return undefined;
  const kept = pick(params, names);
  if (kept.request) kept.request = pick(kept.request, REQUEST);
  kept.responseHeaders &&= kept.responseHeaders.filter((/** @type {Json} */ header) =>
    HEADERS.test(header.name),
  );
  if (method === "Network.responseReceived") {
    const { headers } = kept.response;
    const harmless = Object.keys(headers).filter((name) => HEADERS.test(name));
    kept.response = { ...pick(kept.response, RESPONSE), headers: pick(headers, harmless) };
  }
  return kept;
}

/**
 * Whether an event is of another site's page, whose body may not be read. A download is no page.
 * @param {Json} params
 */
export function isForeignPage({ type, resourceType, request, responseHeaders = [] }) {
  if ((type ?? resourceType) !== "Document" || !request || isAllowed(request.url)) return false;
  return !responseHeaders.some((/** @type {Json} */ { name, value }) =>
    /^content-disposition: *attachment/i.test(`${name}:${value}`),
  );
}

/** Script that throws anywhere else. The tab may have moved on while a command was on its way. */
function originCheck() {
  const isEmpty = `this.origin === "null" && ${JSON.stringify(EMPTY)}.includes(this.location.href)`;
  return `(${JSON.stringify(origins)}.includes(this.origin) || (${isEmpty}) || null.offLimits)`;
}

/**
 * On their way through `chrome.debugger`, objects lose their nulls and the order of their keys.
 * @param {Json} params
 */
function withArgumentsAsText(params) {
  const values = (params.arguments ?? []).map((/** @type {Json} */ { value }) => value);
  const unpack = "(run) => function (text) { return run.apply(this, JSON.parse(text)) }";
  return {
    ...params,
    functionDeclaration: `${originCheck()}, (${unpack})(${params.functionDeclaration}\n)`,
    arguments: [{ value: JSON.stringify(values) }],
  };
}

/** @param {Json} object @param {string[]} names */
function pick(object, names) {
  /** @type {Json} */
  const picked = {};
  for (const name of names) if (name in object) picked[name] = object[name];
  return picked;
}
