// Protobuf messages as objects by field number, and Connect's frames around them.
const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);

// An array repeats its field, and anything falsy is left out.
export function encode(message) {
  const parts = Object.entries(message).flatMap(([number, values]) =>
    [values].flat().filter(Boolean).flatMap((value) => {
      if (typeof value === "number") return [varint(number * 8), varint(value)];
      const body = typeof value === "string" ? new TextEncoder().encode(value) : encode(value);
      return [varint(number * 8 + 2), varint(body.length), body];
    }),
  );
  return joined(parts);
}

function joined(parts) {
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((at, part) => (bytes.set(part, at), at + part.length), 0);
  return bytes;
}

export function decode(bytes = []) {
  const fields = {};
  let at = 0;
  const next = () => (bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * next());
  while (at < bytes.length) {
    const [tag, value] = [next(), next()];
    (fields[tag >> 3] ??= []).push(tag & 7 ? bytes.subarray(at, (at += value)) : value);
  }
  return {
    has: (n) => n in fields,
    number: (n) => fields[n]?.[0] ?? 0,
    text: (n) => new TextDecoder().decode(fields[n]?.[0]),
    child: (n) => decode(fields[n]?.[0]),
    children: (n) => (fields[n] ?? []).map((each) => decode(each)),
  };
}

export function framed(payload) {
  const bytes = joined([new Uint8Array(5), payload]);
  new DataView(bytes.buffer).setUint32(1, payload.length);
  return bytes;
}

// Yields the messages of each chunk together, so that the page draws once per chunk.
export async function* messageBatches(response) {
  let buffer = new Uint8Array();
  for await (const chunk of response.body) {
    buffer = joined([buffer, chunk]);
    const messages = [];
    while (buffer.length >= 5) {
      const end = 5 + new DataView(buffer.buffer, buffer.byteOffset).getUint32(1);
      if (buffer.length < end) break;
      const [flags, payload] = [buffer[0], buffer.subarray(5, end)];
      buffer = buffer.subarray(end);
      if (flags < 2) messages.push(decode(flags ? await gunzip(payload) : payload));
    }
    yield messages;
  }
}

async function gunzip(bytes) {
  const plain = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(plain).arrayBuffer());
}
