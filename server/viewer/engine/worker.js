// Runs ledge.wasm off the page's thread, so that a long seek does not freeze the page. Its first
// message says that it is ready, and the rest are the protocol's.
import { Code, LedgeError, openLocal } from "./client/local.js";

const RESPONSE = 1;
const NOTIFICATION = 2;
const TOPICS = /** @type {const} */ (["sprites", "contacts", "clock", "print", "error", "closed"]);

async function open() {
  const client = await openLocal();
  for (const topic of TOPICS)
    client.on(topic, (body) => postMessage([NOTIFICATION, topic, [body]]));
  return client;
}

let opened = open();
opened.then(() => postMessage("ready"), reportError);

onmessage = async ({ data: [, id, method, [args]] }) => {
  const client = await opened;
  try {
    postMessage([RESPONSE, id, null, client.callNow(method, args)]);
  } catch (error) {
    const code = error instanceof LedgeError ? error.code : Code.Unavailable;
    postMessage([RESPONSE, id, [code, /** @type {Error} */ (error).message], null]);
    // A file that ends the engine, as one that is too large does, must not stop the next.
    if (client.ended) opened = open();
  }
};
