// The protocol as JSON over a WebSocket, which needs no MessagePack library.
import { encodeBytes } from "./bytes.js";
import { Connection, Disconnected } from "./connection.js";

const LONG_INTEGER = /[:,[]-?\d{16,}[,\]}]/;

/**
 * An id in a sprite's data may be too long for a number, so its digits are kept for showing.
 * @param {string} _key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function keepDigits(_key, value, context) {
  const isInexact = Number.isInteger(value) && !Number.isSafeInteger(value);
  // Only recent browsers give the source.
  return isInexact && context ? Reflect.get(JSON, "rawJSON")(context.source) : value;
}

/** @param {string} text */
function parse(text) {
  const isAnswer = text.startsWith("[1");
  return JSON.parse(text, isAnswer && LONG_INTEGER.test(text) ? keepDigits : undefined);
}

/** Connects to the server that served this page. */
export async function connectToServer() {
  const url = new URL(".", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const socket = new WebSocket(url);
  await new Promise((resolve, reject) => {
    socket.onopen = resolve;
    socket.onclose = () => reject(new Disconnected());
  });
  /** @type {Connection} */
  const connection = new Connection({
    send(message) {
      const text = JSON.stringify(message);
      const limit = connection.maxMessageBytes;
      if (text.length > limit)
        throw new Error(`as a message it is ${text.length} bytes, and the limit is ${limit}`);
      socket.send(text);
    },
    close: () => socket.close(),
    encode: encodeBytes,
  });
  socket.onmessage = (event) => connection.receive(parse(event.data));
  socket.onclose = () => connection.close();
  return connection;
}
