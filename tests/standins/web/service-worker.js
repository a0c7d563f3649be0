// Forwards every request of every tab, as the service worker of many a web app does.

// With `?waits` in its address, it is an update that leaves the pages to the version before it.
self.addEventListener("install", () => location.search === "?waits" || self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => event.respondWith(forward(event.request)));

let rewrites = false;
self.addEventListener("message", ({ source }) => source.postMessage((rewrites = true)));

/** Once it has been told to, it adds to the address and the body of each JSON request. */
async function forward(request) {
  if (!rewrites || request.headers.get("content-type") !== "application/json") return fetch(request);
  const body = JSON.stringify({ ...(await request.json()), via: "worker" });
  return fetch(`${request.url}?via=worker`, { method: request.method, headers: request.headers, body });
}
