// One instance of ledge.wasm, whose functions are those of the C library's ledge.h.

/** The module, its bytes, or where to fetch it from. */
export type WasmSource = WebAssembly.Module | BufferSource | URL | string;

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): number;
  run_protected(action: number, state: number, argument: number): void;
  ledge_open(maxMemoryBytes: number): number;
  ledge_send(engine: number, bytes: number, size: number): void;
  ledge_receive(engine: number, message: number, size: number): number;
  ledge_set_time(engine: number, elapsedNs: bigint): void;
  ledge_deadline(engine: number): bigint;
}

const NOTHING = 0;
const HUNG_UP = 2;
const NEVER = 2n ** 63n - 1n;
const INPUT_BYTES = 64 << 10;
const LUA_ERROR = new Error("an error in a script, on its way to Lua's own handler");
/** The C library links a few of WASI's functions, for messages that Ledge never prints. */
const NO_WASI = new Proxy<WebAssembly.ModuleImports>({}, {
  get: (_, name) => (): never => {
    throw new Error(`a bug in Ledge: it called ${String(name)}`);
  },
});

async function bytesAt(url: URL | string): Promise<BufferSource> {
  if (String(url).startsWith("file:") && globalThis.process?.versions?.node) {
    // The name is hidden from bundlers, which would look for the module for a browser too.
    const name = ["node", "fs/promises"].join(":");
    const files = (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as {
      readFile(path: URL): Promise<BufferSource>;
    };
    return files.readFile(new URL(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return response.arrayBuffer();
}

async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !(source instanceof URL))
    return WebAssembly.compile(source as BufferSource);
  try {
    return await WebAssembly.compile(await bytesAt(source));
  } catch (cause) {
    throw new Error(`could not load Ledge's engine from ${String(source)} (${String(cause)})`, {
      cause,
    });
  }
}

let packaged: WebAssembly.Module | undefined;

/** Bundlers know this form of URL, and copy the file. */
async function compilePackaged(): Promise<WebAssembly.Module> {
  return (packaged ??= await compile(new URL("./ledge.wasm", import.meta.url)));
}

export class WasmEngine {
  readonly #wasm: Exports;
  readonly #engine: number;
  /** Space for the two results of ledge_receive, and then for input. */
  readonly #results: number;
  readonly #input: number;
  #bytes = new Uint8Array();
  #words = new DataView(this.#bytes.buffer);

  /** Each engine has an instance of its own, so that dropping it gives all of its memory back. */
  static async open(source: WasmSource | undefined, maxMemoryBytes: number): Promise<WasmEngine> {
    const module = await (source === undefined ? compilePackaged() : compile(source));
    const textAt = (address: number): string => {
      const bytes = new Uint8Array(wasm.memory.buffer, address >>> 0);
      return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
    };
    const ledge = {
      try(action: number, state: number, argument: number): void {
        try {
          wasm.run_protected(action, state, argument);
        } catch (thrown) {
          if (thrown !== LUA_ERROR) throw thrown;
        }
      },
      throw(): never {
        throw LUA_ERROR;
      },
      fail(condition: number, file: number, line: number): never {
        throw new Error(`a bug in Ledge: ${textAt(file)}:${line}: ${textAt(condition)}`);
      },
    };
    const imports = { ledge, wasi_snapshot_preview1: NO_WASI };
    const wasm = (await WebAssembly.instantiate(module, imports)).exports as unknown as Exports;
    return new WasmEngine(wasm, maxMemoryBytes);
  }

  private constructor(wasm: Exports, maxMemoryBytes: number) {
    wasm._initialize();
    this.#wasm = wasm;
    this.#engine = wasm.ledge_open(maxMemoryBytes);
    this.#results = wasm.malloc(8 + INPUT_BYTES);
    this.#input = this.#results + 8;
    if (!this.#engine || !this.#results) throw new RangeError("too little memory for an engine");
  }

  send(bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; start += INPUT_BYTES) {
      const piece = bytes.subarray(start, start + INPUT_BYTES);
      this.#refreshViews();
      this.#bytes.set(piece, this.#input);
      this.#wasm.ledge_send(this.#engine, this.#input, piece.length);
    }
  }

  /** The next message is a copy, because the decoder hands out views of it. */
  receive(): Uint8Array | "nothing" | "hung up" {
    const receipt = this.#wasm.ledge_receive(this.#engine, this.#results, this.#results + 4);
    if (receipt === NOTHING) return "nothing";
    if (receipt === HUNG_UP) return "hung up";
    this.#refreshViews();
    const start = this.#words.getUint32(this.#results, true);
    return this.#bytes.slice(start, start + this.#words.getUint32(this.#results + 4, true));
  }

  setTime(elapsedNs: number): void {
    this.#wasm.ledge_set_time(this.#engine, BigInt(Math.ceil(elapsedNs)));
  }

  /** Infinity if nothing is due. */
  deadlineNs(): number {
    const deadline = this.#wasm.ledge_deadline(this.#engine);
    return deadline === NEVER ? Infinity : Number(deadline);
  }

  /** Growing the memory empties the old views. */
  #refreshViews(): void {
    if (this.#bytes.length > 0) return;
    this.#bytes = new Uint8Array(this.#wasm.memory.buffer);
    this.#words = new DataView(this.#wasm.memory.buffer);
  }
}
