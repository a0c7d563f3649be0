// Which answer is this turn's. Lists are virtualised, their nodes are reused or mounted again, and
// a prompt may repeat the last one, so neither a count nor a position nor a wording is enough.

const NOT_THREAD =
  "nav, aside, header, footer, a, button, textarea, script, style, [contenteditable], [role=navigation]";
const OPENING_CHARS = 40;

const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const letters = (text) => words(text).join("") || text.trim();

const allAnswers = () => outermost(find(site.page.answer));
const allQuestions = () => outermost(find(site.page.question));

/** Each answer's text before the send. */
let earlier = new WeakMap();
/** The text that an answer had when we first saw it. */
let firstSeen = new WeakMap();
/** Answers known to have been written since the send. */
let written = new WeakSet();
/** What `beginTurn` returned. It is handed on if the page loads again during the turn. */
let turn = null;
let promptLetters = null;
let promptShown = false;

function beginTurn(prompt) {
  const answers = allAnswers();
  earlier = new WeakMap(answers.map((answer) => [answer, answer.textContent]));
  for (const panel of find(site.page.reasoning)) earlier.set(panel, panel.textContent);
  firstSeen = new WeakMap();
  written = new WeakSet();
  promptShown = false;
  promptLetters = null;
  turn = {
    prompt: prompt.slice(0, 4000),
    count: answers.length,
    lastOpening: answers.at(-1)?.textContent.slice(0, OPENING_CHARS) ?? null,
  };
  return turn;
}

function resumeTurn(memo) {
  turn = memo;
  promptShown = true; // In a new document, only the prompt can vouch for an answer.
}

/** Whether a question bubble shows our prompt. Sites render it as Markdown, so this is loose. */
function showsPrompt(question) {
  promptLetters ??= letters(turn.prompt);
  const shown = words(passagesOf([question]).join("\n").slice(0, 400)).slice(0, 20);
  return shown.filter((word) => promptLetters.includes(word)).length * 2 >= shown.length;
}

/** Whether the prompt's first line stands by itself between two nodes (null: the page's edge). */
function echoBetween(start, end) {
  const lines = turn.prompt.split("\n");
  const line = letters(lines.find((text) => words(text).length) ?? turn.prompt).slice(0, 60);
  const whole = (promptLetters ??= letters(turn.prompt));
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_ELEMENT, (element) =>
    element !== end && (element.matches(NOT_THREAD) || start?.contains(element))
      ? NodeFilter.FILTER_REJECT
      : NodeFilter.FILTER_ACCEPT,
  );
  walker.currentNode = start ?? document;
  for (let element; (element = walker.nextNode()) && element !== end; ) {
    if (![...element.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim())) continue;
    const text = letters(element.textContent.slice(0, 400));
    const echo = text.startsWith(line) && (line.length === 60 || whole.startsWith(text));
    if (echo && rendered(element)) return true;
  }
  return false;
}

function hasChanged(answer) {
  return earlier.get(answer) !== answer.textContent;
}

/** Whether the answer's text cannot be the previous answer, shown again. */
function wasWritten(answer, count) {
  if (written.has(answer)) return true;
  const text = answer.textContent;
  const previous = earlier.get(answer)?.slice(0, OPENING_CHARS) ?? turn.lastOpening;
  const added = count > turn.count && !earlier.has(answer);
  if (added || previous === null || !text.startsWith(previous)) written.add(answer);
  return written.has(answer);
}

function hasGrown(answer) {
  if (!firstSeen.has(answer)) firstSeen.set(answer, answer.textContent);
  return !earlier.has(answer) && firstSeen.get(answer) !== answer.textContent;
}

/** The parts of this turn's answer, in order. Unless `sure`, they may be an old one remounted. */
function ownAnswer() {
  const answers = allAnswers();
  const last = answers.at(-1);
  if (!last || !(written.has(last) || hasChanged(last))) return { parts: [], sure: false };
  const question = allQuestions().at(-1);
  const parts = question ? partsAfterQuestion(question, answers) : partsAfterEcho(answers);
  return { parts, sure: parts.length > 0 && wasWritten(last, answers.length) };
}

function partsAfterQuestion(question, answers) {
  return showsPrompt(question) ? answers.filter((answer) => precedes(question, answer)) : [];
}

let settledParts = [];

function partsAfterEcho(answers) {
  const last = answers.at(-1);
  if (settledParts.at(-1) === last && settledParts.every((part) => part.isConnected)) {
    return settledParts;
  }
  if (!hasGrown(last) && echoBetween(last, null)) return [];
  for (let first = answers.length - 1; first >= 0; first--) {
    const before = answers[first - 1] ?? null;
    if (echoBetween(before, answers[first])) {
      promptShown = true;
      const parts = answers.slice(first);
      if (hasGrown(last)) settledParts = parts;
      return parts;
    }
    if (!before || !hasChanged(before)) break;
  }
  return promptShown ? [] : [last];
}

/** Reasoning panels that belong to the answer but lie outside it. */
function ownReasoning(parts) {
  const previous = allAnswers().findLast((answer) => precedes(answer, parts[0]));
  const ours = (panel) =>
    rendered(panel) &&
    hasChanged(panel) &&
    !parts.some((part) => part.contains(panel) || panel.contains(part)) &&
    (!previous || (precedes(previous, panel) && !previous.contains(panel)));
  return outermost(find(site.page.reasoning, ours));
}

function showsDone(parts) {
  const last = parts.at(-1);
  // Such marks often stay transparent until hovered. A code block has its own copy button.
  const ours = (mark) =>
    rendered(mark) && !mark.closest("pre") && (mark.contains(last) || precedes(last, mark));
  return find(site.page.done, ours).length > 0;
}
