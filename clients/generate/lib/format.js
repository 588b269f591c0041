import path from "node:path";
import { fileURLToPath } from "node:url";
import * as prettier from "prettier";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/**
 * The files as the repository's Prettier would leave them.
 *
 * @param {import("./schema.js").Files} files
 */
export async function formatted(files) {
  const entries = Object.entries(files).map(async ([name, source]) => {
    const filepath = path.join(ROOT, name);
    const options = await prettier.resolveConfig(filepath);
    return [name, await prettier.format(source, { ...options, filepath })];
  });
  return Object.fromEntries(await Promise.all(entries));
}
