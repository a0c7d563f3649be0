// Pushes the page's state through `report` whenever it changes, and returns the calls we can make.

import { catchDownload } from "./modules/catch_download.js";
import { noteControls } from "./modules/controls.js";
import { emptyPage } from "./modules/failure.js";
import { fileCalls } from "./modules/file_cards.js";
import { matchedSelectors } from "./modules/matches.js";
import { readerCalls } from "./modules/reader.js";
import { hasServiceWorker, serviceWorkerScope, wakeServiceWorker } from "./modules/service_worker.js";
import { watchUser } from "./modules/user.js";

// While the wire supplies the answer, looking seldom keeps the page's thread free to receive it.
const RELAXED_MS = 100;

let reports = 0;
let lastState = "";
let sentBlocks = [];
let mirroring = false;
let stopWanted = false;
let stopPressed = false;
let notBefore = 0;
let timer = null;
let controls = null;

function stopControls() {
  return find(site.page.stop, (control) => visible(control) && !within(control, site.page.answer));
}

const isBusy = () => stopControls().length > 0 || find(site.page.busy, visible).length > 0;

function seemsBusy(parts, composerState) {
  if (!user || site.page.stop.length || site.page.busy.length) return false;
  const written = parts.reduce((sum, part) => sum + textIn(part).length, 0);
  const isMarked = parts.some((part) => closest(part, '[aria-busy="true"]'));
  return controls.offersStop(inMessage, written) || isMarked || composerState === "disabled";
}

/** Found and clicked in one task: a moment later the same control may mean Send. */
function pressStopIfWanted() {
  const stop = stopWanted && !stopPressed ? stopControls().findLast(enabled) : null;
  if (!stop) return;
  stopPressed = true;
  click(stop);
}

function followUser() {
  const scene = {
    isOurs: () => clicking,
    stopControls,
    box: () => locateComposer().box,
    typed: () => composer.read()?.trim() ?? "",
    inMessage,
    holdsAnswer: (element) => allAnswers().some((answer) => contains(element, answer)),
    controls: (controls ??= noteControls(locateComposer().box)),
  };
  user = watchUser(scene, watching.signal, look);
}

function look() {
  const began = performance.now();
  clearTimeout(timer);
  timer = null;
  forgetHtml(observer?.takeRecords() ?? []);
  if (!turn?.recall && !user?.hasSent()) pressStopIfWanted();
  const { parts, sure } = turn ? ownAnswer() : NO_ANSWER;
  // What the page is doing, and what fails in it, is about its last turn.
  const followed = Boolean(turn?.anchor && seen.next && user?.hasSent());
  const isLast = turn?.recall ? sure && !nextTurn() : !followed;
  if (isLast && !seen.swapped) pressStopIfWanted();
  if (turn?.anchor) growAnchor(turn.anchor, sure ? parts : []);
  const current = turn?.recall ? (e) => isLast && inOwnTurn(e, parts) : recent;
  const { box, state: composerState, guessed = false } = locateComposer();
  const images = turn ? ownImages(parts) : [];
  const reported = parts.length ? ownReport() : [];
  const shown = parts.length ? parts : images;
  for (const image of images) if (image.loading === "lazy") image.loading = "eager";
  const history = parts.length > 0 || allQuestions().length > 0 || allAnswers().length > 0 || showsLandmark();
  const relaxed = turn !== null && !mirroring && !stopWanted;
  const thread = turn ? whoseThread() : "unseen";
  const busy = isLast && isBusy();
  const state = {
    url: location.href,
    document: performance.timeOrigin,
    composer: composerState,
    guessed,
    service_worker: hasServiceWorker(),
    guessable: composerState === "missing" && !turn && messageBoxes().length > 0,
    send: sendState(),
    history,
    wall: findWall(composerState, history, turn && current),
    busy,
    seems_busy: isLast && seemsBusy(parts, composerState),
    answered: parts.length > 0,
    writing: relaxed && isWriting(parts),
    sure,
    done: (sure && !isLast) || (shown.length > 0 && showsDone(shown)),
    anchor: turn?.anchor ?? null,
    thread,
    user_acts: user?.acts() ?? 0,
    user_stopped: Boolean(user?.hasStopped()),
    stop_is_sure: Boolean(user?.hasSurelyStopped()),
    user_sent: Boolean(user?.hasSent()),
    followed,
    rivals: parts.length > 0 && seen.rivals,
    stand_in: turn && !busy && !seen.swapped ? standIn(parts) : null,
    empty_page: composerState === "missing" && !history ? emptyPage() : null,
    stop_pressed: stopPressed,
    cover: composerState === "covered" ? noticeText(coverOf(box)) : "",
    notice: turn ? noticeText(find(site.page.notice, (e) => visible(e) && current(e)).at(-1)) : "",
    upload: uploadState(),
    images: images.map(imageName),
    images_loaded: images.every((image) => image.complete),
    model: sure ? (valuesOf(site.page.model, parts).at(-1) ?? "") : "",
    report: reported.length > 0,
    elsewhere: turn !== null && pointsElsewhere(parts),
  };
  // An answer that has scrolled out of the list is kept as it last was.
  const change = mirroring && (parts.length || (state.elsewhere && !sentBlocks.length)) ? changedBlocks(parts, reported) : null;
  if (change || JSON.stringify(state) !== lastState) {
    lastState = JSON.stringify(state);
    report(JSON.stringify({ serial: ++reports, state, ...change }));
  }
  notBefore = performance.now() + Math.max(relaxed ? RELAXED_MS : 0, 2 * (performance.now() - began));
  // With no hook for questions, we must see the prompt by itself before its answer joins it.
  if (mirroring && turn?.anchor && !site.page.question.length && !seen.echoAlone && !parts.length) notBefore = 0;
  if (state.writing) lookSoon(); // A pause is no mutation.
  else if (thread === "leaving") setTimeout(() => watching.signal.aborted || lookSoon(), RELAXED_MS);
  return reports;
}

