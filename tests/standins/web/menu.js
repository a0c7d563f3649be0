// A pop-up menu that behaves like Radix's, in a site's own markup.
//   draw()      the HTML of the open menu, and
//   drawMore()  of its submenu, which a row with `data-more` opens on hover or click
//   pick(value) takes a row's `data-pick`; the menu then closes, unless it returns true
import { element, fill } from "./dom.js";

export class Menu {
  #layer = element('<div class="popup"><div></div><div></div></div>');
  #expanded = false;

  constructor(button, { draw, drawMore, pick }) {
    Object.assign(this, { button, draw, drawMore });
    button.onclick = () => (this.isOpen ? this.close() : this.open());
    const expand = ({ target }) => {
      if (!target.closest("[data-more]")) return;
      this.#expanded = true;
      this.redraw();
    };
    this.#layer.onpointerover = expand;
    this.#layer.onclick = (event) => {
      const row = event.target.closest("[data-pick]");
      if (!row) expand(event);
      else if (pick(row.dataset.pick) === true) this.redraw();
      else this.close();
    };
    addEventListener("pointerdown", ({ target }) => {
      if (!this.#layer.contains(target) && !button.contains(target)) this.close();
    });
    const escape = (event) => {
      if (event.key !== "Escape" || !this.isOpen) return;
      event.stopPropagation();
      this.close();
    };
    addEventListener("keydown", escape, true);
    this.close();
  }

  get isOpen() {
    return this.#layer.isConnected;
  }

  open() {
    this.button.ariaExpanded = "true";
    document.body.append(this.#layer);
    this.redraw();
  }

  close() {
    this.button.ariaExpanded = "false";
    this.#expanded = false;
    this.#layer.remove();
  }

  redraw() {
    fill(this.#layer.firstChild, this.draw());
    fill(this.#layer.lastChild, this.#expanded ? this.drawMore() : "");
  }
}
