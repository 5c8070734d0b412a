// The server's own engine, as WebAssembly in this process. It runs in Node and in browsers.
import { type Args, Client, type Method, type Params, type Result } from "./client.js";
import { Code, ConnectionError, LedgeError } from "./errors.js";
import { WasmEngine, type WasmSource } from "./wasm_engine.js";
import { createDecoder, type Incoming, type Outgoing, REQUEST, RESPONSE } from "./wire.js";

export * from "./index.js";
export * from "./prediction/predictor.js";
export type { WasmSource };

const NS_PER_MS = 1e6;
const MAX_MEMORY_BYTES = 2 ** 32 - 1;
const MAX_MESSAGE_BYTES = 64 << 20;
const MAX_MESSAGE_DEPTH = 32;
/** No other call has this id, since those of `call` wrap around below it. */
const IMMEDIATE_ID = 2 ** 32;

export interface LocalOptions {
  /** By default, ledge.wasm beside this file. */
  wasm?: WasmSource;
  /** Calls that would need more bytes than this are refused. By default there is no limit. */
  maxMemory?: number;
  /** Time passes only by `advance`, and no timer is ever set. */
  manualClock?: boolean;
}

/** Starts an engine of its own, with no rooms. `close` frees it. */
export async function openLocal(options: LocalOptions = {}): Promise<LocalClient> {
  const { wasm, maxMemory = 0, manualClock = false } = options;
  if (!Number.isInteger(maxMemory) || maxMemory < 0 || maxMemory > MAX_MEMORY_BYTES)
    throw new RangeError("maxMemory must be a whole number of bytes, below 4 GiB");
  return new LocalClient(await WasmEngine.open(wasm, maxMemory), manualClock);
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeper(item, levels - 1));
}

function refuseMessage(fault: string): never {
  throw new LedgeError(Code.LimitReached, `message: ${fault}`);
}

/** The usual client, whose server is in this process. Make one with `openLocal`. */
export class LocalClient extends Client {
  #engine?: WasmEngine;
  readonly #decoder = createDecoder();
  /** When the engine's time began, by `performance.now`. Undefined for a manual clock. */
  readonly #originMs?: number;
  #advancedNs = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #timerDueNs = Infinity;
  /** Taken from the engine, and not yet delivered. */
  #inbox: Incoming[] = [];
  #isDelivering = false;
  #failure?: string;

  constructor(engine: WasmEngine, manualClock: boolean) {
    super({ send: (bytes) => this.#sendAndDeliverSoon(bytes), close: () => this.#drop() });
    this.#engine = engine;
    this.#originMs = manualClock ? undefined : performance.now();
  }

  /**
   * Returns the result itself, or throws a LedgeError or a ConnectionError. Listeners get the
   * call's events before it returns, unless it is a listener that calls.
   */
  callNow<M extends Method>(method: M, ...[args]: Args<Params<M>>): Result<M> {
    this.#send(this.encode([REQUEST, IMMEDIATE_ID, method, [args ?? {}]]));
    const index = this.#inbox.findIndex(([type, id]) => type === RESPONSE && id === IMMEDIATE_ID);
    const [answer] = index < 0 ? [] : this.#inbox.splice(index, 1);
    this.#deliver();
    if (answer?.[0] !== RESPONSE) throw this.ended ?? new ConnectionError(this.#failure);
    if (answer[2]) throw new LedgeError(...answer[2]);
    return answer[3] as Result<M>;
  }

  /** Moves the engine's clock on, runs every tick that falls due, and delivers their events. */
  advance(milliseconds: number): void {
    if (!(milliseconds >= 0 && milliseconds < Infinity))
      throw new RangeError("advance takes a number of milliseconds that is not negative");
    if (this.ended) throw this.ended;
    // A room gives up ticks that are far overdue, so time moves one deadline at a time.
    for (let leftNs = milliseconds * NS_PER_MS; this.#engine && leftNs > 0; ) {
      const stepNs = Math.min(leftNs, Math.max(this.#engine.deadlineNs() - this.#nowNs(), 1));
      this.#advancedNs += stepNs;
      leftNs -= stepNs;
      this.#send();
      this.#deliver();
    }
  }

  /** Refuses what the engine would hang up on, since nobody could connect to its rooms again. */
  protected override encode(message: Outgoing): Uint8Array {
    if (nestsDeeper(message, MAX_MESSAGE_DEPTH))
      refuseMessage(`nested too deep; the limit is ${MAX_MESSAGE_DEPTH}`);
    const bytes = super.encode(message);
    if (bytes.length > MAX_MESSAGE_BYTES)
      refuseMessage(`too large; the limit is ${MAX_MESSAGE_BYTES} bytes`);
    return bytes;
  }

  #nowNs(): number {
    const passedMs = this.#originMs === undefined ? 0 : performance.now() - this.#originMs;
    return this.#advancedNs + passedMs * NS_PER_MS;
  }

  /** Tells the engine the time and the bytes, and takes all that it has to say. */
  #send(bytes?: Uint8Array): void {
    const engine = this.#engine;
    if (!engine) return;
    try {
      engine.setTime(this.#nowNs());
      if (bytes) engine.send(bytes);
      for (let message; (message = engine.receive()) !== "nothing"; ) {
        if (message === "hung up") return this.#drop("the engine closed the connection");
        this.#inbox.push(this.#decoder.decode(message) as Incoming);
      }
      this.#setTimer(engine.deadlineNs());
    } catch (error) {
      // After a trap the module's state cannot be trusted.
      this.#drop(`the engine failed (${String(error)})`);
    }
  }

  /** `call` has yet to note its id, and nobody expects a listener to run within it. */
  #sendAndDeliverSoon(bytes: Uint8Array): void {
    this.#send(bytes);
    queueMicrotask(() => this.#deliver());
  }

  #deliver(): void {
    if (this.#isDelivering) return;
    this.#isDelivering = true;
    while (this.#inbox.length > 0) {
      for (const message of this.#inbox.splice(0)) if (!this.ended) this.receive(message);
    }
    this.#isDelivering = false;
    if (this.#failure) this.disconnect(this.#failure);
  }

  /** With nothing due there is no timer, so an idle engine does not keep Node running. */
  #setTimer(dueNs: number): void {
    if (this.#originMs === undefined || dueNs === this.#timerDueNs) return;
    clearTimeout(this.#timer);
    this.#timerDueNs = dueNs;
    if (dueNs === Infinity) return;
    const wake = (): void => {
      this.#timerDueNs = Infinity;
      this.#send();
      this.#deliver();
    };
    this.#timer = setTimeout(wake, Math.ceil((dueNs - this.#nowNs()) / NS_PER_MS));
  }

  #drop(failure?: string): void {
    this.#setTimer(Infinity);
    this.#engine = undefined;
    this.#failure ??= failure;
  }
}
