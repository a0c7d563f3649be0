// Working out a site's controls from the film of one probe. The reply may say anything.

import { appearedAfter, THOUGHTS } from "./modules/appeared.js";

const PARAGRAPH = "p, li, ul, ol, dl, dd, dt, blockquote, pre, table, thead, tbody, tr, td, th, h1, h2, h3, h4, h5, h6";
const MAX_TRIED = 3000;

const firstFit = (selectors, fits) => selectors.slice(0, MAX_TRIED).find(({ css }) => fits(css))?.css ?? null;
const isOnly = (found, element) => found.length === 1 && found[0] === element;
const only = (elements) => (elements.length === 1 ? elements[0] : null);
const idleFrames = (film) => [film.empty, film.filled, film.end];

/** The block that is surely the reply's: the last one seen to grow, or else the longest. */
function replyBlock({ frames, end }) {
  const final = [...end.blocks];
  const partial = frames.flatMap(({ blocks }) => [...blocks.values()]).filter((t) => !final.some(([, text]) => text === t));
  const prose = final.filter(([block]) => !block.closest("pre, table, details"));
  const blocks = prose.length ? prose : final;
  const grown = blocks.filter(([, text]) => text.length > 9 && partial.some((start) => text.startsWith(start)));
  return (grown.at(-1) ?? blocks.sort((a, b) => b[1].length - a[1].length)[0])?.[0];
}

/** The elements that hold the whole reply and no label, innermost first. */
function bodiesOf(film, block) {
  const { question, box, blocks } = film.end;
  const speaks = (element) => [...blocks.keys()].some((each) => element.contains(each));
  let bodies = [block];
  for (const parent of ancestorsOf(block)) {
    if (parent.contains(question ?? null) || parent.contains(box ?? null)) break;
    const inner = bodies.at(-1);
    const others = [...parent.children].filter((child) => child !== inner && speaks(child));
    const isPiece = inner.querySelectorAll("p").length < 2;
    const isProse = (other) => other.matches(PARAGRAPH) || other.querySelector("p, li, pre, table");
    const isLike = (other) => inner.className && (other.className === inner.className || (isProse(other) && other.classList[0] === inner.classList[0]));
    const belongs = (other) => !other.matches(THOUGHTS) && !other.querySelector(THOUGHTS) && (isLike(other) || (isPiece && isProse(other)));
    if (inner.matches(PARAGRAPH) || others.some(belongs)) bodies = [parent];
    else if (!others.length) bodies.push(parent);
    else break;
  }
  return bodies;
}

/** A selector for one of `bodies` that leaves the `other` side of the exchange alone. */
function messageSelector(film, bodies, other, role) {
  const { end } = film;
  const apart = (element) => ancestorsOf(element).filter((a) => !a.contains(element === other ? bodies[0] : other));
  const unlike = other ? wrapped("not", [other, ...apart(other)], role === "answer" ? "question" : "answer", 3) : [];
  const extras = (holder) => {
    if (!other || holder.contains(other)) return [];
    const badges = ownTreeIn(holder).filter(
      (e) => !bodies[0].contains(e) && !e.contains(bodies[0]) && !e.closest(BUTTON) && !e.querySelector(BUTTON),
    );
    return [...wrapped("has", badges.slice(0, 20), role, 1), ...unlike];
  };
  // Text straight inside a <div> may be one paragraph of a longer reply, and buttons bring labels.
  const handicap = (body, level) =>
    0.3 * level + 2 * Boolean(body.querySelector(BUTTON)) + 8 * (role === "answer" && bodies.length > 1 && end.blocks.has(body));
  const selectors = byScore(
    bodies.flatMap((body, level) =>
      selectorsFor(body, role, extras).map(({ css, score }) => ({ css, score: score - handicap(body, level) })),
    ),
  );
  const fits = (css) => {
    const found = outermost(end.all(css));
    const crosses = (element) => other && (element.contains(other) || other.contains(element));
    return bodies.includes(found.at(-1)) && !found.some(crosses) && found.slice(0, -1).every(isEarlier);
  };
  const isEarlier = (element) => !end.question || !(precedes(end.question, element) || element.contains(end.question));
  const writing = film.writing.filter((frame) => frame.begun);
  const throughout = (css) => writing.every((frame) => frame.all(css).some((e) => e.contains(role === "answer" ? frame.begun : frame.question)));
  const alone = (css) => outermost(end.all(css)).length === 1;
  return (
    firstFit(selectors.filter(({ score }) => score > 3), (css) => fits(css) && alone(css) && throughout(css)) ??
    firstFit(selectors, (css) => fits(css) && throughout(css)) ??
    firstFit(selectors, fits) ??
    firstFit(other ? alternating(bodies, other, role) : [], fits)
  );
}

