/** @import { AddressInfo, Socket } from "node:net" */
/** @import { Entry } from "./journal.js" */
/** @import { Command } from "./libraries.js" */
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { Game } from "./game.js";
import { Journal } from "./journal.js";

/**
 * @typedef {object} Login
 * @property {string} [guest]
 * @property {() => string | undefined | Promise<string>} [tokens] Beside `guest`, only for a link.
 * @property {number} [silence_ms]
 * @property {number} [deadline_ms]
 * @property {number} [token_ms]
 * @property {boolean} [bridged] For C#: the scenario holds the sockets.
 */

/** The library under test, worked through its driver. README.md has their protocol. */
export class Player {
  seen = new Journal();
  /** The user's id at the first login. */
  id = "";
  /** @type {(report: Entry) => void} */
  onReport = () => {};

  #control = createServer((socket) => this.#adopt(socket));
  /** @type {Socket | undefined} */
  #socket;
  /** @type {Game | undefined} */
  #game;
  /** @type {Login["tokens"]} */
  #tokens;
  #connectOrder = {};
  #calls = 0;

  /**
   * @param {Command} driver
   * @param {string} url
   * @param {Login} login
   */
  async start(driver, url, { tokens, ...login }) {
    await once(this.#control.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {AddressInfo} */ (this.#control.address());
    this.#game = new Game(driver, { CONTROL_PORT: String(port) });
    this.#game.ended.then(() => this.seen.end("the driver ended"));
    await this.sees({ saw: "driver" });
    this.#tokens = tokens;
    this.#connectOrder = {
      do: "connect",
      url,
      ...login,
      ...(tokens && !login.guest && { tokens: true }),
    };
    await this.connect();
  }

  /** Again after `close`, as a client with no past. */
  async connect() {
    this.dial();
    this.id = (await this.next({ state: "online" })).user;
  }

  /** As `connect`, without waiting to be let in. */
  dial() {
    this.tell(this.#connectOrder);
  }

  /** @param {Entry} order */
  tell(order) {
    this.#socket?.write(`${JSON.stringify(order)}\n`);
  }

  /**
   * The first report with these values.
   *
   * @param {Entry} values
   * @param {number} from
   */
  sees(values, from = 0) {
    const matches = (/** @type {Entry} */ report) =>
      Object.entries(values).every(([key, value]) => report[key] === value);
    return this.seen.find(JSON.stringify(values), matches, from);
  }

  /**
   * As `sees`, of what is reported from now on.
   *
   * @param {Entry} values
   */
  next(values) {
    return this.sees(values, this.seen.entries.length);
  }

  /** @param {string} kind */
  all(kind) {
    return this.seen.entries.filter(({ saw }) => saw === kind);
  }

  get texts() {
    return this.all("message").map(({ text }) => text);
  }

  get hasReconnected() {
    return this.all("state").some(({ state }) => state === "reconnecting");
  }

  /** @param {string} channel */
  async join(channel) {
    this.tell({ do: "join", channel });
    await this.sees({ saw: "joined", channel });
  }

  /**
   * The result, with `ok` or `error`.
   *
   * @param {string} op
   * @param {Entry} fields
   */
  attempt(op, fields = {}) {
    return this.order({ do: "call", op, fields });
  }

  /**
   * Gives a command that ends in a `result`, and returns that.
   *
   * @param {Entry} command
   */
  order(command) {
    const id = ++this.#calls;
    this.tell({ ...command, id });
    return this.sees({ saw: "result", id });
  }

  /**
   * @param {string} op
   * @param {Entry} fields
   * @returns {Promise<Entry>}
   */
  async call(op, fields = {}) {
    const { ok, error } = await this.attempt(op, fields);
    assert.ifError(error);
    return ok;
  }

  async stop() {
    this.#socket?.destroy();
    this.#control.close();
    await this.#game?.stop();
  }

  toString() {
    return `The driver reported:\n${this.seen}\nThe driver printed:\n${this.#game}`;
  }

  /** @param {Socket} socket */
  #adopt(socket) {
    this.#socket = socket.setNoDelay();
    const lines = createInterface({ input: socket });
    lines.on("error", (error) => this.seen.end(error.message));
    lines.on("line", async (line) => {
      const report = JSON.parse(line);
      this.seen.add(report);
      this.onReport(report);
      if (report.saw === "need_token") this.tell({ do: "token", token: await this.#tokens?.() });
    });
    this.seen.add({ saw: "driver" });
  }
}
