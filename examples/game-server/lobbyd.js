// All that a game server says to lobbyd.

import { call, Refusal } from "./http.js";

/** @typedef {{ id: string, team: string | null }} Player */
/** @typedef {{ id: string, version: number, members: Player[], teams: Record<string, number> }} Room */
/** @typedef {{ room: Room, match: string, roster: Player[] }} Match */
/** @typedef {{ pool: string, address: string, region?: string }} Registration */

const WAIT_MS = 25_000;

/**
 * For a call whose subject may have gone already, which is as good as success.
 * @param {unknown} error
 */
function unlessGone(error) {
  if (!(error instanceof Refusal && [404, 409].includes(error.status))) throw error;
}

export class Lobbyd {
  #api;
  #authorization;
  #path;
  #registration;

  /**
   * @param {string} url
   * @param {string} apiKey
   * @param {string} id this server's
   * @param {Registration} registration
   */
  constructor(url, apiKey, id, registration) {
    this.#api = `${url}/api/v1`;
    this.#authorization = `Bearer ${apiKey}`;
    this.#path = `/servers/${id}`;
    this.#registration = registration;
  }

  /**
   * Joins the pool as a free server, and waits for a match.
   * @param {AbortSignal} signal
   * @returns {Promise<Match | null>} null once `signal` has aborted, and the server has left the pool
   */
  async nextMatch(signal) {
    try {
      for (;;) {
        const match = await this.#renew({ wait_ms: WAIT_MS }, signal);
        if (match) return match;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    // A match may have come at this very moment, and its players are on their way.
    for (;;) {
      try {
        await this.#call("DELETE", `${this.#path}?if_free=true`);
        return null;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (error.status !== 409) return null;
      }
      const match = await this.#renew({});
      if (match) return match;
    }
  }

  /**
   * Yields the match whenever its room changes, until it is over. These calls also renew the server.
   * @param {Match} first
   */
  async *follow({ room, match }) {
    let { version } = room;
    for (;;) {
      const latest = await this.#renew({ room: room.id, match, version, wait_ms: WAIT_MS });
      if (!latest) return;
      version = latest.room.version;
      yield latest;
    }
  }

  /**
   * Frees the player's seat for a substitute. They lose the match, and get the queue's penalty.
   * @param {Match} match
   * @param {string} player
   */
  async reportDeserter({ room }, player) {
    const path = `/rooms/${room.id}/members/${encodeURIComponent(player)}?deserted=true`;
    await this.#call("DELETE", path).catch(unlessGone);
  }

  /**
   * Stops backfill, so that nobody enters whom the result would leave out.
   * @param {Match} match
   * @returns {Promise<Match | null>} the match as it stands then, or null if it is over
   */
  async closeRoster({ room, match }) {
    const body = { match, enabled: false };
    await this.#call("PUT", `/rooms/${room.id}/backfill`, { body }).catch(unlessGone);
    return this.#renew({ room: room.id, match });
  }

  /**
   * @param {Match} match
   * @param {{ ranks: Record<string, number>, result: unknown }} outcome
   */
  async finish({ room, match }, outcome) {
    const headers = { "idempotency-key": `finish ${match}` };
    await this.#call("POST", `/rooms/${room.id}/finish`, { body: { match, ...outcome }, headers });
  }

  /** Leaves the pool. A match that is still open ends with `server_lost`. */
  async leave() {
    await this.#call("DELETE", this.#path).catch(unlessGone);
  }

  /**
   * @param {{ wait_ms?: number, room?: string, match?: string, version?: number }} fields
   * @param {AbortSignal} [signal]
   */
  async #renew(fields, signal) {
    const body = { ...this.#registration, ...fields };
    const answer = await this.#call("PUT", this.#path, { body, waitMs: fields.wait_ms, signal });
    return /** @type {{ match: Match | null }} */ (answer).match;
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Parameters<typeof call>[2]} options
   */
  #call(method, path, options = {}) {
    const headers = { authorization: this.#authorization, ...options.headers };
    return call(method, this.#api + path, { ...options, headers });
  }
}
