// The token, which lasts as long as the tab.
import { readAddress, writeAddress } from "./address.js";
import { find, setText } from "./dom.js";

const STORAGE_KEY = "ledge-token";

/** A token in the page's address is removed from it, so that it is not bookmarked or shared. */
export function currentToken() {
  const linked = readAddress("token");
  if (linked !== undefined) {
    sessionStorage.setItem(STORAGE_KEY, linked);
    writeAddress("token", undefined);
  }
  return sessionStorage.getItem(STORAGE_KEY) ?? undefined;
}

/** @param {string} refusal Why the server would not have the last one. */
export async function askForToken(refusal) {
  const dialog = find("login", HTMLDialogElement);
  const input = find("token", HTMLInputElement);
  setText("refusal", currentToken() === undefined ? "" : refusal);
  sessionStorage.removeItem(STORAGE_KEY);
  dialog.onclose = () => dialog.showModal(); // nothing else works without one
  dialog.showModal();
  await new Promise((resolve) => {
    find("login-form", HTMLFormElement).onsubmit = (event) => resolve(event.preventDefault());
  });
  sessionStorage.setItem(STORAGE_KEY, input.value.trim());
  input.value = "";
  dialog.onclose = null;
  dialog.close();
}
