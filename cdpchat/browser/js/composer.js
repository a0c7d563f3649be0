// The message box: reading it, filling it, and sending only what was meant.

const NOT_TYPED = '[data-slate-placeholder], .cm-placeholder, [aria-hidden="true"], [contenteditable="false"]:not(:has(br))';
const LINE = /^(P|DIV|LI|PRE|BLOCKQUOTE|H[1-6])$/;

const isField = (element) => element.matches("textarea, input");
const editable = (box) => (isField(box) ? !box.disabled && !box.readOnly : box.isContentEditable);

// Set once the selectors have had their time: a page that is still loading may show a mere stand-in.
let byStructure = false;

function locateComposer() {
  let state = "missing";
  for (const selector of site.page.composer) {
    const shown = outermost(find([selector], (box) => rendered(box) && !inMessage(box)));
    const usable = shown.filter((box) => editable(box) && box.ariaHidden !== "true");
    if (usable.length === 1) return located(usable[0]);
    if (usable.length) state = "ambiguous";
    else if (shown.length && state === "missing") state = "disabled";
  }
  const alike = state === "missing" && byStructure ? messageBoxes() : [];
  if (alike.length === 1) return { ...located(alike[0]), guessed: true };
  return { box: null, state: alike.length ? "ambiguous" : state };
}

const located = (box) => ({ box, state: coverOf(box) ? "covered" : "ready" });

const NOT_FOR_MESSAGES = `${DIALOG}, nav, aside, header, search, [role="search"], [role="searchbox"], [aria-hidden="true"]`;

/** Whatever could be the message box. A line of input counts only on a site that we are learning. */
function messageBoxes() {
  const plausible = (box) => {
    const { width, height, right } = box.getBoundingClientRect();
    const roomy = width > 80 && height > 8 && right > 0;
    return roomy && editable(box) && visible(box) && !closest(box, NOT_FOR_MESSAGES) && !inMessage(box) && box.getAttribute("tabindex") !== "-1";
  };
  const lines = site.page.composer.length ? [] : ['input:is([type="text"], :not([type])):not([role="combobox"])'];
  const boxes = outermost(find(["textarea, [contenteditable]", ...lines], plausible));
  const central = boxes.filter((box) => !inSidePanel(box));
  return central.length ? central : boxes;
}

function inSidePanel(element) {
  const { left, right, width, height } = element.getBoundingClientRect();
  const isPanel = height > 0.9 * innerHeight && width < 0.35 * innerWidth && (left < 2 || right > innerWidth - 20);
  return isPanel || (parentOf(element) !== null && inSidePanel(parentOf(element)));
}

/** The dialog or overlay that lies over the box, if any. */
function coverOf(box) {
  const over = (element) => !contains(element, box) && visible(element);
  const [modal] = find(['dialog:modal, [aria-modal="true"]'], over);
  if (modal) return modal;
  const { x, y, width, height } = box.getBoundingClientRect();
  let top = closest(box, "[inert]") ? null : box.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
  for (; top && !contains(top, box) && !contains(box, top); top = parentOf(top)) {
    const fillsWindow = top.offsetWidth * top.offsetHeight > 0.8 * innerWidth * innerHeight;
    if ((top.matches(DIALOG) || fillsWindow) && visible(top)) return find([DIALOG], over)[0] ?? top;
  }
  return closest(box, "[inert]") && (find([DIALOG], over)[0] ?? box);
}

/** The text as the editor holds it. `innerText` would miscount blank lines. */
function textOf(box) {
  if (isField(box)) return box.value;
  const lines = [];
  let line = null;
  const endLine = () => {
    if (line !== null) lines.push(line);
    line = null;
  };
  (function read(parent) {
    for (const node of parent.childNodes) {
      if (node.nodeType === Node.TEXT_NODE) {
        const layout = parent === box && !node.data.trim() && box.querySelector(":scope > p");
        if (!layout) line = (line ?? "") + node.data;
      } else if (node.nodeType !== Node.ELEMENT_NODE || node.matches(NOT_TYPED)) {
        continue;
      } else if (node.tagName === "BR") {
        line ??= "";
        endLine();
      } else if (LINE.test(node.tagName)) {
        endLine();
        const count = lines.length;
        read(node);
        if (lines.length === count) line ??= "";
        endLine();
      } else {
        read(node);
      }
    }
  })(box);
  endLine();
  return lines.join("\n");
}

// Editors keep spaces as no-break spaces, and disagree about a last line end.
function comparable(text) {
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return text.slice(0, end).replaceAll("\u00a0", " ");
}

// A tool's chip stands in the text, and comes with a space of its own.
const hasChip = (box) => queryAll('[contenteditable="false"]', box).some((chip) => textIn(chip).trim());

function holds(box, text) {
  const [held, meant] = [textOf(box), text].map(comparable);
  return held === meant || (meant !== "" && hasChip(box) && held.trim() === meant.trim());
}

/** The ways to get this text into this editor, best first. */
function insertionsFor(box, text) {
  if (site.page.insert !== "auto") return [site.page.insert];
  if (isField(box)) return ["value"];
  const short = text.split("\n").length <= MAX_TYPED_LINES;
  if (box.matches(".ProseMirror") || (site.page.literal_attribute && isBare(box))) {
    return short ? [site.page.literal_attribute ? "literal" : "type", "paste-html"] : ["paste-html"];
  }
  if (box.matches(".ql-editor")) return short ? ["type", "paste"] : ["paste"];
  // Paragraphs give away an editor that we do not know by name.
  if (!short && isBare(box) && box.querySelector(":scope > p")) return ["paste-html", "paste"];
  return [short || !isBare(box) ? "type" : "bare"];
}

