// Which answer is this turn's. Lists are virtualised, their nodes are reused or mounted again, and
// a prompt may repeat the last one, so neither a count nor a position nor a wording is enough.

import { linkedPlaces, newChatControl, placeOf } from "./modules/addresses.js";
import { watchParts } from "./modules/alternatives.js";
import { followsQuestion } from "./modules/greeting.js";
import { messageAround } from "./modules/leftovers.js";
import { drawnAlike, typedByUser } from "./modules/next_question.js";
import { alarmAmong, alerts, errorAtEnd, inPlaceOfAnswer, isNoRemark, offersChoice, remarksIn, unfinishedBy } from "./modules/remarks.js";
import { watchThread } from "./modules/swap.js";
import { bare, fitOf, runsOf, stretchesOf } from "./modules/wording.js";

const NOT_THREAD =
  "nav, aside, header, footer, a, button, textarea, script, style, [contenteditable], [role=navigation]";
const OPENING_CHARS = 40;
const LABEL_CHARS = 12; // As in "You: ..." or a time beside the message.

const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const letters = (text) => words(text).join("") || text.trim();

const allAnswers = () => arrange(outermost(find(site.page.answer)));
const allQuestions = () => inOrder(outermost(find(site.page.question)));
const piecesOf = (elements) => passagesOf(outermost(elements), true);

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
let promptStretches = null;
/** All of the page's text before the send. */
let earlierText = "";
/** What the user has done since. */
let user = null;

function beginTurn(prompt) {
  const answers = allAnswers();
  earlier = new WeakMap(answers.map((answer) => [answer, textIn(answer)]));
  const { question: questions, reasoning, report, elsewhere, file } = site.page;
  for (const selectors of [questions, reasoning, report, elsewhere, file]) {
    for (const element of find(selectors)) earlier.set(element, textIn(element));
  }
  seen = {};
  promptLetters = promptStretches = null;
  earlierText = shownText(document.body).replace(/\s+/g, " ");
  turn = {
    prompt,
    url: location.href,
    linked: linkedPlaces(),
    openings: answers.map((answer) => hash(openingOf(textIn(answer)))),
    anchor: newAnchor(prompt),
    count: answers.length,
    images: find(site.page.image).map(imageKey),
    lastOpening: answers.length ? textIn(answers.at(-1)).slice(0, OPENING_CHARS) : null,
  };
  const question = allQuestions().at(-1);
  turn.repeats =
    answers.length > 0 &&
    (question ? showsPrompt(question) : !!echoBetween(answers.at(-2) ?? null, answers.at(-1)));
  return turn;
}

function resumeTurn(memo) {
  turn = memo;
  seen = { echo: true, resumed: true }; // In a new document, only the prompt can vouch for an answer.
}

const fits = new WeakMap();

/** How nearly a message, given as its elements, reads as the prompt. */
function fitOfMessage(elements) {
  const text = elements.map((element) => textIn(element)).join("");
  const known = fits.get(elements[0]);
  if (known?.turn === turn && known.text === text) return known.fit;
  const fit = fitOf(piecesOf(elements), (promptStretches ??= stretchesOf(turn.prompt)));
  fits.set(elements[0], { turn, text, fit });
  return fit;
}

/**
 * Whether a message is our question. The first that our send drew sets the bar for any other, since
 * a site may clip or label a prompt, while a template gives prompts that differ in one word.
 */
function readsAsPrompt(elements) {
  const { missing, extra, shown } = fitOfMessage(elements);
  if (!promptStretches.length) return piecesOf(elements).join("").includes(turn.prompt.trim()) || !bare(piecesOf(elements).join(""));
  const bar = seen.fit ?? turn.anchor?.fit;
  if (bar && missing <= bar.missing && extra <= bar.extra) return true;
  if (bar) return elements[0] === seen.question && !extra && shown !== "" && !wasDisturbed();
  if (!missing && extra <= LABEL_CHARS) return true;
  // Where it is drawn in some other way, the signs that it came of our send have to vouch for it.
  promptLetters ??= letters(turn.prompt);
  const first = words(passagesOf(outermost(elements)).join("\n").slice(0, 400)).slice(0, 20);
  const isNear = first.length > 0 && first.filter((word) => promptLetters.includes(word)).length * 2 >= first.length;
  return isNear && hasChanged(elements[0]) && !seen.resumed && !wasDisturbed() && !isLate(elements[0]);
}

const showsPrompt = (question) => readsAsPrompt([question]);

/** Whether a question came with a whole answer that stands still, as history does. */
function isLate(question) {
  const answer = allAnswers().find((each) => precedes(question, each));
  const text = textIn(answer).trim();
  return text !== "" && !(seen.growth && seen.node === answer);
}

