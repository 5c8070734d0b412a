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

/** A call's arguments that are msgpack already, as a packed log has them, and its room. */
export class EncodedArgs {
  constructor(
    readonly room: string,
    readonly map: Uint8Array,
  ) {}
}

export function encodeMessage(message: Outgoing): Uint8Array {
  const [args] = message[0] === REQUEST ? message[3] : message[2];
  if (!(args instanceof EncodedArgs)) return encoder.encode(message);
  // No call has 15 arguments, so the map's first byte is its whole header, with room for one more.
  const head = encoder.encode([...message.slice(0, -1), [null]]).subarray(0, -1);
  const room = encoder.encode({ room: args.room }).subarray(1);
  const bytes = new Uint8Array(head.length + args.map.length + room.length);
  bytes.set(head);
  bytes.set(args.map, head.length);
  bytes.set(room, head.length + args.map.length);
  bytes[head.length] = (args.map[0] ?? 0) + 1;
  return bytes;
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
