import { build } from "esbuild";
import { formatted, ROOT } from "./format.js";

const NOTICE = "// Generated from clients/typescript by `node clients/generate`. Do not edit.";

/**
 * The TypeScript library as one module.
 *
 * @param {{ entry?: "index" | "chat", minify?: boolean }} options
 */
export async function bundle({ entry = "index", minify = false } = {}) {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: [`clients/typescript/src/${entry}.ts`],
    bundle: true,
    format: "esm",
    target: "es2022",
    minify,
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

/** The copies that a node serves are checked in, so that building the server needs no Node.js. */
export async function demoBundle() {
  const header = `${NOTICE}\n/* eslint-disable */\n// @ts-nocheck\n\n`;
  const readable = await formatted({
    "web-demo/public/lobbyd.js": header + (await bundle()),
    "web-demo/public/lobbyd.d.ts": `${NOTICE}\n\nexport * from "../../clients/typescript/src/index.js";`,
  });
  // Minified, because its users want a small file and have no bundler to make one.
  const chat = header + (await bundle({ entry: "chat", minify: true }));
  return { ...readable, "web-demo/public/lobbyd.chat.js": chat };
}
