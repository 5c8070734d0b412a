// Starts Ledge with a fresh secret, a match in it, some bots, and the web site.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { connect, startServer } from "ledge-client/node";
import { playBot } from "./bot.js";
import { Match } from "./match.js";
import { ROOM } from "./rules.js";
import { answer } from "./site.js";
import { playerToken, spectatorToken } from "./tokens.js";

const HOST = "127.0.0.1";

export interface Game {
  url: string;
  /** Ledge's own viewer, with a spectator's token. */
  viewerUrl: string;
  match: Match;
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
  const match = await Match.start(await connect({ port: ledge.port, token: secret }));

  for (let number = 1; number <= options.bots && !match.isFull; number++) {
    const id = await match.join(`bot ${number}`);
    const client = await connect({ port: ledge.port, token: await playerToken(secret, id) });
    playBot(client, id, (shot) => match.shoot(id, shot)).catch(console.error);
  }
  web.on("request", (request, response) => answer({ match, secret, httpPort }, request, response));

  return {
    url,
    viewerUrl: `http://${HOST}:${httpPort}/#room=${ROOM}&token=${await spectatorToken(secret)}`,
    match,
    async stop() {
      web.close();
      web.closeAllConnections();
      await ledge.stop();
    },
  };
}
