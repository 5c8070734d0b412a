// A server in this process, and clients that reach it over slow links, all on one fake clock.
import { decode, encode } from "@msgpack/msgpack";
import { Client, LedgeError, openLocal } from "../dist/local.js";
import { createDecoder } from "../dist/wire.js";

const TOPICS = ["log", "clock", "closed"];

/** A fixed series of numbers from 0 up to 1. */
export function seededRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export class Network {
  nowMs = 0;
  #deliveries = [];

  static async open(seed = 1) {
    return new Network(await openLocal({ manualClock: true }), seededRandom(seed));
  }

  constructor(server, random) {
    Object.assign(this, { server, random });
  }

  /**
   * Each way takes half of the round trip, give or take half of the jitter, and keeps its order as
   * TCP does. The settings can be changed later. `tamper` sees each event, and may edit it.
   */
  connect(settings) {
    const direction = () => {
      let dueMs = 0;
      return (deliver) => {
        const { roundTripMs, jitterMs = 0 } = settings;
        const delayMs = roundTripMs / 2 + (this.random() - 0.5) * jitterMs;
        dueMs = Math.max(dueMs, this.nowMs + delayMs);
        this.#deliveries.push({ dueMs, deliver });
        this.#deliveries.sort((a, b) => a.dueMs - b.dueMs);
      };
    };
    const [up, down] = [direction(), direction()];
    const decoder = createDecoder();
    const send = (message) => {
      const bytes = encode(message);
      down(() => client.receive(decoder.decode(bytes)));
    };
    const answer = ([, id, method, [args]]) => {
      try {
        send([1, id, null, this.server.callNow(method, args)]);
      } catch (error) {
        if (!(error instanceof LedgeError)) throw error;
        send([1, id, [error.code, error.message], null]);
      }
    };
    const client = new Client({ send: (bytes) => up(() => answer(decode(bytes))), close() {} });
    for (const topic of TOPICS) {
      this.server.on(topic, (event) => {
        settings.tamper?.(event);
        send([2, topic, [event]]);
      });
    }
    return client;
  }

  async pass(milliseconds) {
    const endMs = this.nowMs + milliseconds;
    while (this.nowMs < endMs || this.#deliveries[0]?.dueMs <= endMs) {
      // Short steps, so that an event is sent at about the time of its tick.
      const nextMs = Math.min(endMs, this.nowMs + 2, this.#deliveries[0]?.dueMs ?? endMs);
      const stepMs = nextMs - this.nowMs;
      this.nowMs = nextMs;
      this.server.advance(stepMs);
      if (this.#deliveries[0]?.dueMs <= nextMs) this.#deliveries.shift().deliver();
      await Promise.resolve().then();
    }
  }

  /** Passes time until the promise has settled. */
  async until(promise) {
    let hasSettled = false;
    void Promise.allSettled([promise]).then(() => (hasSettled = true));
    while (!hasSettled) await this.pass(5);
    return promise;
  }
}
