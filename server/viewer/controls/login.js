// The token, which lasts as long as the tab. It comes from the form or from a link.
import { readAddress, writeAddress } from "./address.js";
import { find, setText } from "./dom.js";

const STORAGE_KEY = "ledge-token";
// The server hangs up on a first message of over 16 KiB.
const TOKEN_MAX_BYTES = 16_300;

const form = find("login", HTMLFormElement);
const input = find("token", HTMLInputElement);

export class Login {
  /** @type {() => void} */
  #onToken = () => undefined;

  constructor() {
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#accept(input.value.trim());
      input.value = "";
    };
    addEventListener("hashchange", () => this.#takeFromAddress());
    this.#takeFromAddress();
  }

  get token() {
    return sessionStorage.getItem(STORAGE_KEY) ?? undefined;
  }

  /** @returns {Promise<void>} Settles when the user gives another token. */
  nextToken() {
    return new Promise((resolve) => (this.#onToken = resolve));
  }

  /**
   * @param {string | undefined} refused A token. Another may have been given meanwhile.
   * @param {string} refusal Why the server would not have it.
   */
  ask(refused, refusal) {
    if (refused !== this.token) return;
    if (refused !== undefined) setText("refusal", refusal);
    sessionStorage.removeItem(STORAGE_KEY);
    form.hidden = false;
    input.focus();
  }

  /** It leaves the address, so that it is not bookmarked or shared. */
  #takeFromAddress() {
    const linked = readAddress("token");
    if (linked === undefined) return;
    writeAddress("token", undefined);
    this.#accept(linked);
  }

  /** @param {string} token */
  #accept(token) {
    const { size } = new Blob([JSON.stringify(token)]);
    if (size > TOKEN_MAX_BYTES)
      return setText("refusal", `That is too long for a token: ${token.length} characters.`);
    sessionStorage.setItem(STORAGE_KEY, token);
    setText("refusal", "");
    form.hidden = true;
    this.#onToken();
  }
}
