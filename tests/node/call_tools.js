// Calls every tool through the official TypeScript client, which checks each result's schema.
// Arguments: the SDK's folder, then the server's command.
import { createRequire } from "node:module";

const [sdk, command, ...args] = process.argv.slice(2);
const load = (path) => createRequire(`${sdk}/`)(`./dist/cjs/client/${path}.js`);
const client = new (load("index").Client)({ name: "test", version: "1" });
await client.connect(new (load("stdio").StdioClientTransport)({ command, args, env: process.env }));

const results = { tools: (await client.listTools()).tools.map(({ name }) => name) };
async function call(name, parameters, key = name) {
  return (results[key] = (await client.callTool({ name, arguments: parameters })).structuredContent);
}
const handle = await call("ask_web_chat", { provider: "perplexity", prompt: "One", wait_s: 0 });
await call("get_chat_result", { turn_id: handle.turn_id });
await call("read_web_chat", { target: handle.session });
await call("compare_web_chats", { providers: ["perplexity", "gemini"], prompt: "Two" });
await call("cancel_chat", { session: handle.session });
await call("list_chat_sessions", {});
await call("chat_bridge_status", {});
await call("preview_payload", { prompt: "Three" });
await call("ask_web_chat", { provider: "nowhere", prompt: "Four" }, "failure");
await client.close();
console.log(JSON.stringify(results));
