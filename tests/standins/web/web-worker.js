// Makes the page's requests for it, and hands back each response as a stream.

self.onmessage = async ({ data: { url, ...options }, ports: [port] }) => {
  try {
    const { status, headers, body: stream } = await fetch(url, options);
    port.postMessage({ status, headers: [...headers], stream }, stream ? [stream] : []);
  } catch (error) {
    port.postMessage({ failure: error.message });
  }
};