const FRAMEWORKS =
  "[data-lexical-editor], [data-slate-editor], .ProseMirror, .ql-editor, .cm-content, .ck-content, .public-DraftEditor-content";
// The browser's own typing takes seconds for every few hundred lines.
const MAX_TYPED_LINES = 100;
// Sites turn a long paste into an attachment.
const PASTE_PIECE = /[^]{1,1500}/gu;

const isBare = (box) => !isField(box) && !box.matches(FRAMEWORKS);

const inputEvent = (type, data) =>
  new InputEvent(type, { data, inputType: "insertText", bubbles: true, cancelable: true, composed: true });

function setBareText(box, text) {
  box.style.whiteSpace = "pre-wrap";
  box.textContent = text;
  box.ownerDocument.getSelection().collapse(box, 1);
  box.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
}

/** Typing leaves a <div> for each line and no-break spaces, which a page would read as other text. */
function undoBrowserMarkup(text) {
  const { box } = locateComposer();
  if (!text || !box || !isBare(box) || !holds(box, text) || box.textContent === text) return;
  const browsersOwn = (element) =>
    element.matches('div, br, span[style^="white-space"]') && !element.className;
  if ([...box.querySelectorAll("*")].every(browsersOwn)) setBareText(box, text);
}

function focus(box) {
  box.focus({ preventScroll: true });
  return contains(box, focused());
}

function paste(box, text, html) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  if (html) clipboardData.setData("text/html", html);
  box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

const escapeHtml = (text) =>
  text.replace(/[&<>"]/g, (c) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" })[c]);

const KEEP_SPACES = 'style="white-space:pre-wrap"';

function literal(html) {
  const attribute = site.page.literal_attribute;
  return attribute && html ? `<span ${escapeHtml(attribute)} ${KEEP_SPACES}>${html}</span>` : html;
}

/** A ProseMirror slice that is open at both ends, so that it carries on the line it lands in. */
const paragraphs = (text) =>
  text
    .split("\n")
    .map((line, index) => {
      const slice = index ? "" : ' data-pm-slice="1 1 []"';
      return `<p ${KEEP_SPACES}${slice}>${literal(escapeHtml(line))}</p>`;
    })
    .join("");

const INSERT = {
  value(box, text) {
    box.value = text; // From this world the native setter is reached, so React sees a change.
    box.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true, inputType: "insertText" }));
  },
  bare(box, text) {
    if (box.dispatchEvent(inputEvent("beforeinput", text))) setBareText(box, text);
  },
  literal(box, text) {
    try {
      box.ownerDocument.execCommand("insertHTML", false, literal(escapeHtml(text).replaceAll("\n", "<br>")));
    } catch {
      // The page enforces Trusted Types. Reading back shows it, and the next way is tried.
    }
  },
  paste: (box, text) => paste(box, text),
  "paste-html"(box, text) {
    for (const piece of text.match(PASTE_PIECE)) paste(box, piece, paragraphs(piece));
  },
};

// Real input goes to whatever has the focus when it lands, which the page may have moved by then.
// A guard sees it first, and swallows it unless it is still safe.
let guard = null;
function guardInput(safe) {
  guard?.abort();
  guard = new AbortController();
  const outcome = { swallowed: false };
  const check = (event, target) => {
    if (!event.isTrusted || safe(event, target)) return;
    outcome.swallowed = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  watchInput(["keydown", "beforeinput"], check, guard.signal);
  return outcome;
}

let enterOutcome = null;

const composer = {
  read() {
    const { box } = locateComposer();
    return box && textOf(box);
  },

  /** Put `text` into the box if script can. Else "keys": the caller is to send real input. */
  write(text, attempt) {
    const { box } = locateComposer();
    if (!box || !focus(box)) return "unreachable";
    const ways = insertionsFor(box, text);
    const way = ways[Math.min(attempt, ways.length - 1)];
    if (way === "value" ? isField(box) : text && way !== "type") {
      INSERT[way](box, text);
      return "written";
    }
    if (text && isBare(box)) box.style.whiteSpace = "pre-wrap"; // Or typing alters tabs and spaces.
    guardInput((_, target) => contains(box, target));
    return "keys";
  },

  insertionCount(text) {
    const { box } = locateComposer();
    return box ? insertionsFor(box, text).length : 0;
  },

  /** Resolves to null once the box holds `text`; after `ms`, to what it holds instead. */
  async readBack(text, ms) {
    guard?.abort();
    undoBrowserMarkup(text);
    const exact = ({ box } = locateComposer()) => box !== null && holds(box, text);
    return (await until(exact, ms)) ? null : (composer.read() ?? "");
  },

  /** Check and press in one task, so that nothing can slip in between. */
  press(text, byEnter) {
    const { box, state } = locateComposer();
    if (state !== "ready") return "unreachable";
    if (!holds(box, text)) return "changed";
    if (!byEnter) {
      if (sendState() !== "ready") return "no-control";
      click(sendControls().at(-1));
      return "pressed";
    }
    if (!focus(box)) return "unreachable";
    enterOutcome = guardInput(
      (event, target) => event.type !== "keydown" || (contains(box, target) && holds(box, text)),
    );
    return "keys";
  },

  enterWasSwallowed() {
    guard?.abort();
    return enterOutcome.swallowed;
  },
};

const sendControls = () => find(site.page.send, (button) => rendered(button) && !inMessage(button));

function sendState() {
  const control = sendControls().at(-1);
  return !control ? "missing" : enabled(control) ? "ready" : "disabled";
}
