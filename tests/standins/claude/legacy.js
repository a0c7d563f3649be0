// The legacy transport. It gives a turn the same `parts` as the timeline does.
import { t } from "../web/labels.js";
import { post } from "../web/settings.js";
import { eventBatches } from "../web/streams.js";

export function legacy({ chatId }, chat) {
  const base = `/api/organizations/org-1/chat_conversations/${chatId}`;

  async function send(turn, { model, effort, thinking, temporary, uploads, texts }) {
    const response = await post(`${base}/completion`, {
      prompt: turn.prompt,
      model,
      effort,
      thinking_mode: thinking ? "extended" : "off",
      is_temporary: temporary,
      files: uploads,
      attachments: texts.map(({ name, text }) => ({ file_name: name, extracted_content: text })),
      turn_message_uuids: { human_message_uuid: crypto.randomUUID(), assistant_message_uuid: turn.id },
    });
    if (!(await chat.accepted(turn, response))) return;
    turn.parts = [];
    for await (const events of eventBatches(response)) {
      for (const { data } of events) take(turn, JSON.parse(data));
      chat.draw();
    }
    turn.finished = true;
    history();
  }

  async function history() {
    const response = await fetch(`${base}?tree=True`);
    const messages = response.ok ? (await response.json()).chat_messages : [];
    const cited = (block) => ({ ...block, citations: block.citations.map(({ url, end_index: end }) => ({ url, end })) });
    return messages.flatMap(({ uuid, sender, content }, index) =>
      sender === "human" || uuid.startsWith("old-")
        ? []
        : { id: uuid, prompt: messages[index - 1].content[0].text, parts: content.map(cited) },
    );
  }

  return { send, history, resume: async () => {}, stop: () => post(`${base}/stop_response`, {}) };
}

function take(turn, { index, content_block: block, delta, error }) {
  if (block) turn.parts[index] = { text: "", citations: [], thought: "", tool: block.name };
  const part = turn.parts[index];
  if (delta?.text) part.text += delta.text;
  if (delta?.partial_json) {
    const input = JSON.parse(delta.partial_json);
    Object.assign(part, { path: input.filepaths?.[0], report: part.tool === "artifacts" && input.content });
  }
  if (delta?.summary) part.thought += delta.summary.summary;
  if (delta?.citation) part.citations.push({ url: delta.citation.url, end: part.text.length });
  if (error?.type === "rate_limit_error") turn.error = t("Paused when your free usage ran out.");
  else if (error) turn.error = t("This response ended early.");
}
