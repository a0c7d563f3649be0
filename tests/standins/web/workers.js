// The page's side of the optional workers.

function scriptAddress(path) {
  return trustedTypes.createPolicy(path, { createScriptURL: (url) => url }).createScriptURL(path);
}

export function registerServiceWorker() {
  navigator.serviceWorker.register(scriptAddress("/service-worker.js"));
}

/** Replace `fetch` with one that a Web Worker carries out, for requests whose body is text. */
export function fetchInWorker() {
  const worker = new Worker(scriptAddress("/web-worker.js"));
  const direct = window.fetch;
  window.fetch = (url, options = {}) => {
    if (typeof options.body !== "string" || options.keepalive) return direct(url, options);
    const { method, headers, body } = options;
    const { port1, port2 } = new MessageChannel();
    worker.postMessage({ url: new URL(url, location).href, method, headers, body }, [port2]);
    return new Promise((resolve, reject) => {
      port1.onmessage = ({ data: { failure, stream, ...head } }) =>
        failure ? reject(new TypeError(failure)) : resolve(new Response(stream, head));
    });
  };
}
