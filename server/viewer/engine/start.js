// The page's own engine, which plays files without the server. Not every build has one.
import { Connection } from "../connection/connection.js";

/** The page's security policy takes a worker's address only from such a policy. */
function workerAddress() {
  const address = new URL("worker.js", import.meta.url).href;
  const types = Reflect.get(globalThis, "trustedTypes");
  const policy = types?.createPolicy("engine", { createScriptURL: () => address });
  return policy?.createScriptURL("") ?? address;
}

/** @returns {Promise<Connection | undefined>} Undefined if the build or the browser lacks it. */
export function startEngine() {
  const worker = new Worker(workerAddress(), { type: "module" });
  const connection = new Connection({
    send: (message) => worker.postMessage(message),
    close: () => worker.terminate(),
    encode: async (file) => new Uint8Array(await file.arrayBuffer()),
  });
  return new Promise((resolve) => {
    worker.onerror = () => resolve(void connection.close());
    worker.onmessage = () => {
      worker.onmessage = (event) => connection.receive(event.data);
      resolve(connection);
    };
  });
}
