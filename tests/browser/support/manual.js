/** @import { Fixtures } from "@playwright/test" */
/** @import { Node } from "./cluster.js" */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { testUnderDev } from "./fixtures.js";
import { Program } from "./program.js";

/**
 * A page's code blocks in one language, aimed at the test's node.
 *
 * @param {string} page Under docs/.
 * @param {string} language
 * @param {Node} node
 */
export function codeBlocks(page, language, { port }) {
  const text = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), "utf8");
  const found = text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"));
  return [...found].map(([, code = ""]) => code.replaceAll("127.0.0.1:8080", `127.0.0.1:${port}`));
}

/**
 * @typedef {object} Reader
 * @property {(commands: string) => Promise<{ folder: string, site: string }>} serveFolder Runs a
 *   tutorial's two commands, which download the library into a new folder and serve that.
 */

/** @type {Fixtures<Reader>} */
const fixtures = {
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  async serveFolder({}, use, testInfo) {
    /** @type {Program | undefined} */
    let webServer;
    await use(async (commands) => {
      const folder = testInfo.outputPath("site");
      mkdirSync(folder, { recursive: true });
      const [download = "", serve = ""] = commands.split("\n");
      const env = { ...process.env, no_proxy: "*", PYTHONUNBUFFERED: "1" };
      const options = { cwd: folder, env };
      execFileSync("sh", ["-c", download], { ...options, stdio: "pipe" });
      webServer = new Program("sh", ["-c", `exec ${serve.replace(/8000$/, "0")}`], options);
      const [site = ""] = /http:[^)]+/.exec(await webServer.prints(/^Serving HTTP/)) ?? [];
      return { folder, site };
    });
    await webServer?.stop();
  },
};

export const test = testUnderDev.extend(fixtures);
