// Requests that go with a send and have nothing to do with its answer. No reply is ever read.

const unread = [];

export function reportToAnalytics(prompt) {
  const reports = [
    ["sized", { event: "send", prompt: prompt.slice(0, 500) }],
    ["chunked", { event: "send", prompt: prompt.slice(0, 500) }],
    ["sized", { event: "click" }],
    ["chunked", { event: "click" }],
  ];
  for (const [kind, report] of reports) {
    const request = fetch(`/analytics/${kind}`, { method: "POST", body: JSON.stringify(report) });
    // Kept, or collecting it as garbage would end it.
    request.then((response) => unread.push(response)).catch(() => {});
  }
}
