/** @import { Node } from "../../browser/support/cluster.js" */
/** @import { Entry } from "./journal.js" */
import assert from "node:assert/strict";
import { once } from "node:events";
import { WebSocket } from "ws";
import { Journal } from "./journal.js";

/** @param {{ port: number }} listener */
export function socketUrl({ port }) {
  return `ws://127.0.0.1:${port}/ws`;
}

/** Another player, who speaks the protocol with no library. */
export class Peer {
  /** Each frame, a binary one as `{bytes}` in hex, and at the end `{closed: code}`. */
  received = new Journal();

  #socket;
  #requests = 0;

  /** @param {Node} node */
  constructor(node) {
    this.#socket = new WebSocket(socketUrl(node))
      .on("message", (/** @type {Buffer} */ frame, isBinary) =>
        this.received.add(
          isBinary
            ? { bytes: frame.toString("hex", 2 + frame.readUInt8(1)) }
            : JSON.parse(String(frame)),
        ),
      )
      .on("error", (error) => this.received.end(error.message))
      .on("close", (code) => {
        this.received.add({ closed: code });
        this.received.end(`the peer's socket closed with ${code}`);
      });
  }

  /** @param {Entry} credentials */
  async logIn(credentials) {
    await once(this.#socket, "open");
    await this.call("hello", credentials);
  }

  /**
   * Repeats the request while the node finds its Redis again.
   *
   * @param {string} op
   * @param {Entry} fields
   * @returns {Promise<Entry>}
   */
  async call(op, fields = {}) {
    const nonce = `peer-${this.#requests}`;
    for (let attempts = 1; ; attempts++) {
      const id = ++this.#requests;
      this.#socket.send(JSON.stringify({ id, op, nonce, ...fields }));
      const { ok, error } = await this.received.find(`the peer's ${op}`, (got) => got.id === id);
      if (error?.code === "unavailable" && attempts < 20) continue;
      assert.ifError(error);
      return ok;
    }
  }

  /**
   * @param {string} channel
   * @param {string[]} texts
   */
  async say(channel, ...texts) {
    for (const text of texts) await this.call("chat.send", { channel, text });
  }

  /**
   * @param {string} channel
   * @returns {Promise<string[]>}
   */
  async history(channel) {
    const { messages } = await this.call("chat.history", { channel });
    return messages.map((/** @type {Entry} */ message) => message.text);
  }

  /** @param {Entry | Buffer} frame Sent as it is, with no id. */
  tell(frame) {
    this.#socket.send(frame instanceof Buffer ? frame : JSON.stringify(frame));
  }

  /**
   * The data, or the bytes in hex, of each relay message.
   *
   * @param {string} last
   */
  async relayedUntil(last) {
    const content = (/** @type {Entry} */ frame) =>
      frame.ev === "relay.message" ? frame.data : frame.bytes;
    await this.received.find(`the relayed ${last}`, (frame) => content(frame) === last);
    return this.received.entries.map(content).filter((one) => one !== undefined);
  }

  stop() {
    this.#socket.terminate();
  }
}
