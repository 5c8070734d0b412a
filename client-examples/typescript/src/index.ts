// Everything that runs in both a browser and Node. TCP is in "ledge-client/node".
export * from "./client.js";
export * from "./errors.js";
export * from "./mirror.js";
export * from "./packed.js";
export type * from "./types.js";
export * from "./websocket.js";
