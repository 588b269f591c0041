import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/** A child process whose output is kept, to wait on and to show when a test fails. */
export class Program {
  /** @type {string[]} */
  log = [];

  #child;
  #outputs;
  #ended;

  /**
   * @param {string} file
   * @param {string[]} args
   * @param {import("node:child_process").SpawnOptionsWithoutStdio} options
   */
  constructor(file, args, options) {
    this.#child = spawn(file, args, options);
    this.#child.on("error", (error) => this.log.push(error.message));
    this.#ended = new Promise((resolve) => this.#child.on("close", resolve));
    this.#outputs = [this.#child.stdout, this.#child.stderr].map((input) =>
      createInterface({ input }).on("line", (line) => this.log.push(line)),
    );
  }

  /**
   * The next line of output that matches.
   *
   * @param {RegExp} pattern
   * @returns {Promise<string>}
   */
  prints(pattern) {
    return new Promise((resolve, reject) => {
      for (const output of this.#outputs) {
        output.on("line", (line) => pattern.test(line) && resolve(line));
      }
      this.#ended.then(() => {
        const output = this.log.join("\n");
        reject(new Error(`${this.#child.spawnfile} ended before printing ${pattern}:\n${output}`));
      });
    });
  }

  /** @param {NodeJS.Signals} signal */
  async stop(signal = "SIGKILL") {
    this.#child.kill(signal);
    await this.#ended;
  }
}
