// Which answer is this turn's. Lists are virtualised, their nodes are reused or mounted again, and
// a prompt may repeat the last one, so neither a count nor a position nor a wording is enough.

const NOT_THREAD =
  "nav, aside, header, footer, a, button, textarea, script, style, [contenteditable], [role=navigation]";
const OPENING_CHARS = 40;
const LABEL_CHARS = 12; // As in "You: ..." or a time beside the message.

const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const letters = (text) => words(text).join("") || text.trim();

const allAnswers = () => outermost(find(site.page.answer));
const allQuestions = () => outermost(find(site.page.question));

/** Each answer's text before the send. */
let earlier = new WeakMap();
/** What has been seen since. It is not tied to nodes, which a page may replace at every token. */
let seen = {};
/**
 * What `beginTurn` returned. It is handed on if the page loads again during the turn. To read back
 * an earlier turn, it is `{recall: anchor}`.
 */
let turn = null;
let promptLetters = null;

function beginTurn(prompt) {
  const answers = allAnswers();
  earlier = new WeakMap(answers.map((answer) => [answer, answer.textContent]));
  const { question: questions, reasoning, report, elsewhere } = site.page;
  for (const selectors of [questions, reasoning, report, elsewhere]) {
    for (const element of find(selectors)) earlier.set(element, element.textContent);
  }
  seen = {};
  promptLetters = null;
  turn = {
    prompt: prompt.slice(0, 4000),
    url: location.href,
    anchor: newAnchor(prompt),
    count: answers.length,
    images: find(site.page.image).map(imageKey),
    lastOpening: answers.at(-1)?.textContent.slice(0, OPENING_CHARS) ?? null,
  };
  const question = allQuestions().at(-1);
  turn.repeats =
    answers.length > 0 &&
    (question ? showsPrompt(question) : !!echoBetween(answers.at(-2) ?? null, answers.at(-1)));
  return turn;
}

function resumeTurn(memo) {
  turn = memo;
  seen = { echo: true }; // In a new document, only the prompt can vouch for an answer.
}

/** Whether a question bubble shows our prompt. Sites render it as Markdown, so this is loose. */
function showsPrompt(question) {
  promptLetters ??= letters(turn.prompt);
  const shown = words(passagesOf([question]).join("\n").slice(0, 400)).slice(0, 20);
  return shown.filter((word) => promptLetters.includes(word)).length * 2 >= shown.length;
}

const firstLineOf = (prompt) => prompt.split("\n").find((line) => words(line).length) ?? prompt;

/** The elements with text of their own that show between two nodes (null: the page's edge). */
function* textsBetween(start, end) {
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_ELEMENT, (element) =>
    element !== end && (element.matches(NOT_THREAD) || start?.contains(element))
      ? NodeFilter.FILTER_REJECT
      : NodeFilter.FILTER_ACCEPT,
  );
  walker.currentNode = start ?? document;
  const isText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
  for (let element; (element = walker.nextNode()) && element !== end; ) {
    if ([...element.childNodes].some(isText) && rendered(element)) yield element;
  }
}

/** The element in which the prompt's first line stands by itself between two nodes, if any. */
function echoBetween(start, end) {
  const firstLine = firstLineOf(turn.prompt);
  const line = letters(firstLine).slice(0, 60);
  const spaced = (text) => ` ${(words(text).length ? words(text) : [text.trim()]).join(" ")} `;
  const whole = (promptLetters ??= letters(turn.prompt));
  for (const element of textsBetween(start, end)) {
    const text = letters(element.textContent.slice(0, 400));
    const alone = text.startsWith(line) && (line.length === 60 || whole.startsWith(text));
    const labelled =
      text.length < whole.length + LABEL_CHARS &&
      spaced(element.textContent.slice(0, 400)).includes(spaced(firstLine));
    if (alone || labelled) return element;
  }
  return null;
}

const hasChanged = (element) => earlier.get(element) !== element.textContent;

/** Note the signs that the last answer is being written, and is not the previous one again. */
function observeWriting(last, count) {
  if (seen.growth && seen.novelty) return;
  const text = last.textContent;
  const previous = earlier.get(last)?.slice(0, OPENING_CHARS) ?? turn.lastOpening;
  const added = count > turn.count && !earlier.has(last);
  const novel = added || previous === null || !text.startsWith(previous);
  const sameAnswer = seen.node === last || (seen.text && text.startsWith(seen.text));
  seen.novelty ||= novel;
  seen.growth ||= seen.novelty && sameAnswer && text !== seen.text;
  Object.assign(seen, { node: last, text });
}

