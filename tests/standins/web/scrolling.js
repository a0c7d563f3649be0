// A thread that is scrolled through. Unless it `grows`, only the turns near the view are in the
// page, and padding stands for the others.
const GUESSED_PX = 150;
const MARGIN_PX = 200;

export class Scrolling {
  #thread;
  #grows;

  constructor(thread, grows) {
    this.#thread = thread;
    this.#grows = grows;
    document.documentElement.style.overflowAnchor = "none";
    thread.style.display ||= "flow-root";
  }

  get edge() {
    if (scrollY < MARGIN_PX) return "top";
    return scrollY + innerHeight > document.documentElement.scrollHeight - MARGIN_PX ? "bottom" : null;
  }

  // The first turn to show, and the one after the last.
  range(turns) {
    if (this.#grows) return [0, turns.length];
    const start = -this.#thread.getBoundingClientRect().top - MARGIN_PX;
    let [first, end, above, below, at] = [0, 0, 0, 0, 0];
    for (const [index, { height = GUESSED_PX }] of turns.entries()) {
      if (at + height < start && index < turns.length - 1) [first, end, above] = [index + 1, index + 1, above + height];
      else if (at < start + innerHeight + 2 * MARGIN_PX) end = index + 1;
      else below += height;
      at += height;
    }
    this.#thread.style.paddingBlock = `${above}px ${below}px`;
    for (const turn of [...turns.slice(0, first), ...turns.slice(end)]) turn.nodes = undefined;
    return [first, end];
  }

  // Once they are drawn.
  measure(turns) {
    if (this.#grows) return;
    const tops = turns.map(({ nodes }) => nodes[0].getBoundingClientRect().top);
    tops.push(this.#thread.getBoundingClientRect().bottom - parseFloat(getComputedStyle(this.#thread).paddingBottom));
    turns.forEach((turn, index) => (turn.height = tops[index + 1] - tops[index]));
  }

  // Keeps the view on the same turn while `change` adds others above it.
  keepingPlace(change) {
    const before = document.documentElement.scrollHeight;
    change();
    scrollBy(0, document.documentElement.scrollHeight - before);
  }
}
