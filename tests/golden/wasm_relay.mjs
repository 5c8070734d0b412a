// Puts the WebAssembly module on a loopback port, so that Python's checks can drive it as they do a
// server. Each connection gets an engine of its own, whose clock stands still. It prints the port,
// and ends when its standard input does.
import { createServer } from "node:net";
import { WasmEngine } from "../../client-examples/typescript/dist/wasm_engine.js";

const server = createServer({ noDelay: true }, async (socket) => {
  socket.on("error", () => socket.destroy());
  const engine = await WasmEngine.open(undefined, 0);
  socket.on("data", (bytes) => {
    engine.send(bytes);
    for (let message; (message = engine.receive()) !== "nothing"; ) {
      if (message === "hung up") socket.destroySoon();
      else socket.write(message);
    }
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();
