/** @import { AddressInfo } from "node:net" */
/** @import { Node } from "../../browser/support/cluster.js" */
/** @import { Entry } from "./journal.js" */
import { once } from "node:events";
import { WebSocket, WebSocketServer } from "ws";
import { Journal } from "./journal.js";
import { socketUrl } from "./peer.js";

const CODES_NEVER_SENT = [1005, 1006];

/**
 * A reply that says when its login ends. The node still goes by the token, which no stall outlasts.
 *
 * @param {Entry} reply
 * @param {number} expires
 */
export function withExpiry(reply, expires) {
  return JSON.stringify({ ...reply, ok: { ...reply.ok, expires } });
}

/** A relay in front of a node, which records the frames and can change what the node says. */
export class Tap {
  /** `{request}`, `{reply, to: request}` and `{event}`. Binary frames pass unrecorded. */
  frames = new Journal();
  /**
   * What the client gets in place of a frame: other text, a close code, or null to break the socket.
   *
   * @type {(frame: Entry, text: string) => string[] | number | null}
   */
  rewrite = (_frame, text) => [text];

  #node;
  #server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  /** @type {Set<WebSocket>} */
  #sockets = new Set();

  /** @param {Node} node */
  constructor(node) {
    this.#node = node;
    this.#server.on("connection", (client) => this.#relay(client));
  }

  async listen() {
    await once(this.#server, "listening");
  }

  /** @returns {Node} Stands in for the node, after `listen`. */
  get node() {
    return { ...this.#node, port: /** @type {AddressInfo} */ (this.#server.address()).port };
  }

  /**
   * @param {string} op
   * @returns {Entry[]}
   */
  requests(op) {
    return this.frames.entries.flatMap(({ request }) => (request?.op === op ? [request] : []));
  }

  /**
   * Answers requests with the code that `choose` gives, if any, in place of the node's reply.
   *
   * @param {(request: Entry) => string | false | undefined} choose
   */
  refuse(choose) {
    this.rewrite = ({ to }, text) => {
      const code = to && choose(to);
      return [code ? JSON.stringify({ id: to.id, error: { code, message: "refused" } }) : text];
    };
  }

  /** @param {string | Buffer} frame Goes to the client as if from the node. */
  send(frame) {
    for (const socket of this.#server.clients) socket.send(frame);
  }

  /** The open sockets carry nothing more, not even a close. New ones work. */
  freeze() {
    for (const socket of this.#sockets) socket.removeAllListeners("close").pause();
  }

  /** @param {number} code Waits for a pong, as Godot drops what arrives together with a close. */
  close(code) {
    for (const socket of this.#server.clients) socket.once("pong", () => socket.close(code)).ping();
  }

  cut() {
    for (const socket of this.#sockets) socket.terminate();
    this.#sockets.clear();
  }

  stop() {
    this.cut();
    this.#server.close();
  }

  toString() {
    return `The wire carried:\n${this.frames}`;
  }

  /** @param {WebSocket} client */
  #relay(client) {
    const node = new WebSocket(socketUrl(this.#node));
    const opened = new Promise((resolve) => node.on("open", resolve));
    /** @type {Map<unknown, Entry>} */
    const requests = new Map();
    client.on("message", (bytes, isBinary) => {
      if (isBinary) return void opened.then(() => node.send(bytes));
      const request = JSON.parse(String(bytes));
      requests.set(request.id, request);
      this.frames.add({ request });
      opened.then(() => node.send(String(bytes)));
    });
    node.on("message", (bytes, isBinary) => {
      if (isBinary) return client.send(bytes);
      const frame = JSON.parse(String(bytes));
      const entry = frame.ev ? { event: frame } : { reply: frame, to: requests.get(frame.id) };
      const texts = this.rewrite(entry, String(bytes));
      if (!texts) client.terminate();
      else if (typeof texts === "number") client.close(texts);
      else for (const text of texts) client.send(text);
      this.frames.add(entry);
    });
    this.#endTogether(client, node);
    this.#endTogether(node, client);
  }

  /**
   * @param {WebSocket} socket
   * @param {WebSocket} other
   */
  #endTogether(socket, other) {
    this.#sockets.add(socket);
    socket.on("error", () => other.terminate());
    socket.on("close", (code) =>
      CODES_NEVER_SENT.includes(code) ? other.terminate() : other.close(code),
    );
  }
}