/** Where both sides are drawn alike, only a row's place in the list tells them apart. */
function alternating(bodies, other, role) {
  const row = [bodies[0], ...ancestorsOf(bodies[0])].findLast((each) => !each.contains(other));
  const rows = hooksOf(row, role).flatMap(({ css }) => ["odd", "even"].map((place) => `${css}:nth-child(${place} of ${css})`));
  const inner = bodies.flatMap((body) => (body === row ? [""] : hooksOf(body, role).map(({ css }) => ` ${css}`)));
  return inner.flatMap((rest) => rows.map((css) => ({ css: css + rest })));
}

function questionSelector(film, block) {
  const { question } = film.end;
  if (!question) return null;
  const said = (element) => letters(element.textContent);
  const bodies = [question, ...ancestorsOf(question)].filter((e) => said(e) === said(question) && !e.matches(PARAGRAPH));
  return bodies.length ? messageSelector(film, bodies.filter((e) => !e.contains(block)), block, "question") : null;
}

function composerSelectors(film) {
  const frames = idleFrames(film).filter(({ box }) => box);
  const fitting = (some) => firstFit(selectorsFor(some[0].box, "composer"), (css) => some.every((f) => isOnly(f.all(css), f.box)));
  // The box of a new chat may be another than that of a thread.
  const found = fitting(frames) ? [fitting(frames)] : frames.map((frame) => fitting([frame]));
  return [...new Set(found.filter(Boolean))];
}

/** It must say that it sends, or be the one control that typing woke. */
function sendSelector({ empty, filled }) {
  const ready = filled.controls.filter(enabled);
  const awake = (button) => empty.controls.filter(enabled).some((other) => lookOf(other) === lookOf(button));
  const called = ready.filter((button) => isCalled(button, "send"));
  const button = only(called) ?? only((called.length ? called : ready).filter((each) => !awake(each)));
  if (!button) return null;
  const fits = (css) =>
    isOnly(filled.all(css), button) && empty.all(css).every((e) => !enabled(e) || lookOf(e) === lookOf(button));
  return firstFit(selectorsFor(button, "send", (e) => (e === button ? iconHooks(e, "send") : [])), fits);
}

/** Whether a selector shows nothing at rest, and shows without a break until the reply is whole. */
function marksWork(film, css, mayLeaveEarly = false) {
  if (idleFrames(film).some((frame) => frame.showing(css).length)) return false;
  const shown = film.writing.map((frame) => frame.showing(css).length > 0);
  const until = mayLeaveEarly ? shown.lastIndexOf(true) : shown.length;
  return shown.includes(true) && !shown.slice(shown.indexOf(true), until).includes(false);
}

/** A page may go on writing out its text after the control has left. */
function stopSelector(film) {
  for (const frame of film.writing.toReversed()) {
    const found = stopSelectorIn(film, frame);
    if (found) return found;
  }
  return null;
}

function stopSelectorIn(film, frame) {
  const ready = outermost(frame?.showing(BUTTON) ?? []).filter(enabled);
  const selectorOf = (button) =>
    firstFit(
      selectorsFor(button, "stop", (e) => (e === button ? iconHooks(e, "stop") : [])),
      (css) => isOnly(frame.all(css), button) && marksWork(film, css, true),
    );
  const isNew = (button) => idleFrames(film).every((idle) => !idle.controls.some((e) => enabled(e) && lookOf(e) === lookOf(button)));
  const called = ready.filter((button) => isCalled(button, "stop"));
  const beside = ready.filter((button) => frame.bar?.contains(button) && isNew(button));
  return only(called.map(selectorOf).filter(Boolean)) ?? only(beside.map(selectorOf).filter(Boolean));
}

function busySelector(film, composers) {
  const frame = film.writing.at(-1);
  const hooks = [...(frame?.facts.keys() ?? [])].flatMap((element) => hooksOf(element, "busy"));
  const telling = hooks.filter(({ css, score }) => score > 4 && MEANINGS.busy.test(css));
  const locked = composers.map((css) => ({ css: `${css}:disabled`, score: 5 }));
  const span = (css) => film.writing.filter((each) => each.showing(css).length).length;
  const distinct = [...new Set(byScore([...telling, ...locked]).map(({ css }) => css))];
  return distinct.filter((css) => marksWork(film, css)).sort((a, b) => span(b) - span(a))[0] ?? null;
}

