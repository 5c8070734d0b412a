// Tells the user of what fails.
import { Disconnected, isRefusal, UNAUTHENTICATED } from "../connection/connection.js";
import { setNotice } from "./dom.js";

const SHOWN_MS = 8000;

let timer = 0;

/**
 * A lost connection and an expired token have notices of their own.
 * @param {() => Promise<unknown>} work
 * @param {string} [subject] What it is about, if that is not what the page is showing.
 */
export async function attempt(work, subject) {
  try {
    await work();
  } catch (error) {
    if (error instanceof Disconnected || isRefusal(error, UNAUTHENTICATED)) return;
    const message = error instanceof Error ? error.message : String(error);
    setNotice("problem", subject ? `${subject}: ${message}` : message);
    clearTimeout(timer);
    timer = setTimeout(() => setNotice("problem", ""), SHOWN_MS);
  }
}
