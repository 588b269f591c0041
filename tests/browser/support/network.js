/** @import { AddressInfo, Socket } from "node:net" */
/** @import { Node } from "./cluster.js" */
import { once } from "node:events";
import { connect, createServer } from "node:net";

/** What lies between one browser and the nodes: a TCP relay that a test can break and re-route. */
export class Network {
  /** Where the browser finds it, after `listen`. */
  host = "";

  /** @type {Node | null} */
  #node = null;
  /** @type {Set<Socket>} */
  #sockets = new Set();
  /** @type {RegExp | null} */
  #firstToDrop = null;
  #droppingReplies = false;
  #server = createServer((browser) => this.#relay(browser));

  /** @returns {Promise<string>} The URL for the browser. */
  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.host = `127.0.0.1:${/** @type {AddressInfo} */ (this.#server.address()).port}`;
    return `http://${this.host}/`;
  }

  /**
   * Sends new connections to this node, as a load balancer would.
   *
   * @param {Node} node
   */
  routeTo(node) {
    this.#node = node;
    this.#firstToDrop = null;
    this.#droppingReplies = false;
  }

  /**
   * From the first frame that matches, requests still arrive, but nothing comes back. Starting at
   * once could drop the answer to one of the page's polls, behind which a message would wait.
   *
   * @param {RegExp} pattern
   */
  dropRepliesFrom(pattern) {
    this.#firstToDrop = pattern;
  }

  /** Breaks every connection, and refuses new ones until the next `routeTo`. */
  cut() {
    this.#node = null;
    for (const socket of this.#sockets) socket.destroy();
  }

  close() {
    this.cut();
    this.#server.close();
  }

  /** @param {Socket} browser */
  #relay(browser) {
    if (!this.#node) {
      browser.destroy();
      return;
    }
    const node = connect(this.#node.port, "127.0.0.1");
    browser.pipe(node);
    node.on("data", (bytes) => {
      if (this.#firstToDrop?.test(String(bytes))) this.#droppingReplies = true;
      if (!this.#droppingReplies) browser.write(bytes);
    });
    this.#endTogether(browser, node);
    this.#endTogether(node, browser);
  }

  /**
   * @param {Socket} socket
   * @param {Socket} other
   */
  #endTogether(socket, other) {
    this.#sockets.add(socket.setNoDelay());
    socket.on("error", () => other.destroy());
    socket.on("close", () => {
      this.#sockets.delete(socket);
      other.end();
    });
  }
}
