// A list of names to choose from, in the side bar.
import { find, make } from "./dom.js";

// A server may have thousands. The filter finds the rest.
const ROWS_MAX = 100;

/** @typedef {{name: string, detail: string}} Entry */

export class List {
  #element;
  #onChoose;
  #filter = find("filter", HTMLInputElement);
  /** The names on the page. Rows are rebuilt only when these change, or clicks would be lost. */
  #shown = "";
  /** @type {Entry[]} */
  #entries = [];
  /** @type {string | undefined} */
  #current;

  /**
   * @param {string} id
   * @param {(name: string) => void} onChoose
   */
  constructor(id, onChoose) {
    this.#element = find(id, HTMLUListElement);
    this.#onChoose = onChoose;
    this.#filter.addEventListener("input", () => this.#render());
  }

  /** @param {Entry[]} entries */
  show(entries) {
    this.#entries = entries;
    this.#render();
  }

  /** @param {string | undefined} name */
  highlight(name) {
    this.#current = name;
    this.#render();
  }

  #render() {
    const wanted = this.#filter.value.trim().toLowerCase();
    const matches = this.#entries.filter(({ name }) => name.toLowerCase().includes(wanted));
    const rows = matches.slice(0, ROWS_MAX);
    const names = JSON.stringify([rows.map(({ name }) => name), matches.length]);
    if (names !== this.#shown) {
      this.#shown = names;
      this.#element.replaceChildren(...rows.map(({ name }) => this.#makeRow(name)));
      if (matches.length === 0) this.#addNote("none");
      if (matches.length > ROWS_MAX) this.#addNote(`and ${matches.length - ROWS_MAX} more`);
    }
    this.#element.querySelectorAll("button").forEach((button, index) => {
      button.ariaCurrent = String(rows[index].name === this.#current);
      button.children[1].textContent = rows[index].detail;
    });
  }

  /** @param {string} name */
  #makeRow(name) {
    const button = make("button", make("span", name), make("small"));
    button.title = name;
    button.onclick = () => this.#onChoose(name);
    return make("li", button);
  }

  /** @param {string} text */
  #addNote(text) {
    this.#element.append(Object.assign(make("li", text), { className: "note" }));
  }
}
