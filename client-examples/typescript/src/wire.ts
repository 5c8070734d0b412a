// MessagePack-RPC's three messages, and how they become bytes.
import { Decoder, Encoder } from "@msgpack/msgpack";
import type { Failure } from "./types.js";

export const REQUEST = 0;
export const RESPONSE = 1;
export const NOTIFICATION = 2;

export type Outgoing =
  | [typeof REQUEST, id: number, method: string, [args: object]]
  | [typeof NOTIFICATION, method: string, [args: object]];

export type Incoming =
  | [typeof RESPONSE, id: number, error: Failure | null, result: unknown]
  | [typeof NOTIFICATION, topic: string, [body: unknown]];

const encoder = new Encoder({ ignoreUndefined: true });
const text = new TextDecoder();
const FORBIDDEN_KEY = "__proto__";

export function encodeMessage(message: Outgoing): Uint8Array {
  return encoder.encode(message);
}

/**
 * Another client may put any keys in a sprite's `data`. The stock decoder throws on those that an
 * object cannot safely hold, which would end this connection, so they are respelled instead.
 */
export function createDecoder(): Decoder {
  return new Decoder({
    mapKeyConverter: (key) =>
      typeof key === "string" || typeof key === "number" ? key : JSON.stringify(key),
    keyDecoder: {
      canBeCached: (length) => length === FORBIDDEN_KEY.length,
      decode(bytes, offset, length) {
        const key = text.decode(bytes.subarray(offset, offset + length));
        return key === FORBIDDEN_KEY ? JSON.stringify(key) : key;
      },
    },
  });
}
