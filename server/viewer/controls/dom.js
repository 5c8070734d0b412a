// Names and data are the clients' own, so they reach the page only as text, through these.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} called ${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(string | Node)} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Leaves text that has not changed alone, so that the user can select it.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  const element = find(id, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {"offline" | "fault" | "damage" | "problem"} id
 * @param {string} text Empty hides the notice.
 */
export function setNotice(id, text) {
  setText(id, text);
  find(id, HTMLElement).hidden = text === "";
}

/**
 * @param {string} text What the canvas says while it has nothing to show.
 * @param {boolean} [showsExample]
 */
export function setHint(text, showsExample = false) {
  setText("hint", text);
  find("example", HTMLElement).hidden = !showsExample;
}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
