const field = (property, value) => ({ send: { type: "body", property, ...(value && { value }) } });

async function allowAnHour(request) {
  const { timeout } = this.getNodeParameter("requestOptions", {});
  return { ...request, timeout: timeout || 3600000 };
}

exports.Cdpchat = class Cdpchat {
  description = {
    name: "cdpchat",
    displayName: "Cdpchat",
    description: "Ask a web chat that you are signed in to",
    subtitle: "={{$parameter.provider}}",
    icon: "fa:comments",
    group: ["transform"],
    version: 1,
    defaults: { name: "Cdpchat" },
    usableAsTool: true,
    inputs: ["main"],
    outputs: ["main"],
    credentials: [{ name: "cdpchatApi", required: true }],
    requestDefaults: {
      baseURL: "={{$credentials.url}}",
      method: "POST",
      url: "/sse",
      body: { stream: false },
    },
    properties: [
      {
        name: "message",
        displayName: "Message",
        type: "string",
        typeOptions: { rows: 4 },
        required: true,
        default: "",
        routing: { send: { ...field("prompt").send, preSend: [allowAnHour] } },
      },
      {
        name: "provider",
        displayName: "Provider",
        description: "Such as perplexity or claude/Opus 5. Empty means the server's default.",
        type: "string",
        default: "demo",
        routing: field("provider"),
      },
      {
        name: "session",
        displayName: "Session",
        description: "Messages with the same name continue one conversation",
        type: "string",
        default: "",
        routing: field("session", "={{$value || null}}"),
      },
      {
        name: "outputFormat",
        displayName: "Output Format",
        type: "options",
        options: [
          { name: "Markdown", value: "markdown" },
          { name: "Plain Text", value: "plain" },
          { name: "JSON", value: "json" },
          { name: "Image", value: "image" },
        ],
        default: "markdown",
        routing: field("outputFormat"),
      },
    ],
  };
};
