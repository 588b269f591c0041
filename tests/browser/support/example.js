/** @import { Browser, BrowserContext, BrowserContextOptions, Page } from "@playwright/test" */
/** @import { Fixtures, PlaywrightWorkerArgs } from "@playwright/test" */
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";
import { Program } from "./program.js";
import { untilReady } from "./ready.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
/** What running an example in its own folder leaves there. */
const LEFTOVERS = /(\.lobbyd|\.secret|node_modules|public\/lobbyd\.js)$/;

/** A copy of a game under examples/, which is run with its README's commands on free ports. */
export class Example {
  port = 0;
  /** @type {Error[]} Uncaught in its pages. */
  faults = [];
  #site = "";
  #folder = mkdtempSync(path.join(tmpdir(), "lobbyd-example-"));
  /** @type {string[]} The README's shell blocks that have not been run. */
  #blocks = [];
  /** @type {Program[]} */
  #programs = [];
  /** @type {BrowserContext[]} */
  #devices = [];
  #browser;

  /** @param {Browser} browser */
  constructor(browser) {
    this.#browser = browser;
  }

  get log() {
    return this.#programs.map((program) => program.log.join("\n")).join("\n\n");
  }

  /**
   * Runs the README's first two blocks, which start lobbyd and serve the page.
   *
   * @param {string} name
   * @param {Record<string, string>} settings Environment variables for lobbyd.
   */
  async start(name, settings = {}) {
    const filter = (/** @type {string} */ file) => !LEFTOVERS.test(file);
    cpSync(path.join(ROOT, "examples", name), this.#folder, { recursive: true, filter });
    symlinkSync(path.join(ROOT, "node_modules"), this.#path("node_modules"));
    mkdirSync(this.#path("bin"));
    symlinkSync(path.resolve(process.env.SERVER_BINARY ?? ""), this.#path("bin/lobbyd"));
    const blocks = this.read("README.md").matchAll(/^```sh\n(.*?)\n```/gms);
    this.#blocks = [...blocks].map(([, code = ""]) => code);

    const listening = await this.startNext(settings).prints(/"message":"listening"/);
    this.port = Number(JSON.parse(listening).address.split(":").at(-1));
    await untilReady(this);
    this.edit("public/main.js", "127.0.0.1:8080", `127.0.0.1:${this.port}`);
    [this.#site = ""] = /http:[^)]+/.exec(await this.startNext().prints(/^Serving HTTP/)) ?? [];
  }

  /**
   * Runs the README's next block, whose last command keeps running.
   *
   * @param {Record<string, string>} variables
   */
  startNext(variables = {}) {
    const script = this.#nextBlock().replace(/.*$/, "exec $&");
    const program = new Program("sh", ["-ec", script], this.#options(variables));
    this.#programs.push(program);
    return program;
  }

  /** Runs the README's next block to its end, and returns what it printed. */
  runNext() {
    return String(execFileSync("sh", ["-ec", this.#nextBlock()], this.#options())).trim();
  }

  /** @param {string} file */
  read(file) {
    return readFileSync(this.#path(file), "utf8");
  }

  /**
   * @param {string} file
   * @param {string} before
   * @param {string} after
   */
  edit(file, before, after) {
    expect(this.read(file)).toContain(before);
    writeFileSync(this.#path(file), this.read(file).replace(before, after));
  }

  /**
   * Opens the game in a browser with storage of its own.
   *
   * @param {string} query
   * @param {BrowserContextOptions} [options]
   */
  async open(query = "", options) {
    const device = await this.#browser.newContext(options);
    this.#devices.push(device);
    device.on("weberror", (fault) => this.faults.push(fault.error()));
    const page = await device.newPage();
    await page.goto(this.#site + query);
    return page;
  }

  async stop() {
    for (const device of this.#devices) await device.close();
    // Gently, so that lobbyd's Redis has stopped writing when the folder is removed.
    for (const program of [...this.#programs].reverse()) await program.stop("SIGTERM");
    rmSync(this.#folder, { recursive: true });
  }

  /** @param {string} file */
  #path(file) {
    return path.join(this.#folder, file);
  }

  #nextBlock() {
    const block = this.#blocks.shift();
    if (!block) throw new Error("The README has no further commands");
    return block.replaceAll("127.0.0.1:8080", `127.0.0.1:${this.port}`).replace(/ 8000$/, " 0");
  }

  /** @param {Record<string, string>} variables */
  #options(variables = {}) {
    const env = {
      ...process.env,
      PATH: [this.#path("bin"), process.env.PATH].join(path.delimiter),
      LOBBYD_HTTP__LISTEN: "127.0.0.1:0",
      LOBBYD_HTTP__DRAIN_MS: "200",
      LOBBYD_LOG__FORMAT: "json",
      LOBBY_URL: `http://127.0.0.1:${this.port}`,
      PORT: "0",
      PYTHONUNBUFFERED: "1",
      no_proxy: "*",
      ...variables,
    };
    return { cwd: this.#folder, env };
  }
}

/**
 * @param {Page} page
 * @param {string | RegExp} name
 */
export function button(page, name) {
  return page.getByRole("button", { name, exact: true });
}

/** @type {Fixtures<{ example: Example }, {}, {}, PlaywrightWorkerArgs>} */
const fixtures = {
  async example({ browser }, use, testInfo) {
    // A whole game, in up to five browsers.
    testInfo.slow();
    const example = new Example(browser);
    await use(example);
    await example.stop();
    if (testInfo.status !== "passed") console.log(example.log);
    expect(example.faults).toEqual([]);
  },
};

export const test = base.extend(fixtures);
