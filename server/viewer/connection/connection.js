// Calls and events, to and from the server or the page's own engine.
/** @import { Methods } from "../protocol.js" */

export const NOT_FOUND = 5;
export const UNAUTHENTICATED = 16;

const REQUEST = 0;
const RESPONSE = 1;

/**
 * Carries messages. Its owner passes those that come back to `receive`.
 * @typedef {object} Transport
 * @property {(message: unknown[]) => void} send
 * @property {() => void} close
 * @property {(file: Blob) => Promise<object>} encode Makes a file fit to be an argument.
 */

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

export class Connection {
  isOpen = true;
  /** @type {(topic: string, body: never) => void} */
  onEvent = () => undefined;
  /** The server hangs up on a larger message. */
  maxMessageBytes = Infinity;
  /** @type {Map<number, {resolve: (result: never) => void, reject: (error: Error) => void}>} */
  #pending = new Map();
  #lastId = 0;
  #transport;

  /** @param {Transport} transport */
  constructor(transport) {
    this.#transport = transport;
  }

  /** @param {string} [token] */
  async greet(token) {
    const { limits } = await this.call("hello", { token });
    this.maxMessageBytes = /** @type {{message_bytes: number}} */ (limits).message_bytes;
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
      this.#transport.send([REQUEST, ++this.#lastId, method, [args]]);
      this.#pending.set(this.#lastId, { resolve, reject });
    });
  }

  /** @param {Blob} file */
  encode(file) {
    return this.#transport.encode(file);
  }

  close() {
    this.isOpen = false;
    this.#transport.close();
    for (const pending of this.#pending.values()) pending.reject(new Disconnected());
    this.#pending.clear();
  }

  /** @param {[1, number, [number, string] | null, never] | [2, string, [never]]} message */
  receive(message) {
    if (message[0] !== RESPONSE) return this.onEvent(message[1], message[2][0]);
    const [, id, error, result] = message;
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) pending?.reject(new Refusal(...error));
    else pending?.resolve(result);
  }
}
