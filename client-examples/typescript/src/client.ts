import { ConnectionError, LedgeError } from "./errors.js";
import type { ErrorEvent, Events, Methods } from "./types.js";
import {
  encodeMessage,
  type Incoming,
  NOTIFICATION,
  type Outgoing,
  REQUEST,
  RESPONSE,
} from "./wire.js";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Result<M extends Method> = Methods[M]["result"];
export type RoomMethod = { [M in Method]: Params<M> extends { room: string } ? M : never }[Method];
export type Listener<T extends keyof Events> = (body: Events[T]) => void;

/** The argument map may be left out when nothing in it is required. */
export type Args<P> = Record<string, never> extends P ? [args?: P] : [args: P];

/** Carries bytes to the server. Its owner passes what comes back to `receive` and `disconnect`. */
export interface Transport {
  send(bytes: Uint8Array): void;
  close(): void;
}

interface Pending {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** One connection. Make one with `connectWebSocket`, or with `connect` from "ledge-client/node". */
export class Client {
  /** Gives the reason once the connection has ended. Never rejects. */
  readonly closed: Promise<ConnectionError>;
  readonly #transport: Transport;
  readonly #pending = new Map<number, Pending>();
  readonly #listeners = new Map<string, Set<(body: never) => void>>();
  #announceClosed?: (reason: ConnectionError) => void;
  #ended?: ConnectionError;
  #closeReason = "";
  #lastId = 0;

  constructor(transport: Transport) {
    this.#transport = transport;
    this.closed = new Promise((resolve) => (this.#announceClosed = resolve));
  }

  /** Why the connection has ended, if it has. */
  get ended(): ConnectionError | undefined {
    return this.#ended;
  }

  /** A handle that adds the room's name to each call. It does not create the room. */
  room(name: string): Room {
    return new Room(this, name);
  }

  /** Resolves with the result, or rejects with a LedgeError or a ConnectionError. */
  call<M extends Method>(method: M, ...[args]: Args<Params<M>>): Promise<Result<M>> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      const id = (this.#lastId = (this.#lastId + 1) >>> 0);
      this.#transport.send(this.encode([REQUEST, id, method, [args ?? {}]]));
      this.#pending.set(id, { resolve, reject });
    });
  }

  /** A call with no reply. A refusal comes as an `error` event. */
  notify<M extends Method>(method: M, ...[args]: Args<Params<M>>): void {
    if (this.#ended) throw this.#ended;
    this.#transport.send(this.encode([NOTIFICATION, method, [args ?? {}]]));
  }

  /** Calls `listener` with each event of a topic. Returns a function that stops it. */
  on<T extends keyof Events>(topic: T, listener: Listener<T>): () => void {
    const listeners = this.#listeners.get(topic) ?? new Set();
    this.#listeners.set(topic, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  close(): void {
    this.disconnect("the client was closed");
  }

  /** For transports: presents the token, if there is one, and hangs up if it is refused. */
  async greet(token: string | undefined): Promise<this> {
    try {
      if (token !== undefined) await this.call("hello", { token });
      return this;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** For transports: takes one decoded message. */
  receive(decoded: unknown): void {
    const message = decoded as Incoming;
    if (message[0] === RESPONSE) {
      const [, id, error, result] = message;
      const pending = this.#pending.get(id);
      this.#pending.delete(id);
      if (error) pending?.reject(new LedgeError(...error));
      else pending?.resolve(result);
    } else {
      this.#dispatch(message[1], message[2][0]);
    }
  }

  /** For transports: ends the connection and fails every call that is still waiting. */
  disconnect(reason: string): void {
    if (this.#ended) return;
    this.#ended = new ConnectionError(reason + this.#closeReason);
    this.#transport.close();
    for (const pending of this.#pending.values()) pending.reject(this.#ended);
    this.#pending.clear();
    this.#announceClosed?.(this.#ended);
  }

  protected encode(message: Outgoing): Uint8Array {
    return encodeMessage(message);
  }

  #dispatch(topic: string, body: unknown): void {
    // An error that names no method says why the server will hang up.
    const error = body as ErrorEvent;
    if (topic === "error" && !error.method) this.#closeReason = `: ${error.message}`;
    for (const listener of [...(this.#listeners.get(topic) ?? [])]) {
      try {
        listener(body as never);
      } catch (thrown) {
        // Reported as any uncaught error is, without passing for a broken connection.
        queueMicrotask(() => {
          throw thrown;
        });
      }
    }
  }
}

export class Room {
  constructor(
    readonly client: Client,
    readonly name: string,
  ) {}

  call<M extends RoomMethod>(
    method: M,
    ...[args]: Args<Omit<Params<M>, "room">>
  ): Promise<Result<M>> {
    return this.client.call(method, ...this.#withName<M>(args));
  }

  notify<M extends RoomMethod>(method: M, ...[args]: Args<Omit<Params<M>, "room">>): void {
    this.client.notify(method, ...this.#withName<M>(args));
  }

  /** Like Client.on, for this room's events only. */
  on<T extends keyof Events>(topic: T, listener: Listener<T>): () => void {
    return this.client.on(topic, (body) => {
      if (body.room === this.name) listener(body);
    });
  }

  #withName<M extends RoomMethod>(args: object | undefined): Args<Params<M>> {
    return [{ ...args, room: this.name }] as Args<Params<M>>;
  }
}
