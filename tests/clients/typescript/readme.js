import { readFileSync } from "node:fs";
import { aimedAt } from "../support/examples.js";

const README = new URL("../../../clients/typescript/README.md", import.meta.url);
const BUNDLE = new URL("../../../web-demo/public/lobbyd.js", import.meta.url);

/** A README's examples, in order. Each goes on from the one before. */
export function examples(readme = README) {
  const blocks = readFileSync(readme, "utf8").matchAll(/^```js\n(.*?)^```/gms);
  return [...blocks].map(([, code = ""]) => code);
}

/** The examples as one program. It waits for the list to show its room, which could start within one tick. */
export function wholeProgram() {
  const untilListed = `
    while (list.rooms.length === 0) await new Promise((go) => list.on("change", () => go(null)));
  `;
  return examples()
    .map((code) => (code.includes("room.create(") ? code + untilListed : code))
    .join("");
}

/** The README's program that only chats. It is its one example in TypeScript, and stands alone. */
export function chatExample() {
  return readFileSync(README, "utf8").match(/^```ts\n(.*?)^```/ms)?.[1] ?? "";
}

/**
 * A command that runs an example on Node's own WebSocket.
 *
 * @param {string} code
 * @param {string} url
 */
export function commandFor(code, url) {
  const source = aimedAt(code, url).replaceAll('"lobbyd"', `"${BUNDLE}"`);
  const flags = "WebSocket" in globalThis ? [] : ["--experimental-websocket"];
  return { command: process.execPath, args: [...flags, "--input-type=module", "--eval", source] };
}
