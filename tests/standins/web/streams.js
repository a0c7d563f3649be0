// Yields the complete lines of each chunk together, so that a page draws once per chunk.
export async function* lineBatches(response) {
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + decoder.decode(chunk.value, { stream: true })).split("\n");
    rest = lines.pop();
    if (lines.length) yield lines.map((line) => line.replace(/\r$/, ""));
  }
}

// Server-sent events as {name, data}. A comment comes out as an event named ":".
export async function* eventBatches(response) {
  let name = "message";
  let data = [];
  for await (const lines of lineBatches(response)) {
    const events = [];
    for (const line of lines) {
      const [, field, value] = line.match(/^([^:]*):? ?(.*)$/s);
      if (line === "") {
        if (data.length) events.push({ name, data: data.join("\n") });
        [name, data] = ["message", []];
      } else if (field === "") events.push({ name: ":", data: value });
      else if (field === "event") name = value;
      else if (field === "data") data.push(value);
    }
    if (events.length) yield events;
  }
}