/** Note the element that our send drew, and how it reads. */
function noteQuestion(elements) {
  if (!hasChanged(elements[0])) return;
  const { missing, extra, shown } = fitOfMessage(elements);
  seen.fit ??= turn.anchor?.fit ?? { missing, extra };
  Object.assign(seen, { question: elements[0], wording: shown });
}

const firstLineOf = (prompt) => prompt.split("\n").find((line) => words(line).length) ?? prompt;

/** The elements with text of their own that show between two nodes (null: the page's edge). */
function* textsBetween(start, end) {
  const isText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
  for (const element of between(start, end, (each) => each.matches(NOT_THREAD))) {
    if (nodesIn(element).some(isText) && rendered(element)) yield element;
  }
}

/** The element in which the prompt's first line stands by itself between two nodes, if any. */
function echoBetween(start, end) {
  const firstLine = firstLineOf(turn.prompt);
  const line = letters(firstLine).slice(0, 60);
  const spaced = (text) => ` ${(words(text).length ? words(text) : [text.trim()]).join(" ")} `;
  const whole = (promptLetters ??= letters(turn.prompt));
  const texts = [...textsBetween(start, end)];
  for (const [index, element] of texts.entries()) {
    const text = letters(textIn(element).slice(0, 400));
    const alone = text.startsWith(line) && (line.length === 60 || whole.startsWith(text));
    const labelled =
      text.length < whole.length + LABEL_CHARS &&
      spaced(textIn(element).slice(0, 400)).includes(spaced(firstLine));
    if (!(alone || labelled)) continue;
    if (readsAsPrompt(texts.slice(index))) return (seen.texts = texts.slice(index))[0];
    seen.lookalike = true;
  }
  return null;
}

const hasChanged = (element) => earlier.get(element) !== textIn(element);

/** Note the signs that the last answer is being written, and is not the previous one again. */
function observeWriting(last, count) {
  if (seen.growth && seen.novelty) return;
  const text = textIn(last);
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
  if (turn.recall) seen.recalled = recall(turn.recall);
  const found = turn.recall ? seen.recalled && { parts: seen.recalled.parts, sure: true } : unlessSwapped(liveAnswer());
  if (!found) return NO_ANSWER;
  seen.firstAnswer ??= watchParts();
  const parts = seen.firstAnswer(found.parts, () => offersChoice(remarksAfter(seen.question ?? found.parts[0])));
  seen.rivals = parts.length < found.parts.length;
  return { parts, sure: found.sure };
}

function liveAnswer() {
  const all = allAnswers();
  const question = ownQuestion();
  Object.assign(seen, { asked: false, lookalike: false, next: nextQuestion(question) });
  const answers = upToOurs(all);
  const last = answers.at(-1);
  const touched = last !== undefined && (!earlier.has(last) || hasChanged(last));
  if (touched) observeWriting(last, all.length);
  const isAlone = question ? !(last && precedes(question, last)) && showsPrompt(question) : false;
  const echo = !question && (!touched || !seen.question) && echoBetween(last ?? null, null);
  if (echo && !touched) seen.echoed = seen.echoAlone = echo;
  if (isAlone || (echo && !touched)) {
    noteQuestion(isAlone ? [question] : seen.texts);
    seen.asked = true;
  }
  if (!last || (!touched && turn.repeats && !seen.novelty)) return NO_ANSWER;
  const { parts, anchored } = question ? afterQuestion(question, answers) : afterEcho(answers);
  if (anchored && seen.next) seen.asked = true;
  if (!parts.length || !(touched || anchored)) return NO_ANSWER;
  // History that loads late is new to the page as well, but it arrives whole, with its question.
  const watched = seen.growth || (anchored && (question || seen.echoAlone || turn.count > 0));
  const sure = Boolean(seen.novelty && watched);
  const wasThere = all.length <= turn.count && turn.openings.includes(hash(openingOf(textIn(last))));
  if (!sure && wasThere && (turn.repeats || !anchored)) return NO_ANSWER;
  if (anchored && sure) noteQuestion(question ? [question] : seen.settledTexts);
  seen.asked ||= anchored;
  return { parts, sure };
}

/** The last question, unless the user has asked more since ours, or the newest stands on top. */
function ownQuestion() {
  const all = allQuestions();
  const isOurs = (question) => hasChanged(question) && showsPrompt(question);
  if (all.includes(seen.question) && user?.hasSent() && isOurs(seen.question)) return seen.question;
  if (!all.length || isOurs(all.at(-1))) return all.at(-1);
  const answerTo = (question) => allAnswers().find((answer) => precedes(question, answer));
  const isOld = (answer) => answer && turn.openings.includes(hash(openingOf(textIn(answer))));
  return all.findLast((each) => isOurs(each) && (each === seen.question || !isOld(answerTo(each)))) ?? all.at(-1);
}

