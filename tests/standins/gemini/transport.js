// Requests, which are all XMLHttpRequests, and the positional arrays that they bring.
const prefix = location.pathname.match(/^\/u\/\d+/)?.[0] ?? "";

export function at(value, ...path) {
  for (const index of path) {
    if (!Array.isArray(value)) return undefined;
    const last = value.at(-1);
    const spills = last?.constructor === Object && index >= value.length - 1;
    value = spills ? last[index + 1] : value[index];
  }
  return value;
}

// Gives onRecords the records of each chunk together. Resolves to the request, however it ends.
export function post(path, envelope, onRecords, headers = {}) {
  const request = new XMLHttpRequest();
  let done = 0;
  request.onprogress = () => {
    const end = request.responseText.lastIndexOf("\n") + 1;
    const lines = request.responseText.slice(done, end).split("\n");
    done = end;
    onRecords(lines.flatMap(records));
  };
  request.open("POST", `${prefix}/_/BardChatUi/data/${path}&rt=c`);
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  request.send(new URLSearchParams({ "f.req": JSON.stringify(envelope), at: "secret-token" }));
  return new Promise((resolve) => (request.onloadend = () => resolve(request)));
}

export function records(line) {
  if (line.startsWith("~")) return JSON.parse(atob(line.slice(1)));
  return line.startsWith("[") ? JSON.parse(line) : [];
}

export async function call(name, ...subject) {
  let result;
  const envelope = [[[name, JSON.stringify(subject), null, "generic"]]];
  await post(`batchexecute?rpcids=${name}`, envelope, (batch) => {
    for (const record of batch) if (record[1] === name) result = JSON.parse(record[2]);
  });
  return result;
}

// What a candidate adds to a turn. Each citation becomes a marker for the view.
export function contentOf(candidate) {
  let text = at(candidate, 1, 0);
  const sources = [];
  for (const group of (at(candidate, 2, 1) ?? []).toReversed()) {
    const end = at(group, 0, 3, 0, 1);
    if (end === undefined) continue;
    text = `${text.slice(0, end)}[^${sources.push(group[2]) - 1}]${text.slice(end)}`;
  }
  return {
    text: text + (at(candidate, 70) ?? ""),
    sources,
    reasoning: at(candidate, 37, 0, 0) ?? "",
    images: (at(candidate, 12, 7, 0) ?? []).map((image) => at(image, 0, 3, 3)),
    made: (at(candidate, 12, 59, 0) ?? []).map(([tag, , file]) => ({ tag, name: file[2], url: file[7][1] })),
    settled: at(candidate, 8, 0) === 2 || Boolean(at(candidate, 71)),
  };
}