// An image may be written out in its own address, which is too long to report again and again.
const imageName = (image) => (image.src.startsWith("data:") ? imageKey(image) : image.currentSrc || image.src);

function changedBlocks(parts, reported) {
  const blocks = [...(parts.length ? ownReasoning(parts) : []).map(cachedHtml), ...turnBlocks(parts), ...reported.flatMap(blocksOf)];
  let keep = 0;
  while (keep < blocks.length && blocks[keep] === sentBlocks[keep]) keep++;
  if (keep === blocks.length && keep === sentBlocks.length) return null;
  sentBlocks = blocks;
  return { keep, blocks: blocks.slice(keep) };
}

function lookSoon() {
  const wait = notBefore - performance.now();
  if (wait <= 0) look();
  else timer ??= setTimeout(look, wait);
}

function finalAnchor() {
  if (!turn?.anchor) return null;
  const { parts, sure } = ownAnswer();
  growAnchor(turn.anchor, sure ? parts : []);
  return sealAnchor(turn.anchor, sure ? parts : []);
}

const watching = new AbortController();
let observer = null;

function onChanges(mutations) {
  if (mirroring) forgetHtml(mutations);
  lookSoon();
}

return {
  ...composer,
  ...picker,
  ...files,
  ...fileCalls({ hooks: site.page, cards: () => ownFileCards(ownAnswer().parts), click, until }),
  ...readerCalls({
    hooks: site.page,
    recent: site.recent,
    idOf: (element) => idsOf([element]).join(" "),
    blocksOf(parts, extras) {
      htmlCache = new WeakMap();
      return turnBlocks(parts, extras);
    },
    box: () => locateComposer().box,
    find, outermost, until, drawn, click, inMessage, showsDone, isBusy,
  }),
  ...tools,

  badSelector,
  look,
  drawn,
  scrollBack,
  serviceWorkerScope,
  wakeServiceWorker,
  matchedSelectors: () => matchedSelectors(site.page, find),

  guess() {
    byStructure = true;
    return look();
  },

  watch({ memo, mirror, guessing, marks }) {
    byStructure = guessing;
    landmarks = marks;
    globalThis.endLastWatch?.(); // Left by a process that died.
    globalThis.endLastWatch = this.rest;
    if (memo) resumeTurn(memo);
    if (memo?.anchor) followUser();
    mirroring = mirror;
    observer = watchChanges(onChanges, watching.signal);
    // Style sheets and animations show and hide things with no mutation.
    for (const type of ["load", "error", "transitionend", "animationend", "input"]) {
      inEveryRoot((root) => root.addEventListener(type, lookSoon, { capture: true, signal: watching.signal }), watching.signal);
    }
    navigation.addEventListener("currententrychange", () => setTimeout(lookSoon), { signal: watching.signal });
    look();
    return this;
  },

  /** Whether the thread is "empty", or shows the turn of an anchor. Null asks nothing of it. */
  holds: (wanted) => (wanted === "empty" ? !showsQuestion() : !wanted || showsTurn(wanted) !== false),

  showsTurn,

  startNewChat(ms) {
    const control = find(site.page.new_chat, visible)[0] ?? newChatControl(inMessage);
    if (control) click(control);
    return control ? until(() => !showsQuestion(), ms) : false;
  },

  isListed: () => linkedPlaces().includes(placeOf(location)),

  /** The addresses that the page has come to link to since the send. */
  newLinks: () => linkedPlaces().filter((place) => !turn.linked.includes(place)).map((place) => location.origin + place),

  /** Note what is on the page, then press. Returns the outcome, and the note if it may have sent. */
  send(prompt, url, byEnter, fileCount, after) {
    if (location.href !== url || !this.holds(after)) return { outcome: "moved" };
    if (isBusy() || findWall(locateComposer().state, true, null)) return { outcome: "unreachable" };
    if (!choicesHold()) return { outcome: "reset" };
    const { chips, pending, failed } = uploadState();
    const strayChips = site.upload?.chip.length && chips !== fileCount;
    if (strayChips || (fileCount && (pending || failed))) return { outcome: "files" };
    rememberNotices();
    const memo = beginTurn(prompt);
    controls = noteControls(locateComposer().box);
    const outcome = composer.press(prompt, byEnter);
    if (outcome !== "pressed" && outcome !== "keys") turn = null;
    else followUser();
    look();
    return turn ? { outcome, memo } : { outcome };
  },

  mirror() {
    mirroring = true;
    return look();
  },

  stop() {
    stopWanted = true;
    return look();
  },

  lastLook() {
    const serial = look();
    const { parts } = ownAnswer();
    const passages = passagesOf([...parts, ...(seen.swapped ? [] : ownReport())]);
    const blocks = blocksBeyondText(parts);
    const shows = (selectors) => selectors.some((selector) => parts.some((part) => query(selector, part)));
    return { serial, passages, blocks, box_is_empty: !composer.read()?.trim(), anchor: finalAnchor(), unfinished: unfinishedMark(parts), alarm: alarmOn(parts), last_line: unfinishedBy({ lines: passages.slice(-1), labels: [] }), files: ownFileCards(parts).length, cites: shows(site.page.citation), reasons: shows(site.page.reasoning) || (parts.length > 0 && ownReasoning(parts).length > 0) };
  },

  reportSources: () =>
    find(site.page.report_source, (e) => ownReport().length || inOwnTurn(e, ownAnswer().parts))
      .map((element) => closest(element, "a[href]") ?? element.querySelector("a[href]"))
      .filter(Boolean)
      .map((link) => [textIn(link).replace(/\s+/g, " ").trim().toWellFormed(), link.href]),

  /** An image as a data: address, or "" if the page may not read its pixels. */
  imageData(name) {
    const image = ownImages(ownAnswer().parts).find((image) => imageName(image) === name);
    if (!image?.naturalWidth || image.src.startsWith("data:")) return image?.src ?? "";
    const size = { width: image.naturalWidth, height: image.naturalHeight };
    const canvas = Object.assign(document.createElement("canvas"), size);
    try {
      canvas.getContext("2d").drawImage(image, 0, 0);
      return canvas.toDataURL();
    } catch {
      return "";
    }
  },

  downloadCatcher: () => String(catchDownload),

  async pressInTurn(selectors, ms) {
    const locate = () => find(selectors, (e) => visible(e) && enabled(e) && inOwnTurn(e, ownAnswer().parts)).at(-1);
    if (!(await until(locate, ms))) return false;
    // The stream ends before the page has done with it, and a busy page ignores the press.
    await until(() => !isBusy(), ms);
    const control = locate();
    if (control) click(control);
    return Boolean(control);
  },

  /** Stop watching. Returns the turn's anchor as it is at the end. */
  rest() {
    watching.abort();
    guard?.abort();
    clearTimeout(timer);
    stopWanted = false;
    return finalAnchor();
  },
};
