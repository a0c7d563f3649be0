// A redesign of any stand-in. Its own scripts and styles go on working, through translated selectors.

const turn = (code) => {
  const first = (code & 32) + 65;
  return code >= first && code < first + 26 ? first + ((code - first + 13) % 26) : code;
};
const rot13 = (text) => text.replace(/[a-z]/gi, (letter) => String.fromCharCode(turn(letter.charCodeAt(0))));
const respelt = (name) => (name.startsWith("qq") ? name : `qq${rot13(name)}`);
const respeltData = (name) => `data-${respelt(name.slice(5))}`;

function patch(prototype, name, wrap) {
  const original = prototype[name];
  prototype[name] = function (...args) {
    return wrap((...given) => original.apply(this, given), ...args);
  };
}

const TOKEN = /\[(data-[\w-]+)(?:=("?)([^\]"]*)\2)?\]|\[[^\]]*\]|([.#])([\w-]+)/g;

const either = (selector) =>
  selector.replace(TOKEN, (whole, data, _, value, sign, name) => {
    if (sign) return `:is(${whole},${sign}${respelt(name)})`;
    return data ? `:is(${whole},[${respeltData(data)}${value ? `="${respelt(value)}"` : ""}])` : whole;
  });

function scramble(element) {
  if (element.parentElement?.isContentEditable) return; // Editors undo what others do inside them.
  for (const { name, value } of [...element.attributes]) {
    if (name.startsWith("data-") && !name.startsWith("data-qq")) {
      element.removeAttribute(name);
      element.setAttribute(respeltData(name), value && respelt(value));
    } else if (/^(class|id|aria-label|placeholder|name|fonticon)$/.test(name)) {
      const changed = [...new Set(value.split(/\s+/).filter(Boolean).map(respelt))].join(" ");
      if (changed !== value) element.setAttribute(name, changed);
    }
  }
}

export function scrambleMarkup() {
  for (const prototype of [Document.prototype, Element.prototype]) {
    for (const name of ["querySelector", "querySelectorAll", "matches", "closest"]) {
      if (prototype[name]) patch(prototype, name, (call, selector) => call(either(selector)));
    }
  }
  patch(Document.prototype, "getElementById", (call, id) => call(id) ?? call(respelt(id)));
  patch(DOMTokenList.prototype, "toggle", (call, name, ...force) => call(respelt(name), ...force));
  for (const rule of [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules])) {
    if (rule.selectorText) rule.selectorText = either(rule.selectorText);
  }
  scrambling = true;
  new MutationObserver(rescramble).observe(document, { subtree: true, childList: true, attributes: true });
}

let scrambling = false;

/** A page calls it as it draws, or a client's observer could see the markup first. */
export function rescramble() {
  if (scrambling) document.body.querySelectorAll("*").forEach(scramble);
}

export function readRespeltWire() {
  patch(JSON, "parse", (call, text) => call(String(text).replaceAll('_next":', '":')));
  Response.prototype.json = async function () {
    return JSON.parse(await this.text());
  };
}

export function unscrambleWire() {
  patch(globalThis, "fetch", async (call, url, options) => {
    const response = await call(url, options);
    if (options?.method !== "POST" || response.status === 204) return response;
    const transform = (chunk, output) => output.enqueue(chunk.map(turn));
    return new Response(response.body.pipeThrough(new TransformStream({ transform })), response);
  });
  const open = XMLHttpRequest.prototype.open;
  XMLHttpRequest.prototype.open = function (method, ...rest) {
    this.scrambled = method === "POST";
    return open.call(this, method, ...rest);
  };
  const decode = (prototype, name, applies) => {
    const { get } = Object.getOwnPropertyDescriptor(prototype, name);
    Object.defineProperty(prototype, name, {
      get() {
        return applies(this) ? rot13(get.call(this)) : get.call(this);
      },
    });
  };
  decode(XMLHttpRequest.prototype, "responseText", (request) => request.scrambled);
  decode(MessageEvent.prototype, "data", (event) => event.target instanceof WebSocket);
}
