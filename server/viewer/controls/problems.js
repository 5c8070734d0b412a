// Tells the user of what fails.
import { Disconnected, isRefusal, UNAUTHENTICATED } from "../connection/connection.js";
import { setNotice } from "./dom.js";

const SHOWN_MS = 8000;

let timer = 0;

/**
 * A lost connection and an expired token have notices of their own.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (error instanceof Disconnected || isRefusal(error, UNAUTHENTICATED)) return;
    setNotice("problem", error instanceof Error ? error.message : String(error));
    clearTimeout(timer);
    timer = setTimeout(() => setNotice("problem", ""), SHOWN_MS);
  }
}
