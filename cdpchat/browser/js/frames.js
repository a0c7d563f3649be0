// A film of the page during a probe. Each frame is an inert copy, so that selectors can be tried on it later.

import { drawnIn } from "./modules/order.js";

const FRAME_MS = 60;
const MAX_FRAMES = 40;
const NOT_SAID = "nav, aside, textarea, select, script, style, svg, [contenteditable], [role=navigation]";
const LABEL_LETTERS = 40;

const trees = new WeakMap();

/** What `:has()` can see in a copy's original: it does not reach into another tree. */
const ownTreeIn = (copy) => [...copy.querySelectorAll("*")].filter((e) => trees.get(e) === trees.get(copy));

class Frame {
  constructor() {
    this.facts = new Map();
    this.root = this.#copy(document.body, document.implementation.createHTMLDocument(""), false);
    const { box } = locateComposer();
    this.box = [...this.facts].find(([, { original }]) => original === box)?.[0];
    this.facts.delete(this.root);
  }

  /** The copy is one tree, in the order on screen. */
  #copy(original, inert, isInUnseen) {
    const copy = inert.importNode(original);
    if (original.nodeType !== Node.ELEMENT_NODE) return copy;
    trees.set(copy, original.getRootNode());
    let unseen = isInUnseen;
    if (rendered(original)) {
      const rect = original.getBoundingClientRect();
      const { display, overflowX, textOverflow } = getComputedStyle(original);
      // Text for screen readers is squeezed into a pixel.
      unseen ||= rect.width <= 1 && rect.height <= 1 && overflowX !== "visible";
      this.facts.set(copy, { original, rect, inline: display === "inline", visible: visible(original), unseen, cut: textOverflow === "ellipsis" });
    }
    for (const node of drawnIn(original)) if (node.localName !== "style") copy.append(this.#copy(node, inert, unseen));
    return copy;
  }

  all(selector) {
    return [...this.root.querySelectorAll(selector)].filter((element) => this.facts.has(element));
  }

  showing(selector) {
    return this.all(selector).filter((element) => this.facts.get(element).visible);
  }

  /** The message box's own corner of the page. */
  get bar() {
    const height = (element) => this.facts.get(element)?.rect.height ?? 0;
    const near = (element) => height(element) < height(this.box) + 200 && !element.contains(this.question);
    const holders = this.box ? [this.box, ...ancestorsOf(this.box).slice(0, 8)] : [];
    const beyond = holders.findIndex((holder) => !near(holder));
    return holders.at(beyond < 0 ? -1 : beyond - 1) ?? null;
  }

  get controls() {
    const { bar } = this;
    const buttons = outermost(this.showing(BUTTON));
    const inside = buttons.filter((button) => bar?.contains(button));
    // A plain page puts nothing around its box and buttons.
    return inside.length ? inside : buttons.filter((button) => button.parentElement === bar?.parentElement);
  }

  /** Find the probe's `question`, and the `blocks` of text that have appeared after it. */
  read(prompt, before) {
    const wanted = letters(prompt);
    const asks = (element) => element.textContent.length >= wanted.length && letters(element.textContent).includes(wanted);
    const inThread = (element) => !element.closest(NOT_SAID) && !this.facts.get(element).unseen;
    this.question = [...this.facts.keys()].find(
      (e) => asks(e) && ![...e.children].some(asks) && inThread(e) && !e.closest("a") && !this.facts.get(e).cut,
    );
    const { bar, question } = this;
    const old = new Map([...before.facts].map(([copy, { original }]) => [original, copy]));
    const column = this.facts.get(question ?? this.box)?.rect;
    const blocks = new Map();
    const walker = document.createTreeWalker(this.root, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      let block = node.parentElement;
      if (!node.data.trim() || !this.facts.has(block) || !inThread(block)) continue;
      if (block.closest(BUTTON)?.textContent.length < LABEL_LETTERS || (question && bar?.contains(block))) continue;
      if (question && (question.contains(block) || !precedes(question, block))) continue;
      while (this.facts.get(block).inline && this.facts.has(block.parentElement)) block = block.parentElement;
      const { original, rect } = this.facts.get(block);
      const beside = column && rect.width && rect.left > column.right;
      if (beside || old.get(original)?.textContent === block.textContent) continue;
      blocks.set(block, (blocks.get(block) ?? "") + letters(node.data));
    }
    this.blocks = blocks;
    return this;
  }
}

/** What a control looks like, whatever node it is. */
const lookOf = (button) =>
  [button.ariaLabel, button.textContent, button.innerHTML.replace(/ (class|style|id)="[^"]*"/g, "")].join();

class Film {
  frames = [];
  changedAt = performance.now();
  #dirty = true;
  #rolling = new AbortController();

  constructor(prompt) {
    this.prompt = prompt;
    this.empty = new Frame();
  }

  roll() {
    this.filled = new Frame();
    watchChanges(() => (this.#dirty = true), this.#rolling.signal);
    const tick = () => {
      const began = performance.now();
      if (this.#dirty) this.#shoot();
      this.timer = setTimeout(tick, Math.max(FRAME_MS, 3 * (performance.now() - began)));
    };
    tick();
  }

  cut() {
    clearTimeout(this.timer);
    this.#rolling.abort();
    this.end = new Frame().read(this.prompt, this.filled);
    return this;
  }

  #shoot() {
    this.#dirty = false;
    const frame = new Frame().read(this.prompt, this.filled);
    const gist = [[...frame.blocks.values()], frame.showing(BUTTON).map(lookOf), !frame.box].join();
    if (gist !== this.gist) this.changedAt = performance.now();
    this.gist = gist;
    if (this.frames.length === MAX_FRAMES) this.frames = this.frames.filter((_, index) => index % 2);
    this.frames.push(frame);
  }
}