/** A control that joins the reply only once that is whole. */
function doneSelector(film, body) {
  const { end } = film;
  const writing = film.writing.filter((frame) => frame.begun);
  const message = ancestorsOf(body).findLast((a) => end.question && !a.contains(end.question) && !a.contains(end.box ?? null));
  if (!message || !writing.length) return null;
  const buttons = end.all(BUTTON).filter((e) => message.contains(e) && precedes(body, e) && !body.contains(e));
  const selectors = buttons.slice(0, 4).flatMap((e) => selectorsFor(e, "done", (h) => (h === e ? iconHooks(e, "done") : [])));
  const absent = (css) => writing.every((frame) => !frame.all(css).some((e) => precedes(frame.begun, e)));
  return firstFit(byScore(selectors).filter(({ score }) => score > 2), absent);
}

/** Note the frames from the send until the reply was whole, and in each where it had begun. */
function findWriting(film, block) {
  const whole = film.end.blocks.get(block);
  const size = (frame) => [...frame.blocks.values()].join("").length;
  const body = bodiesOf(film, block)[0];
  const texts = [...film.end.blocks].filter(([each]) => body.contains(each)).map(([, text]) => text);
  const isWhole = (frame) => texts.every((text) => [...frame.blocks.values()].includes(text));
  film.writing = film.frames.slice(1).filter((frame) => !isWhole(frame) && (frame.question || size(frame)));
  for (const frame of film.writing) {
    frame.begun = [...frame.blocks].find(([, text]) => text.length > 3 && whole.startsWith(text))?.[0];
  }
}

/** The keys whose present selectors did their job in the film. */
function soundKeys(film, block) {
  const { end, filled, frames } = film;
  const first = (frame, key) => known[key].map((css) => outermost(frame.all(css))).find((found) => found.length) ?? [];
  const known = film.known;
  const meets = (a, b) => Boolean(a && b && (a.contains(b) || b.contains(a)));
  const verdicts = {
    composer: [filled, end].every((frame) => first(frame, "composer").includes(frame.box)),
    answer: first(end, "answer").some((e) => meets(e, block) && !e.contains(end.question ?? null)),
    question: meets(first(end, "question").at(-1), end.question),
    send: first(filled, "send").length > 0,
    stop: frames.some((frame) => first(frame, "stop").length) && !first(end, "stop").length,
    busy: !first(end, "busy").length,
    done: first(end, "done").length > 0,
  };
  return Object.keys(verdicts).filter((key) => verdicts[key]);
}

// The film is kept in the world, since each turn installs this script anew.
const tools = {
  newFilm(prompt) {
    globalThis.film = new Film(prompt);
  },

  roll: () => film.roll(),

  /** "new-line" if all that Enter did was to break the line. */
  async afterEnter(prompt, ms) {
    await until(() => !composer.read()?.includes(prompt), ms);
    const broken = composer.read()?.startsWith(`${prompt}\n`) && !film.frames.at(-1).question;
    return broken ? "new-line" : "";
  },

  async pressSend() {
    const selector = sendSelector(film);
    const [button] = (selector && (await until(() => find([selector], enabled)[0], CLICK_OPENS_MS)) && find([selector])) || [];
    if (button) click(button);
    return Boolean(button);
  },

  /** Null if the page has loaded again. */
  progress() {
    const frame = globalThis.film?.frames.at(-1);
    if (!frame) return null;
    const usual = [...film.empty.controls, ...film.filled.controls].map(lookOf);
    const strange = frame.controls.some((button) => !usual.includes(lookOf(button)));
    return {
      stoppable: frame.controls.some((button) => !usual.includes(lookOf(button)) && isCalled(button, "stop")),
      letters: [...frame.blocks.values()].join("").length,
      quiet_s: (performance.now() - film.changedAt) / 1000,
      working: strange || !frame.box || frame.showing('[aria-busy="true"]').length > 0,
    };
  },

  /** `known` holds the selectors so far, by key. */
  conclude(known) {
    const block = replyBlock(film.cut());
    if (!block) return null;
    film.known = known;
    findWriting(film, block);
    const bodies = bodiesOf(film, block);
    const composer = composerSelectors(film);
    const found = {
      answer: messageSelector(film, bodies, film.end.question, "answer"),
      question: questionSelector(film, block),
      send: sendSelector(film),
      stop: stopSelector(film),
      busy: busySelector(film, composer),
      done: doneSelector(film, bodies[0]),
    };
    const lists = Object.entries(found).map(([key, css]) => [key, css ? [css] : []]);
    return { found: { composer, ...Object.fromEntries(lists) }, sound: soundKeys(film, block), html: toHtml(film.end.facts.get(bodies[0]).original) };
  },

  appeared: () => appearedAfter(turn.prompt, earlierText, site.page),
};