const nextQuestion = (question) => question && allQuestions().find((each) => each !== question && precedes(question, each));

function upToOurs(answers) {
  if (seen.next) return answers.filter((answer) => precedes(answer, seen.next));
  const newest = answers.findLastIndex((answer) => !earlier.has(answer));
  return newest >= 0 && !answers.slice(newest + 1).some(hasChanged) ? answers.slice(0, newest + 1) : answers;
}

function afterQuestion(question, answers) {
  const parts = showsPrompt(question) ? answers.filter((answer) => precedes(question, answer)) : [];
  return { parts, anchored: true };
}

const shownThread = () => (seen.thread ??= watchThread(turn, () => user));
const wasDisturbed = () => shownThread().wasDisturbed();

function unlessSwapped(found) {
  const text = found.parts.map((part) => textIn(part)).join("");
  seen.swapped = shownThread().isSwapped({ text, question: seen.question ?? seen.echoed, isOurs: seen.asked || found.sure });
  if (seen.swapped) return null;
  if (text && text !== seen.written) user?.noteWriting();
  Object.assign(seen, { written: text, parts: found.parts });
  return found;
}

/** As of the last `ownAnswer`. */
function whoseThread() {
  if (turn.recall) return seen.recalled ? "ours" : "unseen";
  const isNew = (answer) => textIn(answer).trim() && !turn.openings.includes(hash(openingOf(textIn(answer))));
  return shownThread().whose(() => !seen.parts.length && allAnswers().some(isNew));
}

/** With no hook for questions, the prompt's own text marks where the turn begins. */
function afterEcho(answers) {
  const last = answers.at(-1);
  const { settled } = seen;
  const stands = settled && [...settled.parts, seen.settledTexts[0]].every((each) => each.isConnected);
  if (stands && settled.parts.at(-1) === last && readsAsPrompt(seen.settledTexts)) return settled;
  // The prompt below an answer makes that an earlier one, or else is a title in a list of chats.
  const echoFollows = !(seen.growth && !earlier.has(last)) && echoBetween(last, null);
  for (let first = answers.length - 1; first >= 0; first--) {
    const before = answers[first - 1] ?? null;
    const echo = echoBetween(before, answers[first]);
    if (echo) {
      if (echoFollows && turn.repeats) break;
      seen.echo = true;
      seen.echoed = echo;
      seen.settledTexts = seen.texts;
      const found = { parts: upToNextQuestion(echo, answers.slice(first)), anchored: !echoFollows };
      if (seen.growth && !echoFollows) seen.settled = found;
      return found;
    }
    if (!before || !hasChanged(before)) break;
  }
  // A long answer may push its question out of a virtualised list.
  const goesOn = shownThread().extends(textIn(last));
  return { parts: seen.lookalike || (!goesOn && (seen.echo || echoFollows)) ? [] : partsAround(last, answers), anchored: false };
}

function partsAround(part, answers) {
  const message = messageAround(part, site.page.answer, allQuestions());
  return answers.filter((answer) => contains(message, answer));
}

function upToNextQuestion(echo, answers) {
  const asked = user?.messages() ?? [];
  const outside = () => [...textsBetween(echo, answers.at(-1))].filter((text) => !inMessage(text));
  const found = [drawnAlike(echo, answers, textsBetween, asked.length > 0), asked.length && typedByUser(outside(), asked)];
  seen.next = found.filter(Boolean).sort((a, b) => (precedes(a, b) ? -1 : 1))[0];
  return answers.filter(beforeNextTurn);
}

const showsQuestion = () => allQuestions().length > 0 || followsQuestion(allAnswers(), textsBetween, site.url);

/** A later turn, once one follows ours. */
const nextTurn = () => (turn?.recall ? seen.recalled?.next : seen.next);
const beforeNextTurn = (element) => !nextTurn() || precedes(element, nextTurn());

/** What the page has come to say after an element, in the same turn. */
function remarksAfter(start, skips = (element) => isNoRemark(element) || inMessage(element)) {
  return remarksIn(between(start, nextTurn() ?? null, skips), (text) => !earlierText.includes(text) || isInTurn(start, text));
}

