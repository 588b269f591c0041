import { fileURLToPath } from "node:url";
import leaving from "../scenarios/leaving.js";
import { commandFor, examples } from "../typescript/readme.js";

/** @type {import("../support/libraries.js").Library} */
export default {
  name: "typescript",
  driver: {
    command: process.execPath,
    args: [fileURLToPath(new URL("../typescript/driver.js", import.meta.url))],
  },
  quickStart: async (url) => commandFor(examples()[0] ?? "", url),
  scenarios: leaving,
};
