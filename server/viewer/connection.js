// The protocol as JSON over a WebSocket, which needs no MessagePack library.
/** @import { Methods } from "./protocol.js" */

export const NOT_FOUND = 5;
export const UNAUTHENTICATED = 16;

const REQUEST = 0;
const RESPONSE = 1;

/** The server said no. */
export class Refusal extends Error {
  /**
   * @param {number} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export class Disconnected extends Error {}

/**
 * @param {unknown} error
 * @param {number} code
 * @returns {error is Refusal}
 */
export function isRefusal(error, code) {
  return error instanceof Refusal && error.code === code;
}

/** @param {unknown} field Bytes, as JSON spells them. */
export function decodeBytes(field) {
  const text = field ? /** @type {{$base64: string}} */ (field).$base64 : "";
  // Only recent browsers have this, which is much faster.
  if ("fromBase64" in Uint8Array && typeof Uint8Array.fromBase64 === "function") {
    return new DataView(Uint8Array.fromBase64(text).buffer);
  }
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new DataView(bytes.buffer);
}

/**
 * @param {Blob} file
 * @returns {Promise<{$base64: string}>}
 */
export function encodeBytes(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ $base64: String(reader.result).split("base64,")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

export class Connection {
  /** @type {(topic: string, body: never) => void} */
  onEvent = () => undefined;
  /** @type {Map<number, {resolve: (result: never) => void, reject: (error: Error) => void}>} */
  #pending = new Map();
  #lastId = 0;
  #socket;

  /** Connects to the server that served this page. */
  static async open() {
    const url = new URL(".", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    await new Promise((resolve, reject) => {
      socket.onopen = resolve;
      socket.onclose = () => reject(new Disconnected());
    });
    return new Connection(socket);
  }

  /** @param {WebSocket} socket */
  constructor(socket) {
    this.#socket = socket;
    socket.onmessage = (event) => this.#receive(event.data);
    socket.onclose = () => this.close();
  }

  get isOpen() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /**
   * @template {keyof Methods} Method
   * @param {Method} method
   * @param {object} [args]
   * @returns {Promise<Methods[Method]["result"]>}
   */
  call(method, args = {}) {
    return new Promise((resolve, reject) => {
      if (!this.isOpen) throw new Disconnected();
      this.#pending.set(++this.#lastId, { resolve, reject });
      this.#socket.send(JSON.stringify([REQUEST, this.#lastId, method, [args]]));
    });
  }

  close() {
    this.#socket.close();
    for (const pending of this.#pending.values()) pending.reject(new Disconnected());
    this.#pending.clear();
  }

  /** @param {string} text */
  #receive(text) {
    const message = JSON.parse(text);
    if (message[0] !== RESPONSE)
      return this.onEvent(message[1], /** @type {never} */ (message[2][0]));
    const [, id, error, result] = message;
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) pending?.reject(new Refusal(error[0], error[1]));
    else pending?.resolve(/** @type {never} */ (result));
  }
}
