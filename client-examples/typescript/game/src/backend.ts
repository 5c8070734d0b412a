// Starts Ledge with a fresh secret, a match in it, some bots, and the web site.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { connect, type Room, startServer } from "ledge-client/node";
import { startBot } from "./bot.js";
import { startMatch } from "./match.js";
import { FIRST_PLAYER, MAX_PLAYERS, ROOM, type Ticket } from "./rules.js";
import { answer } from "./site.js";
import { playerToken, spectatorToken } from "./tokens.js";

const HOST = "127.0.0.1";

export interface Game {
  url: string;
  /** Ledge's own viewer, with a spectator's token. */
  viewerUrl: string;
  /** Through the connection that holds the secret. */
  room: Room;
  stop(): Promise<void>;
}

export async function startGame(options: { port: number; bots: number }): Promise<Game> {
  const web = createServer().listen(options.port, HOST);
  await once(web, "listening");
  const { port } = web.address() as AddressInfo;
  const url = `http://${HOST}:${port}`;

  // In a variable, since any user of the machine can read a flag.
  const secret = (process.env["LEDGE_SECRET"] = randomBytes(32).toString("hex"));
  const origins = `${url},http://localhost:${port}`;
  const ledge = await startServer(
    "--http",
    `${HOST}:0`,
    "--allow-origin",
    origins,
    "--log-level",
    "warn",
  );
  const httpPort = ledge.httpPort as number;
  const room = await startMatch(await connect({ port: ledge.port, token: secret }));

  let nextId = FIRST_PLAYER;
  async function issueTicket(): Promise<Ticket | undefined> {
    if ((await room.call("room.get")).players.length >= MAX_PLAYERS) return undefined;
    const id = nextId++;
    return { id, token: await playerToken(secret, id), httpPort };
  }
  for (let number = 1, ticket; number <= options.bots && (ticket = await issueTicket()); number++)
    await startBot(
      await connect({ port: ledge.port, token: ticket.token }),
      ticket.id,
      `bot ${number}`,
    );
  web.on("request", (request, response) => answer(issueTicket, request, response));

  return {
    url,
    viewerUrl: `http://${HOST}:${httpPort}/#room=${ROOM}&token=${await spectatorToken(secret)}`,
    room,
    async stop() {
      web.close();
      web.closeAllConnections();
      await ledge.stop();
    },
  };
}
