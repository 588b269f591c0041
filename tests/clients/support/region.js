/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @import { AddressInfo } from "node:net" */
import { once } from "node:events";
import { createServer } from "node:http";

/** The HTTP endpoint that a studio has in a region. It sends no CORS headers. */
export class Region {
  url = "";
  connections = 0;
  /** @type {string[]} Of each request. */
  paths = [];

  #server = createServer();
  /** Resolves at the first request. */
  asked = once(this.#server, "request");

  /** @param {(earlier: number, request: IncomingMessage) => unknown} delay Each answer awaits it. */
  constructor(delay) {
    this.#server.on("connection", () => this.connections++);
    this.#server.on("request", async (request, /** @type {ServerResponse} */ response) => {
      await delay(this.paths.push(request.url ?? "") - 1, request);
      response.end("ok");
    });
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {AddressInfo} */ (this.#server.address());
    this.url = `http://127.0.0.1:${port}/ping?from=game`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }
}
