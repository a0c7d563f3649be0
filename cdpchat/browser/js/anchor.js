// Knowing a turn again, in another document or process. An anchor is stored, so it holds ids and
// short hashes but no text. Where it fits no exchange, or several, there is no answer.

const MARK_LETTERS = 40;
const EARLY_LETTERS = 20;
const UNIQUE_ID_CHARS = 12; // A shorter id may be a mere position.
const MAX_IDS = 8;

/** FNV-1a, cut to 24 bits: enough to tell a thread's messages apart, too little to give one away. */
function hash(text) {
  let value = 0x811c9dc5;
  for (const letter of text) value = Math.imul(value ^ letter.codePointAt(0), 0x01000193);
  return (value >>> 8) + 1;
}

const openingOf = (text) => letters(text.slice(0, 400)).slice(0, MARK_LETTERS);
const shownBy = (elements) => openingOf(passagesOf(elements).join("\n"));
const markOf = (element) => (element ? hash(shownBy([element])) : 0);

/** Around or in the elements. Each selector ends with the attribute that holds the values. */
function valuesOf(selectors, elements) {
  const values = selectors.flatMap((selector) => {
    const attribute = selector.match(/\[([\w-]+)[^[]*\]$/)?.[1];
    const holders = elements.flatMap((e) => [closest(e, selector), ...queryAll(selector, e)]);
    return holders.flatMap((holder) => holder?.getAttribute(attribute)?.split(/\s+/) ?? []);
  });
  return [...new Set(values)].filter((value) => /^[\w.:-]{1,100}$/.test(value));
}

const idsOf = (elements) => valuesOf(site.page.message_id, elements);

const isUnique = (id) => id.length >= UNIQUE_ID_CHARS;
const holdsId = (whole, id) => `-${whole}-`.replace(/[_.:]/g, "-").includes(`-${id}-`.replace(/[_.:]/g, "-"));
const sameId = (a, b) => a === b || (isUnique(a) && isUnique(b) && (holdsId(a, b) || holdsId(b, a)));

/** The thread as [{asked, answers, previous}]. With no hook for questions, any text may be one. */
function exchanges() {
  const answers = allAnswers();
  if (site.page.question.length) {
    return allQuestions().map((question, index, all) => ({
      asked: [question],
      answers: answers.filter((a) => precedes(question, a) && !(all[index + 1] && precedes(all[index + 1], a))),
      previous: answers.findLast((answer) => precedes(answer, question)),
    }));
  }
  const found = [];
  [...answers, null].forEach((answer, index) => {
    const previous = answers[index - 1];
    const asked = [...textsBetween(previous ?? null, answer)];
    if (asked.length || !found.length) found.push({ asked, answers: [], previous });
    if (answer) found.at(-1).answers.push(answer);
  });
  return found;
}

const wholeMark = (text) => [text.length, hash(text)];
const asksWhole = ({ asked }, { whole = [] }) =>
  !whole.length || whole.some(([length, mark]) => runsOf(piecesOf(asked), length).some((run) => hash(run) === mark));
const asks = (exchange, anchor) =>
  exchange.asked.some((e) => anchor.marks.includes(markOf(e))) && asksWhole(exchange, anchor);
const readsAlike = (exchange, anchor) =>
  asks(exchange, anchor) && markOf(exchange.previous) === anchor.before;

const opensAlike = ({ answers }, { opening: [length, mark] = [] }) =>
  !length || hash(shownBy(answers).slice(0, length)) === mark;

/** Marks of the conversation's last prompt, by which its history is known when no selector finds it. */
let landmarks = [];
const showsLandmark = () =>
  !turn && landmarks.length > 0 && [...textsBetween(null, null)].some((e) => landmarks.includes(markOf(e)));

/** Made before the send. */
function newAnchor(prompt) {
  const marks = [...new Set([prompt, firstLineOf(prompt)].map((text) => hash(openingOf(text))))];
  const whole = [bare(prompt), stretchesOf(prompt).join("")].filter(Boolean).map(wholeMark);
  const anchor = { ids: [], marks, whole, before: markOf(allAnswers().at(-1)) };
  const answered = anchor.before ? exchanges().filter(({ answers }) => answers.length) : [];
  anchor.repeats = answered.some((exchange) => readsAlike(exchange, anchor));
  return anchor;
}

/** Add what the page now shows of the turn. */
function growAnchor(anchor, parts) {
  if (seen.swapped) return;
  if (seen.wording && seen.wording !== seen.hashed) {
    seen.hashed = seen.wording;
    anchor.whole = [...anchor.whole.slice(0, 2), wholeMark(seen.wording)];
  }
  if (seen.fit) anchor.fit = seen.fit;
  const last = ownQuestion();
  // Until it has an answer, the last question could be the previous turn's.
  const isNew = last && !allAnswers().some((answer) => precedes(last, answer)) && hasChanged(last);
  const question = parts.length || (isNew && showsPrompt(last)) ? last : null;
  const shown = question ?? seen.echoed;
  if (shown?.isConnected && seen.marked !== shown) {
    seen.marked = shown;
    anchor.marks = [...new Set([...anchor.marks.slice(0, 2), markOf(shown)])];
  }
  const ids = [idsOf(parts), question ? idsOf([question]) : []].find((some) => some.length);
  if (ids) anchor.ids = ids.slice(-MAX_IDS);
  if (parts.length > 1) anchor.parts = parts.length;
  // In case we are killed. A shorter text may be a mere status, and the end may yet be redrawn.
  const opening = anchor.opening ? "" : shownBy(parts);
  if (opening.length === MARK_LETTERS) anchor.opening = [EARLY_LETTERS, hash(opening.slice(0, EARLY_LETTERS))];
}

/** The start of the finished answer, which tells it from another to the same question. */
function sealAnchor(anchor, parts) {
  const opening = shownBy(parts);
  return opening ? { ...anchor, opening: [opening.length, hash(opening)] } : anchor;
}

/** Whether the thread holds the turn that `anchor` was made for. With no sign to go by, null. */
function showsTurn(anchor) {
  if (!anchor.fit && !anchor.opening) return null;
  const isIt = (exchange) => (!anchor.fit || asks(exchange, anchor)) && opensAlike(exchange, anchor);
  const all = exchanges();
  return Boolean(byId(all, anchor)) || all.findLast(isIt) !== undefined;
}

/** The exchange that `anchor` was made for, with the question that follows it; or null. */
function recall(anchor) {
  const all = exchanges();
  const found = byId(all, anchor) ?? byText(all, anchor);
  if (found.length !== 1) return null;
  const [{ asked, answers }] = found;
  const later = all.slice(all.indexOf(found[0]) + 1);
  if (site.page.question.length) return { question: asked[0], parts: answers, next: later[0]?.asked[0] };
  const rest = later.flatMap((exchange) => exchange.answers);
  const parts = [...answers, ...rest.splice(0, Math.max(0, (anchor.parts ?? 0) - answers.length))];
  return { question: null, parts, next: rest[0] };
}

function byId(all, anchor) {
  for (const ids of [anchor.message_id ? [anchor.message_id] : [], anchor.ids]) {
    const found = all.filter((exchange) => {
      const shown = idsOf([...(site.page.question.length ? exchange.asked : []), ...exchange.answers]);
      const met = ids.filter((id) => shown.some((other) => sameId(id, other)));
      return met.some(isUnique) || (met.length > 0 && asks(exchange, anchor) && opensAlike(exchange, anchor));
    });
    if (found.length) return found;
  }
  return null;
}

function byText(all, anchor) {
  const known = [...anchor.ids, anchor.message_id].filter(Boolean);
  const isAnother = ({ asked, answers }) =>
    idsOf(answers).some((id) => known.some((ours) => isUnique(ours) === isUnique(id))) ||
    (idsOf(asked).length > 0 && anchor.ids.length > 0) ||
    !opensAlike({ answers }, anchor);
  return anchor.repeats ? [] : all.filter((each) => readsAlike(each, anchor) && !isAnother(each));
}

/** Bring earlier turns of a virtualised thread into the page. False once there are no more. */
async function scrollBack() {
  const first = () => allQuestions()[0] ?? allAnswers()[0];
  const [top, text] = [first(), textIn(first())];
  let pane = top;
  while (pane && !pane.scrollTop) pane = parentOf(pane);
  if (!pane) return false;
  const from = pane.scrollTop;
  pane.scrollBy({ top: -pane.clientHeight, behavior: "instant" });
  const changed = await until(() => first() !== top || textIn(top) !== text, pane.scrollTop ? 60 : 1500);
  return changed || pane.scrollTop < from;
}
