// The service worker that the page's requests go through, if it has one.

export function hasServiceWorker() {
  try {
    return navigator.serviceWorker.controller !== null;
  } catch {
    return false; // An insecure or sandboxed page may not even ask.
  }
}

/** The address by which Chrome knows it, or nothing. */
export async function serviceWorkerScope() {
  return (await navigator.serviceWorker.getRegistration())?.scope ?? "";
}

/** A message with nothing in it starts the worker, and makes no request. */
export function wakeServiceWorker() {
  navigator.serviceWorker.controller?.postMessage({});
}
