// The REST API of the SDK sidecar that Agones runs beside each game server.

import { setTimeout as sleep } from "node:timers/promises";

import { call } from "./http.js";

/** @typedef {{ address?: string, ports?: { port: number }[] }} Status */
/** @typedef {{ object_meta: { name: string }, status: Status }} GameServer */

const HEALTH_MS = 2000;
const POLL_MS = 200;

export class Agones {
  #url;

  /** @param {string} port the sidecar's */
  constructor(port) {
    this.#url = `http://localhost:${port}`;
  }

  /** Tells Agones that the server is ready, and learns its name and where players can reach it. */
  async ready() {
    this.#keepHealthy();
    await this.#post("/ready");
    for (;;) {
      const answer = await call("GET", `${this.#url}/gameserver`, {});
      const { object_meta: meta, status } = /** @type {GameServer} */ (answer);
      const port = status.ports?.[0]?.port;
      if (status.address && port)
        return { id: meta.name, address: `http://${status.address}:${port}` };
      await sleep(POLL_MS);
    }
  }

  /** Keeps a fleet that shrinks or updates from stopping this server, and has it start another. */
  async allocate() {
    await this.#post("/allocate");
  }

  async shutdown() {
    await this.#post("/shutdown");
  }

  async #keepHealthy() {
    for (;;) {
      await this.#post("/health");
      await sleep(HEALTH_MS);
    }
  }

  /** @param {string} path */
  #post(path) {
    return call("POST", this.#url + path, { body: {} });
  }
}
