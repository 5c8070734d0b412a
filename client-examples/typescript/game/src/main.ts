import { parseArgs } from "node:util";
import { startGame } from "./backend.js";

const { values } = parseArgs({
  options: { port: { type: "string", default: "8000" }, bots: { type: "string", default: "3" } },
});
const game = await startGame({ port: Number(values.port), bots: Number(values.bots) });
console.log(`play at  ${game.url}/?name=you\nwatch at ${game.viewerUrl}`);
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => game.stop());
