// Posts by XMLHttpRequest, and passes on each server-sent event as `responseText` grows.
// Resolves to the request once it has ended, in whatever way.
export function request(path, body, onEvents = () => {}) {
  const xhr = new XMLHttpRequest();
  let offset = 0;
  function read() {
    if (!xhr.getResponseHeader("content-type")?.startsWith("text/event-stream")) return;
    const blocks = xhr.responseText.slice(offset).split("\n\n").slice(0, -1);
    for (const block of blocks) offset += block.length + 2;
    if (blocks.length) onEvents(blocks.map(parse));
  }
  xhr.open(body ? "POST" : "GET", `/api/v0/${path}`);
  xhr.setRequestHeader("authorization", "Bearer stand-in-token");
  // Unlike `progress`, this is sure to fire for the last bytes.
  xhr.onreadystatechange = xhr.onprogress = read;
  if (body instanceof FormData || !body) xhr.send(body);
  else {
    xhr.setRequestHeader("content-type", "application/json");
    xhr.send(JSON.stringify(body));
  }
  return new Promise((resolve) => (xhr.onloadend = () => resolve(xhr)));
}

export const call = async (path, body) =>
  JSON.parse((await request(path, body)).responseText).data.biz_data;

function parse(block) {
  if (block.startsWith(":")) return { name: ":", data: block.slice(2).split(" ") };
  const [, name = "message", data] = block.match(/^(?:event: (\w+)\n)?data: (.*)$/s);
  return { name, data: JSON.parse(data) };
}
