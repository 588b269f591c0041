import { build } from "esbuild";
import { formatted, ROOT } from "./format.js";

const NOTICE = "// Generated from clients/typescript by `node clients/generate`. Do not edit.";

/**
 * The TypeScript library as one module.
 *
 * @param {{ minify?: boolean }} options
 */
export async function bundle({ minify = false } = {}) {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: ["clients/typescript/src/index.ts"],
    bundle: true,
    format: "esm",
    target: "es2022",
    minify,
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

/** The demo's copy is checked in, so that building the server needs no Node.js. */
export async function demoBundle() {
  return formatted({
    "web-demo/public/lobbyd.js": `${NOTICE}\n/* eslint-disable */\n// @ts-nocheck\n\n${await bundle()}`,
    "web-demo/public/lobbyd.d.ts": `${NOTICE}\n\nexport * from "../../clients/typescript/src/index.js";`,
  });
}
