// What only Node can do: TCP, and starting a server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createConnection, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { Client } from "./client.js";
import { Framer } from "./framer.js";
import { createDecoder } from "./wire.js";

export * from "./index.js";

const LOOPBACK = "127.0.0.1";
const DEFAULT_PORT = 7531;

export interface ConnectOptions {
  host?: string;
  port?: number;
  token?: string;
}

export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const { host = LOOPBACK, port = DEFAULT_PORT, token } = options;
  const socket = createConnection({ host, port, noDelay: true });
  await once(socket, "connect");
  const client = new Client({ send: (bytes) => socket.write(bytes), close: () => socket.end() });
  void read(socket, client);
  return client.greet(token);
}

async function* messagesOf(socket: Socket): AsyncGenerator<Buffer> {
  const framer = new Framer();
  for await (const chunk of socket) {
    for (const message of framer.feed(chunk as Buffer)) yield message;
  }
}

async function read(socket: Socket, client: Client): Promise<void> {
  const decoder = createDecoder();
  try {
    for await (const message of messagesOf(socket)) client.receive(decoder.decode(message));
    client.disconnect("the server closed the connection");
  } catch (error) {
    client.disconnect(`the connection failed (${String(error)})`);
  }
}

export interface Server {
  port: number;
  /** Only with the flag `--http`. */
  httpPort?: number;
  /** Asks it to end, and gives its exit status. */
  stop(): Promise<number | null>;
}

/**
 * Runs `ledge serve` on a free loopback port, until `stop` or until Node exits. The program is
 * $LEDGE, or else `ledge` on PATH.
 */
export async function startServer(...flags: string[]): Promise<Server> {
  const program = process.env["LEDGE"] ?? "ledge";
  const child = spawn(program, ["serve", "--listen", `${LOOPBACK}:0`, ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
    // These would lead it to a real server's recordings, port and sidecar.
    env: {
      ...process.env,
      LEDGE_DATA: undefined,
      LEDGE_HTTP: undefined,
      AGONES_SDK_HTTP_PORT: undefined,
    },
  });
  await once(child, "spawn");
  const kill = (): boolean => child.kill();
  process.once("exit", kill);
  child.once("exit", () => process.off("exit", kill));
  const exited = once(child, "exit") as Promise<[number | null]>;
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function readPort(): Promise<number> {
    const line = await lines.next();
    if (line.done) throw new Error(`${program} did not start (exit status ${(await exited)[0]})`);
    return Number(line.value.split(":").at(-1));
  }

  return {
    port: await readPort(),
    httpPort: flags.some((flag) => flag.split("=")[0] === "--http") ? await readPort() : undefined,
    async stop() {
      kill();
      return (await exited)[0];
    },
  };
}
