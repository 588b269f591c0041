/** @import { Scenario } from "./world.js" */
import { readdirSync } from "node:fs";

/** @typedef {{ command: string, args: string[], cwd?: string, env?: NodeJS.ProcessEnv }} Command */

/**
 * @typedef {object} Library
 * @property {string} name
 * @property {() => Promise<void>} [build] Called once, before its scenarios.
 * @property {Command} driver
 * @property {(url: string) => Promise<Command>} quickStart The README's example, aimed at `url`.
 * @property {Record<string, Scenario>} [scenarios] Those for this library alone.
 */

const FOLDER = new URL("../libraries/", import.meta.url);

/**
 * Those that `LIBRARIES` names, separated by commas, or else all.
 *
 * @returns {Promise<Library[]>}
 */
export function chosenLibraries() {
  const files = process.env.LIBRARIES
    ? process.env.LIBRARIES.split(",").map((name) => `${name}.js`)
    : readdirSync(FOLDER).filter((file) => file.endsWith(".js"));
  return Promise.all(files.map(async (file) => (await import(new URL(file, FOLDER).href)).default));
}
