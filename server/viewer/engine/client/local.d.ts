// For the type checker only: assets.cmake puts the TypeScript client's modules in this folder.
export * from "../../../../client-examples/typescript/dist/local.js";
