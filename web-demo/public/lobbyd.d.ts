// Generated from clients/typescript by `node clients/generate`. Do not edit.

export * from "../../clients/typescript/src/index.js";
