// Following a reply: by its response, the socket, a resumed stream, or the stored conversation.
import { faults, post, settings, sleep } from "../web/settings.js";
import { eventBatches } from "../web/streams.js";
import { contentOf, Deltas, turnsOf } from "./messages.js";

export const API = "/backend-api";
const RETRY_S = 0.2;

const socket = new WebSocket("wss://ws.chatgpt.com/p1/ws/user/tester");
const opened = new Promise((resolve) => socket.addEventListener("open", resolve));

async function* itemsOf(topic) {
  const [queue, seen] = [[], new Set()];
  let wake;
  socket.addEventListener("message", ({ data }) => {
    const envelopes = JSON.parse(data).flatMap((each) => each.reply?.catchups ?? each);
    queue.push(...envelopes.filter(({ topic_id }) => topic_id === topic));
    wake?.();
  });
  await opened;
  socket.send(JSON.stringify([{ id: 1, command: { type: "subscribe", topic_id: topic } }]));
  for (;;) {
    if (!queue.length) await new Promise((resolve) => (wake = resolve));
    for (const { payload } of queue.splice(0)) {
      const { type, stream_item_id, encoded_item } = payload.payload;
      if (type === "done") return;
      if (!seen.has(stream_item_id)) yield encoded_item;
      seen.add(stream_item_id);
    }
  }
}

export async function storedTurns(conversation, cursor) {
  const paged = `conversations/${conversation}${cursor ? `/messages?before=${cursor}` : "?num_turns=10"}`;
  const response = await fetch(`${API}/${settings.mapping ? `conversation/${conversation}` : paged}`);
  if (!response.ok) return response.status === 404 ? null : [];
  const { mapping, current_node: leaf, messages = [], page_info: more } = await response.json();
  for (let node = mapping?.[leaf]; node?.message; node = mapping[node.parent]) messages.unshift(node.message);
  const turns = turnsOf(messages.filter(({ author }) => author.role !== "system"));
  return Object.assign(turns, { cursor: more?.start_cursor });
}

export class Reply {
  #deltas = new Deltas();
  #offset = 0;
  #topic;

  constructor(chat, turn, onConversation) {
    Object.assign(this, { chat, turn, onConversation });
  }

  async follow(response) {
    const { turn } = this;
    await this.#read(response);
    if (this.#topic) {
      for await (const item of itemsOf(this.#topic)) await this.#read(new Response(item));
    }
    while (faults.reconnects && turn.conversation && !turn.finished && !turn.error) {
      await sleep(RETRY_S);
      const body = { conversation_id: turn.conversation, offset: this.#offset };
      const resumed = await post(`${API}/f/conversation/resume`, body);
      await (resumed.ok ? this.#read(resumed) : poll(turn));
    }
  }

  async #read(response) {
    try {
      for await (const events of eventBatches(response)) {
        events.forEach((event) => this.#take(event));
        Object.assign(this.turn, contentOf(this.#deltas.messages));
        this.chat.draw();
      }
    } catch (error) {
      if (!error.message.match(/network|fetch/i)) throw error;
    }
  }

  #take({ name, data }) {
    const { chat, turn } = this;
    if (name === ":") {
      const [cue, argument] = data.split(" ");
      return cue === "flicker" ? chat.flicker(turn, Number(argument)) : chat.confirmPaint(turn);
    }
    this.#offset++;
    if (data === "[DONE]") return;
    const frame = JSON.parse(data);
    if (name === "delta") {
      this.#deltas.take(frame);
      if (frame.v.message?.channel === "final") turn.id = frame.v.message.id;
    }
    if (frame.conversation_id && !turn.conversation) {
      turn.conversation = frame.conversation_id;
      turn.identify(crypto.randomUUID());
      this.onConversation(frame.conversation_id);
    }
    if (frame.type === "stream_handoff") this.#topic = frame.options[1].topic_id;
    if (frame.type === "message_stream_complete") turn.finished = true;
    if (frame.error) turn.error = frame.error;
  }
}

export async function poll(turn) {
  const status = () => fetch(`${API}/conversation/${turn.conversation}/stream_status`);
  while ((await (await status()).json()).status === "IS_STREAMING") await sleep(RETRY_S);
  Object.assign(turn, (await storedTurns(turn.conversation)).at(-1), { finished: true });
}
