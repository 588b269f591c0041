/** @import { Command } from "./libraries.js" */
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Journal } from "./journal.js";

/** A running program that uses a library: a driver, a quick start or an example. */
export class Game {
  output = new Journal();

  #child;
  ended;

  /**
   * @param {Command} command
   * @param {NodeJS.ProcessEnv} settings
   */
  constructor({ command, args, cwd, env }, settings = {}) {
    // In a group of its own, so that a launcher's children end with it.
    const options = { cwd, env: { ...process.env, ...env, ...settings }, detached: true };
    this.#child = spawn(command, args, options);
    this.#child.on("error", (error) => this.output.end(error.message));
    for (const input of [this.#child.stdout, this.#child.stderr]) {
      createInterface({ input }).on("line", (line) => this.output.add({ line }));
    }
    this.ended = new Promise((resolve) => this.#child.on("close", resolve)).then(() =>
      this.output.end(`${command} ended`),
    );
  }

  /** @param {string} text */
  prints(text) {
    return this.output.find(`the output "${text}"`, ({ line }) => line.includes(text));
  }

  async stop() {
    const { pid, exitCode, signalCode } = this.#child;
    if (pid && exitCode === null && !signalCode) process.kill(-pid, "SIGKILL");
    await this.ended;
  }

  toString() {
    return this.output.entries.map(({ line }) => line).join("\n");
  }
}
