// For the type checker only: the protocol's types, which are generated from its schema.
export type * from "../../client-examples/typescript/src/types.js";
