// The list of chats, and the page's address. A conversation is:
//   id        null until the site has named it
//   path      the address that it has for now; null while it has none
//   query     of the address at which it was opened
//   turns, current
import { element, escape } from "./dom.js";
import { t } from "./labels.js";
import { rescramble } from "./scrambling.js";
import { faults, settings, sleep } from "./settings.js";

const TITLE_CHARS = 30;
const { new_path: newPath, prefix, listed } = settings.chats;

export function idInAddress() {
  const rest = location.pathname.startsWith(prefix) && location.pathname.slice(prefix.length);
  return rest && !rest.includes("/") ? rest : null;
}

const address = () => location.pathname + location.search;
const randomDigit = () => Math.floor(Math.random() * 16).toString(16);

export class ChatList {
  #nav = element('<nav id="chats"></nav>');
  #links = new Map();
  // Under every path that each has had, so that Back finds one at an address that it has lost.
  #conversations = new Map();
  #addressed;
  #address;
  #marked;
  #onVisit;

  // onVisit(conversation) is called when the address has moved to it.
  // row(id, title, index) gives {tag, attributes, inside, isButton} for what lies around a link.
  constructor(onVisit, row) {
    this.#onVisit = onVisit;
    const rows = listed.map(({ id, title }, index) => this.#row(id, title, row?.(id, escape(title), index)));
    const fill = () => this.#nav.append(...rows);
    this.#nav.append(this.#link("", t("New chat")));
    if (faults.sidebar === "late") fetch("/standin/chats").then((response) => response.json()).then(fill);
    else fill();
    if (faults.sidebar === "folded") this.#fold();
    else if (faults.sidebar !== "missing") document.querySelector("main").before(this.#nav);
    // A link to a fragment fires this too.
    addEventListener("popstate", () => address() !== this.#address && onVisit(this.arrive()));
  }

  // The conversation that the address now stands for.
  arrive() {
    const [id, path] = [idInAddress(), location.pathname];
    const query = new URLSearchParams(location.search);
    const conversation = this.#conversations.get(path) ?? { id, path: null, query, turns: [], current: null };
    this.#addressed = conversation;
    this.#address = address();
    if (id && id === conversation.id) this.#move(conversation, path);
    else if (conversation.path) this.#move(conversation, conversation.path);
    return conversation;
  }

  async reopenLast() {
    if (faults.reopens_last !== "in-page" || location.pathname !== newPath || !listed.length) return;
    const opened = this.#addressed;
    await sleep(faults.reopen_delay_s);
    if (this.#addressed !== opened) return;
    history.replaceState(null, "", prefix + listed[0].id);
    this.#onVisit(this.arrive());
  }

  // For a site that has an address of its own for a chat that is not named yet.
  holdAt(turn, path) {
    this.#move(turn.owner, path);
  }

  // The site has learnt the id of a turn's conversation. Only the first call counts.
  async name(turn, id, { temporary = false, addressed = !temporary } = {}) {
    const conversation = turn.owner;
    if (conversation.id) return;
    conversation.id = id;
    this.#conversations.set(prefix + id, conversation);
    if (!addressed) return;
    if (faults.late_address) await turn.over.promise;
    const renames = faults.renames_after_s !== null;
    this.#move(conversation, prefix + (renames ? id.replace(/[\da-f]/g, randomDigit) : id));
    if (!temporary) {
      this.#links.get("").after(this.#link(id, [...turn.prompt].slice(0, TITLE_CHARS).join("")));
      this.mark(this.#marked);
      rescramble();
    }
    if (!renames) return;
    await turn.over.promise;
    await sleep(faults.renames_after_s);
    this.#move(conversation, prefix + id);
  }

  // Tells a test that a switch is complete. Null while one is under way.
  mark(conversation) {
    this.#marked = conversation;
    for (const [id, link] of this.#links) {
      const state = conversation && id === (conversation.id ?? "") ? "page" : null;
      if (link.ariaCurrent !== state) link.ariaCurrent = state;
    }
  }

  #move(conversation, path) {
    const method = conversation.path ? "replaceState" : "pushState";
    conversation.path = path;
    this.#conversations.set(path, conversation);
    if (conversation !== this.#addressed || location.pathname === path) return;
    history[method](null, "", path);
    this.#address = address();
  }

  // The site remembers how the sidebar was left.
  #fold() {
    const toggle = element('<button aria-label="Open sidebar" style="position: fixed; top: 80px; left: 0"></button>');
    toggle.onclick = () => {
      if (this.#nav.isConnected) this.#nav.remove();
      else toggle.after(this.#nav);
      localStorage.sidebar = this.#nav.isConnected ? "open" : "folded";
    };
    document.querySelector("main").before(toggle);
  }

  #row(id, title, { tag = "div", attributes, inside = escape(title), isButton } = {}) {
    const link = this.#link(id, title);
    if (!attributes) return link;
    if (isButton) {
      link.removeAttribute("href");
      link.role = "button";
    }
    link.replaceChildren(element(`<span>${inside}</span>`));
    const row = element(`<${tag} ${attributes}></${tag}>`);
    row.append(link);
    return row;
  }

  #link(id, title) {
    const path = id ? prefix + id : newPath;
    const link = element(`<a href="${escape(path)}" data-chat="${escape(id)}">${escape(title)}</a>`);
    link.onclick = (event) => {
      event.preventDefault();
      history.pushState(null, "", path);
      this.#onVisit(this.arrive());
    };
    this.#links.set(id, link);
    return link;
  }
}
