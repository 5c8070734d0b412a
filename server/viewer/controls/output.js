// The latest lines that a room's script has printed, and the room's errors.
/** @import { Events } from "../protocol.js" */
import { find, make } from "./dom.js";

const KEPT_LINES = 200;

/** @param {Events["error"]} error */
function describeError({ timer, handler, method, message }) {
  return `${timer === undefined ? "" : `timer ${timer}: `}${handler ?? method}: ${message}`;
}

export class Output {
  #list = find("output", HTMLElement);
  /** @type {HTMLElement[]} A script can print faster than the page can lay lines out. */
  #unshown = [];

  constructor() {
    // A closed panel cannot follow the newest line.
    const list = this.#list;
    find("output-panel", HTMLElement).ontoggle = () => (list.scrollTop = list.scrollHeight);
  }

  /**
   * Passes over other topics.
   * @param {string} topic
   * @param {Events["print"] & Events["error"]} body
   */
  receive(topic, body) {
    if (topic !== "print" && topic !== "error") return;
    const text = topic === "print" ? body.text : describeError(body);
    const line = make("li", make("small", String(body.tick ?? "")), make("span", text));
    line.className = topic;
    if (this.#unshown.push(line) > KEPT_LINES) this.#unshown.shift();
  }

  /** Follows the newest line, unless the user has scrolled away from it. */
  paint() {
    if (this.#unshown.length === 0) return;
    const list = this.#list;
    const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 2;
    list.append(...this.#unshown.splice(0));
    while (list.childElementCount > KEPT_LINES) list.firstElementChild?.remove();
    if (isAtEnd) list.scrollTop = list.scrollHeight;
  }

  clear() {
    this.#unshown = [];
    this.#list.replaceChildren();
  }
}
