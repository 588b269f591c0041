// Every call that the game server makes to lobbyd.

import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {{ id: string, name: string, team: string }} Player
 * @typedef {{ match: string, room: { id: string }, roster: Player[] }} Match
 */

/** One game server's place in the pool that lobbyd.toml names. */
export class Pool {
  /** @param {{ url: string, key: string, id: string, address: string }} options */
  constructor({ url, key, id, address }) {
    this.url = url;
    this.key = key;
    this.path = `/servers/${id}`;
    this.registration = { pool: "tug", address, wait_ms: 25_000 };
  }

  /** Ends any match that an earlier process with this id was playing, so that its players can queue again. */
  async leave() {
    await this.#call("DELETE", this.path, undefined, [404]);
  }

  /** @returns {Promise<Match>} */
  async nextMatch() {
    for (;;) {
      const { match } = await this.#call("PUT", this.path, this.registration);
      if (match) return match;
    }
  }

  /**
   * Resolves when lobbyd has ended the match. Without these calls, lobbyd would take the server for lost.
   * @param {Match} match
   */
  async follow({ room, match }) {
    const body = { ...this.registration, room: room.id, match };
    while ((await this.#call("PUT", this.path, body)).match);
  }

  /**
   * Makes a player lose the match, and get the queue's penalty. They may have left the room already.
   * @param {Match} match
   * @param {string} player
   */
  async reportDeserter({ room }, player) {
    const path = `/rooms/${room.id}/members/${encodeURIComponent(player)}?deserted=true`;
    await this.#call("DELETE", path, undefined, [404, 409]);
  }

  /**
   * Moves the ratings, and tells the players. lobbyd refuses the result of a match that it no longer knows.
   * @param {Match} match
   * @param {string | null} winner
   */
  async finish({ room, match }, winner) {
    const ranks = { red: winner === "blue" ? 2 : 1, blue: winner === "red" ? 2 : 1 };
    await this.#call(
      "POST",
      `/rooms/${room.id}/finish`,
      { match, ranks, result: { winner } },
      [404, 409],
    );
  }

  /**
   * Repeats a request until lobbyd accepts or refuses it. Each request above is safe to repeat.
   * @param {string} method
   * @param {string} path
   * @param {object | undefined} body
   * @param {number[]} harmless The statuses of refusals that need no action.
   * @returns {Promise<{ match?: Match | null }>}
   */
  async #call(method, path, body, harmless = []) {
    for (;;) {
      let status, text;
      try {
        const response = await fetch(`${this.url}/api/v1${path}`, {
          method,
          headers: { authorization: `Bearer ${this.key}`, "content-type": "application/json" },
          body: JSON.stringify(body),
          signal: AbortSignal.timeout(35_000),
        });
        [status, text] = [response.status, await response.text()];
      } catch (error) {
        [status, text] = [503, String(error)];
      }
      if (status === 200) return JSON.parse(text);
      if (harmless.includes(status)) return {};
      if (status < 500 && status !== 429)
        throw new Error(`${method} ${path} gave ${status}: ${text}`);
      console.warn(`Repeating ${method} ${path}: ${text}`);
      await sleep(1000);
    }
  }
}
