import { Client } from "./client.js";
import { ConnectionError } from "./errors.js";
import { createDecoder } from "./wire.js";

export interface WebSocketOptions {
  token?: string;
  /** For a runtime with no global WebSocket, such as Node before 22: the `ws` package's class. */
  WebSocket?: new (url: string) => unknown;
}

/** Connects to the server's `--http` address, such as "ws://127.0.0.1:8080". */
export async function connectWebSocket(
  url: string,
  options: WebSocketOptions = {},
): Promise<Client> {
  const Socket = options.WebSocket ?? (globalThis.WebSocket as typeof WebSocket | undefined);
  if (!Socket)
    throw new ConnectionError("there is no WebSocket here: give the ws package's as an option");
  const socket = new Socket(url) as WebSocket;
  socket.binaryType = "arraybuffer";
  const client = new Client(socket);
  const decoder = createDecoder();
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
    try {
      client.receive(decoder.decode(data));
    } catch (error) {
      client.disconnect(`the server sent something that is not a message (${String(error)})`);
    }
  };
  socket.onclose = () => client.disconnect("the server closed the connection");
  await new Promise((resolve, reject) => {
    socket.onopen = resolve;
    socket.onerror = () => reject(new ConnectionError(`could not connect to ${url}`));
  });
  return client.greet(options.token);
}
