/** @import { Options } from "../../../web-demo/public/lobbyd.js" */
/** @import { Node } from "../../browser/support/cluster.js" */
import { WebSocket } from "ws";
import { Client } from "../../../web-demo/public/lobbyd.js";
import build from "../../browser/support/build.js";
import { Cluster } from "../../browser/support/cluster.js";
import { untilReady } from "../../browser/support/ready.js";
import { socketUrl } from "../support/peer.js";

/** A Redis and a node, with the clients that a test makes in its own process. */
export class Server {
  /** @type {Client[]} */
  #clients = [];

  /**
   * @param {Cluster} cluster
   * @param {Node} node
   */
  constructor(cluster, node) {
    this.cluster = cluster;
    this.node = node;
    this.url = socketUrl(node);
  }

  /** @param {string} settings In TOML. */
  static async start(settings = "") {
    build();
    const cluster = new Cluster();
    try {
      await cluster.startRedis();
      const node = await cluster.startNode(settings);
      await untilReady(node);
      return new Server(cluster, node);
    } catch (error) {
      await cluster.stop();
      throw error;
    }
  }

  /** @param {Options} options */
  client(options, url = this.url) {
    const client = new Client(url, { WebSocket, ...options });
    this.#clients.push(client);
    return client;
  }

  /**
   * @param {string} id
   * @param {string[]} roles
   */
  user(id, roles = []) {
    return this.client({ token: this.cluster.token({ sub: id, name: id, roles }) });
  }

  stop() {
    for (const client of this.#clients) client.close();
    return this.cluster.stop();
  }
}

/**
 * Waits for the change after which the condition holds, unless it holds already.
 *
 * @param {{ on(name: "change", handler: () => void): () => void }} state
 * @param {() => unknown} holds
 * @returns {Promise<void>}
 */
export function until(state, holds) {
  return new Promise((resolve) => {
    const check = () => {
      if (!holds()) return;
      stop();
      resolve();
    };
    const stop = state.on("change", check);
    check();
  });
}