const NO_ANSWER = { parts: [], sure: false };

/** The parts of this turn's answer, in order. Unless `sure`, they may be an earlier answer. */
function ownAnswer() {
  if (turn.recall) {
    seen.recalled = recall(turn.recall);
    return { parts: seen.recalled?.parts ?? [], sure: seen.recalled !== null };
  }
  const answers = allAnswers();
  const last = answers.at(-1);
  const question = allQuestions().at(-1);
  const touched = last !== undefined && (!earlier.has(last) || hasChanged(last));
  if (touched) observeWriting(last, answers.length);
  else if (!question) seen.echoed = seen.echoAlone ||= echoBetween(last ?? null, null);
  if (!last || (!touched && turn.repeats && !seen.novelty)) return NO_ANSWER;
  const { parts, anchored } = question ? afterQuestion(question, answers) : afterEcho(answers);
  if (!parts.length || !(touched || anchored)) return NO_ANSWER;
  // History that loads late is new to the page as well, but it arrives whole, with its question.
  const watched = seen.growth || (anchored && (question || seen.echoAlone || turn.count > 0));
  return { parts, sure: Boolean(seen.novelty && watched) };
}

function afterQuestion(question, answers) {
  const parts = showsPrompt(question) ? answers.filter((answer) => precedes(question, answer)) : [];
  return { parts, anchored: true };
}

/** With no hook for questions, the prompt's own text marks where the turn begins. */
function afterEcho(answers) {
  const last = answers.at(-1);
  const { settled } = seen;
  if (settled?.parts.at(-1) === last && settled.parts.every((part) => part.isConnected)) {
    return settled;
  }
  // The prompt below an answer makes that an earlier one, or else is a title in a list of chats.
  const echoFollows = !(seen.growth && !earlier.has(last)) && echoBetween(last, null);
  for (let first = answers.length - 1; first >= 0; first--) {
    const before = answers[first - 1] ?? null;
    const echo = echoBetween(before, answers[first]);
    if (echo) {
      if (echoFollows && turn.repeats) break;
      seen.echo = true;
      seen.echoed = echo;
      const found = { parts: answers.slice(first), anchored: !echoFollows };
      if (seen.growth && !echoFollows) seen.settled = found;
      return found;
    }
    if (!before || !hasChanged(before)) break;
  }
  return { parts: seen.echo || echoFollows ? [] : [last], anchored: false };
}

/** Whether the thread ends with this turn's question and what answers it. */
function endsWithOwnTurn() {
  const [before, last] = [null, null, ...exchanges()].slice(-2);
  const endings = site.page.question.length || last?.answers.length ? [last] : [before, last];
  return endings.some((exchange) => exchange && readsAlike(exchange, turn.anchor));
}

/** A later turn, once one follows the turn that is being read back. */
const nextTurn = () => seen.recalled?.next;
const beforeNextTurn = (element) => !nextTurn() || precedes(element, nextTurn());

/** Reasoning panels that belong to the answer but lie outside it. */
function ownReasoning(parts) {
  const previous = allAnswers().findLast((answer) => precedes(answer, parts[0]));
  const ours = (panel) =>
    rendered(panel) &&
    hasChanged(panel) &&
    beforeNextTurn(panel) &&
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

/** Whether an element comes after this turn's question, or with no such hook, in its answer. */
function inOwnTurn(element, parts) {
  if (!beforeNextTurn(element)) return false;
  const question = turn.recall ? seen.recalled?.question : allQuestions().at(-1);
  if (!question) return parts.length > 0 && precedes(parts[0], element);
  const follows = precedes(question, element) && !question.contains(element);
  return follows && (turn.recall || showsPrompt(question));
}

const imageKey = (image) => image.src.slice(0, 200) + image.src.slice(-200) + image.src.length;

function ownImages(parts) {
  const ours = (image) =>
    image.src && rendered(image) && inOwnTurn(image, parts) && !turn.images?.includes(imageKey(image));
  // A page may stack several copies of one image, such as a blurred one behind it.
  return [...new Map(find(site.page.image, ours).map((image) => [image.src, image])).values()];
}

const ownReport = () =>
  nextTurn() ? [] : outermost(find(site.page.report, (e) => rendered(e) && hasChanged(e)));

const pointsElsewhere = (parts) =>
  find(site.page.elsewhere, (e) => rendered(e) && hasChanged(e) && inOwnTurn(e, parts)).length > 0;
