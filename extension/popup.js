// The popup: how the link stands, and the turns under way, each with a Stop.

/** @import { Status } from "./host.js" */
/** @typedef {{ id: string, provider: string, state: string, started_at: number }} Turn */

const REFRESH_MS = 1000;
const LINK = {
  starting: "Starting the link to cdpchat…",
  serving: "Linked to cdpchat.",
  waiting: "Another browser or profile has the link to cdpchat. This one takes over when it closes.",
  down: "Not linked. In a terminal, run: cdpchat extension install",
};

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} [stop] The id of a turn to stop first. */
async function refresh(stop) {
  /** @type {Status & { turns: Turn[] }} */
  const { state, problem, turns } = await chrome.runtime.sendMessage({ stop });
  element("link").textContent = LINK[state];
  element("problem").textContent = problem ?? "";
  element("idle").hidden = state !== "serving";
  const list = element("turns");
  for (const row of [...list.children]) if (!turns.some(({ id }) => row.id === id)) row.remove();
  for (const turn of turns) {
    // A row stays, or its button would lose the focus every second.
    const row = document.getElementById(turn.id) ?? list.appendChild(newRow(turn));
    const seconds = Math.max(0, Math.round(Date.now() / 1000 - turn.started_at));
    row.children[0].textContent = `${turn.provider}: ${turn.state}, ${seconds} s`;
  }
}

/** @param {Turn} turn */
function newRow({ id, provider }) {
  const row = Object.assign(document.createElement("li"), { id });
  const button = Object.assign(document.createElement("button"), { textContent: "Stop" });
  button.ariaLabel = `Stop ${provider}`;
  button.addEventListener("click", () => refresh(id));
  row.append(document.createElement("span"), button);
  return row;
}

async function keepFresh() {
  await refresh();
  setTimeout(keepFresh, REFRESH_MS);
}

keepFresh();
