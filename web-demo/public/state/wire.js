/** @import { Client } from "../lobbyd.js" */
import { Signal } from "./signal.js";

const SECRETS = new Set(["token", "session", "ticket", "password"]);
const MASK = "•••";

/** The ops and events that pass again and again, and would bury the rest. */
const ROUTINE = new Set([
  "relay.send",
  "relay.message",
  "shared.update",
  "ping",
  "presence.count",
  "chat.members",
  "chat.trending",
  "lobby.trending",
  "queue.list",
  "board.around",
  "item.catalog",
  "guild.watch",
  "guild.search",
  "guild.requests",
  "user.nearby",
  "lobby.nearby",
  "place.nearby",
  "mod.reports",
  "mod.mutes",
  "mod.bans",
  "mod.log",
]);

/**
 * @typedef {object} Frame
 * @property {"sent" | "reply" | "error" | "event"} kind
 * @property {string} name The op or the event.
 * @property {Record<string, unknown>} body Without its secrets.
 * @property {boolean} routine
 * @property {string} [code] An error's.
 */

/** The frames that pass over the player's sockets, made fit to show. */
export class Wire {
  /** @type {Signal<Frame>} */
  passed = new Signal();
  totals = { in: 0, out: 0 };

  /** @type {Map<unknown, string>} Ops that await their reply, by id. */
  #asked = new Map();

  /** @param {Client} client */
  constructor(client) {
    client.on("state", (state) => state === "reconnecting" && this.#asked.clear());
    client.on("frame", ({ direction, text }) => {
      this.totals[direction]++;
      this.passed.emit(this.#read(text, direction));
    });
  }

  /**
   * @param {string} text
   * @param {"in" | "out"} direction
   * @returns {Frame}
   */
  #read(text, direction) {
    const body = JSON.parse(text, (key, value) =>
      SECRETS.has(key) && typeof value === "string" ? MASK : value,
    );
    if (direction === "out") {
      if ("id" in body) this.#asked.set(body.id, body.op);
      return { kind: "sent", name: body.op, body, routine: ROUTINE.has(body.op) };
    }
    if (body.ev) return { kind: "event", name: body.ev, body, routine: ROUTINE.has(body.ev) };
    const name = this.#asked.get(body.id) ?? "reply";
    this.#asked.delete(body.id);
    if (body.error) {
      // This is how the page learns that a game has no items, guilds or locations.
      const routine = ROUTINE.has(name) && body.error.reason === "feature_off";
      return { kind: "error", name, body, routine, code: body.error.code };
    }
    return { kind: "reply", name, body, routine: ROUTINE.has(name) };
  }
}
