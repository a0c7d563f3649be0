// A turn over the WebChannel. `settings.channel` says when its session opens and how it sends:
// "apart", "together" (settings and prompt in one request), "early" (opened by typing) or "ahead"
// (opened as the last turn ends).
import { settings } from "../web/settings.js";
import { records } from "./transport.js";

const ADDRESS = "https://geminiweb-pa.clients6.google.com/v1/processSession";
const account = location.pathname.match(/^\/u\/(\d+)/)?.[1] ?? 0;
// Slots of the settings that are repeated fields, by their path.
const FILES = ",0,7,4,0,0,3";
const FOR_THE_PAGE = 0x7a;
const END = 0x22;
let opened;

export function openEarly() {
  if (settings.channel === "early") opened ??= open();
}

// Resolves to the status of the prompt's request, once the reply is over.
export async function converse(fields, model, onRecords, isOver) {
  const session = await (opened ?? open());
  const blank = fields.with(0, fields[0].with(0, ""));
  const setup = [Object.assign([[1, model]], { 7: Object.assign([], { 4: [blank] }) })];
  const prompt = [null, Object.assign([1], { 8: [fields[0][0]] })];
  session.onRecords = (batch) => {
    onRecords(batch);
    if (batch.some(([kind]) => kind === "e") && isOver()) forward(session, [null, null, null, [1]]);
  };
  if (settings.channel !== "together") await forward(session, setup);
  const { status } = await forward(session, ...(settings.channel === "together" ? [setup] : []), prompt);
  if (settings.repeats_prompt) await forward(session, prompt);
  if (status === 200) await session.over;
  else if (status) onRecords([["er", null, null, null, null, status]]);
  session.ended = true;
  opened = null;
  navigator.sendBeacon(address({ SID: session.id, RID: ++session.requests, TYPE: "terminate" }));
  if (settings.channel === "ahead") opened = open();
  return status;
}

async function open() {
  const query = { RID: 1, $httpHeaders: `Authorization:secret-token\r\nX-Goog-AuthUser:${account}\r\n` };
  const { responseText } = await request("POST", query, new URLSearchParams({ count: 0 }));
  const session = { id: JSON.parse(responseText.split("\n")[1])[0][1][1], requests: 1, sent: 0, seen: 0 };
  session.over = listen(session);
  return session;
}

async function listen(session) {
  while (!session.ended) {
    let done = 0;
    const query = { SID: session.id, RID: "rpc", AID: session.seen, TYPE: "xmlhttp" };
    const ended = Promise.withResolvers();
    const closed = request("GET", query, null, ({ target: { responseText } }) => {
      for (;;) {
        const start = responseText.indexOf("\n", done) + 1;
        const end = start + Number(responseText.slice(done, start));
        if (!start || end > responseText.length) return;
        done = end;
        for (const entry of JSON.parse(responseText.slice(start, end))) take(session, entry);
        if (session.ended) ended.resolve({});
      }
    });
    await Promise.race([closed, ended.promise]);
  }
}

function take(session, [number, payload]) {
  session.seen = number;
  if (!payload[0] || payload[0] === "noop") return;
  const bytes = Uint8Array.from(atob(payload[0]), (character) => character.charCodeAt(0));
  if (bytes[0] === END) session.ended = true;
  if (bytes[0] !== FOR_THE_PAGE) return;
  const start = bytes.findIndex((byte, index) => index && byte < 128) + 1;
  const length = bytes.slice(1, start).reduceRight((sum, byte) => sum * 128 + (byte % 128), 0);
  session.onRecords(records(new TextDecoder().decode(bytes.slice(start, start + length))));
}

function forward(session, ...messages) {
  const form = new URLSearchParams({ count: messages.length, ofs: session.sent });
  messages.forEach((message, index) => {
    form.set(`req${index}___data__`, btoa(encode(message, "").map((byte) => String.fromCharCode(byte)).join("")));
  });
  session.sent += messages.length;
  return request("POST", { SID: session.id, RID: ++session.requests, AID: session.seen }, form);
}

const address = (query) => `${ADDRESS}?${new URLSearchParams({ VER: 8, ...query })}`;

function request(method, query, body, onprogress = null) {
  const xhr = Object.assign(new XMLHttpRequest(), { onprogress });
  xhr.open(method, address(query));
  xhr.send(body);
  return new Promise((resolve) => (xhr.onloadend = () => resolve(xhr)));
}

const varint = (number) => (number < 128 ? [number] : [(number % 128) + 128, ...varint(number >> 7)]);

function encode(array, path) {
  return array.flatMap((value, index) => {
    if (value === null) return [];
    if (typeof value === "number") return [...varint((index + 1) * 8), ...varint(value)];
    const inner = `${path},${index}`;
    return (inner === FILES ? value : [value]).flatMap((each) => {
      const bytes = typeof each === "string" ? [...new TextEncoder().encode(each)] : encode(each, inner);
      return [...varint((index + 1) * 8 + 2), ...varint(bytes.length), ...bytes];
    });
  });
}
