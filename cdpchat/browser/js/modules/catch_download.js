// Takes what a page is about to save, in place of the browser's download. It runs in the page's own
// world, since a page may revoke a blob's address at once, and may forbid fetching one.

/** It has to stand alone: its source is sent to that world. */
export function catchDownload() {
  const done = new AbortController();
  const { createObjectURL } = URL;
  const { open } = window;
  const { click } = HTMLAnchorElement.prototype;
  /** @type {Map<string, Blob | MediaSource>} */
  const blobs = new Map();
  /** @type {PromiseWithResolvers<{name: string, type: string, size: number} | null>} */
  const caught = Promise.withResolvers();
  let [file, name] = [new Blob(), ""];

  URL.createObjectURL = (blob) => {
    const url = createObjectURL.call(URL, blob);
    blobs.set(url, blob);
    return url;
  };
  // A download in another tab would be out of our sight, and land among the user's own.
  window.open = (url) => {
    if (url) location.assign(url);
    return url ? null : window;
  };
  HTMLAnchorElement.prototype.click = function () {
    this.removeAttribute("target");
    click.call(this);
  };
  const options = { capture: true, signal: done.signal };
  addEventListener("click", ({ isTrusted, target }) => {
    if (!isTrusted && target instanceof Element) target.closest("a")?.removeAttribute("target");
  }, options);

  navigation.addEventListener("navigate", async (event) => {
    const { url } = event.destination;
    if (event.userInitiated) return;
    const isLocal = /^(blob|data):/.test(url);
    if (!isLocal && event.downloadRequest === null) return;
    name = event.downloadRequest ?? "";
    event.preventDefault();
    // Chrome would list the link as a failed download, where a navigation leaves no trace.
    if (!isLocal) return void setTimeout(() => location.assign(url));
    const known = blobs.get(url);
    try {
      file = known instanceof Blob ? known : await (await fetch(url)).blob();
      caught.resolve({ name, type: file.type, size: file.size });
    } catch {
      caught.resolve(null);
    }
  }, options);

  /** Puts the page back as it was. */
  function release() {
    if (done.signal.aborted) return;
    done.abort();
    Object.assign(URL, { createObjectURL });
    Object.assign(window, { open });
    Object.assign(HTMLAnchorElement.prototype, { click });
    caught.resolve(null);
  }
  setTimeout(release, 120_000); // In case our process dies.

  return {
    release,
    blob: () => caught.promise,
    /** What the page means to call a file that it gets from an address. */
    name: () => name,
    /**
     * A part of the blob, as a data: address.
     * @param {number} start
     * @param {number} end
     */
    read: (start, end) =>
      new Promise((resolve) => {
        const reader = new FileReader();
        reader.onloadend = () => resolve(reader.result ?? "");
        reader.readAsDataURL(file.slice(start, end));
      }),
  };
}