/** Words that the page had already are news too where they stand close to the turn. */
function isInTurn(start, text) {
  const others = [locateComposer().box, ...allAnswers().filter((a) => precedes(a, start) && a !== start && !seen.parts?.includes(a))];
  let row = start;
  while (parentOf(row) && !others.some((other) => other && contains(parentOf(row), other))) row = parentOf(row);
  return textIn(row).includes(text);
}

/** The words by which the page shows that this answer was stopped, or can be continued. */
function unfinishedMark(parts) {
  if (!parts.length) return "";
  const [mark] = find(site.page.unfinished, (e) => rendered(e) && inOwnTurn(e, parts));
  if (mark) return noticeText(mark) || "…";
  const inside = queryAll(BUTTON, parts.at(-1)).filter((button) => !closest(button, "pre"));
  const own = remarksIn(inside.flatMap((button) => [button, ...queryAll("*", button)]), () => true);
  return errorAtEnd(parts.at(-1)) || unfinishedBy(own) || unfinishedBy(remarksAfter(parts.at(-1)));
}

/** A failure that the page has reported since the send: after the answer, or anywhere as an alert. */
function alarmOn(parts) {
  if (!parts.length || seen.swapped) return "";
  const skips = (element) => isNoRemark(element) || inMessage(element);
  const isNew = (text) => !earlierText.includes(text);
  const anywhere = seen.resumed || nextTurn() ? [] : alerts().filter((alert) => !inMessage(alert));
  const after = between(parts.at(-1), nextTurn() ?? null, skips);
  return alarmAmong(after, (text) => isNew(text) || isInTurn(parts.at(-1), text)) || alarmAmong(anywhere, isNew);
}

/** What the page shows after our question, while that has no answer. */
function standIn(parts) {
  const [card] = find(site.page.approval, (e) => visible(e) && inOwnTurn(e, parts));
  if (card) return { words: inPlaceOfAnswer(remarksIn([card, ...queryAll("*", card)], () => true))?.words ?? "", kind: "approval" };
  if (!seen.asked || !seen.question?.isConnected || parts.some((part) => textIn(part).trim())) return null;
  const remarks = remarksAfter(seen.question, isNoRemark);
  promptLetters ??= letters(turn.prompt);
  const said = inPlaceOfAnswer({ ...remarks, lines: remarks.lines.filter((line) => !promptLetters.includes(bare(line))) });
  const isOver = (said?.kind ?? "other") === "other" && showsDone([seen.question]);
  return isOver ? { words: said?.words ?? "", kind: "over" } : said;
}

/** Reasoning panels that belong to the answer but lie outside it. */
function ownReasoning(parts) {
  const previous = allAnswers().findLast((answer) => precedes(answer, parts[0]));
  const ours = (panel) =>
    rendered(panel) &&
    hasChanged(panel) &&
    beforeNextTurn(panel) &&
    !parts.some((part) => contains(part, panel) || contains(panel, part)) &&
    (!previous || (precedes(previous, panel) && !contains(previous, panel)));
  return outermost(find(site.page.reasoning, ours));
}

function showsDone(parts) {
  const last = parts.at(-1);
  // Such marks often stay transparent until hovered. A code block has its own copy button.
  const ours = (mark) =>
    rendered(mark) && !closest(mark, "pre") && (contains(mark, last) || (precedes(last, mark) && beforeNextTurn(mark)));
  return find(site.page.done, ours).length > 0;
}

/** Whether an element comes after this turn's question, or with no such hook, in its answer. */
function inOwnTurn(element, parts) {
  if (!beforeNextTurn(element)) return false;
  if (seen.swapped) return false;
  const question = turn.recall ? seen.recalled?.question : ownQuestion();
  if (!question) return parts.length > 0 && precedes(parts[0], element);
  const follows = precedes(question, element) && !contains(question, element);
  return follows && (turn.recall || showsPrompt(question));
}

const imageKey = (image) => image.src.slice(0, 200) + image.src.slice(-200) + image.src.length;

function ownImages(parts) {
  const ours = (image) =>
    image.src && rendered(image) && inOwnTurn(image, parts) && !turn.images?.includes(imageKey(image));
  // A page may stack several copies of one image, such as a blurred one behind it.
  return [...new Map(find(site.page.image, ours).map((image) => [image.src, image])).values()];
}

const ownFileCards = (parts) => outermost(find(site.page.file, (e) => rendered(e) && inOwnTurn(e, parts)));

const ownReport = () =>
  nextTurn() ? [] : outermost(find(site.page.report, (e) => rendered(e) && hasChanged(e)));

const pointsElsewhere = (parts) =>
  find(site.page.elsewhere, (e) => rendered(e) && hasChanged(e) && inOwnTurn(e, parts)).length > 0;
