/** @import { Client, QueueInfo } from "../lobbyd.js" */
import { company } from "./own-party.js";
import { poll, readWhenOnline } from "./poll.js";
import { hasReason } from "./refusals.js";
import { Signal } from "./signal.js";

const READ_EVERY_MS = 2000;

/** The game's queues. The library keeps the player's entry in one. */
export class Queues {
  /** @type {QueueInfo[]} */
  all = [];
  changed = new Signal();

  #client;
  #clockOffset = 0;
  /** @type {Map<string, number>} By queue, when the player's penalty ends. Only a refusal tells. */
  #penalties = new Map();

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    const read = async () => {
      this.all = (await client.queue.list()).queues;
      this.changed.emit();
    };
    readWhenOnline(client, async () => {
      await read();
      if (this.all.length === 0) return;
      const sent = Date.now();
      const { ts } = await client.ping();
      // The least correction that puts the server's time between the request and its reply.
      this.#clockOffset = Math.max(0, ts - Date.now()) + Math.min(0, ts - sent);
    });
    poll(client, READ_EVERY_MS, async () => this.all.length > 0 && !client.seat.room && read());
    client.on("entry", () => this.changed.emit());
  }

  /** By the server's clock, which an entry's times are in. */
  get now() {
    return Date.now() + this.#clockOffset;
  }

  /** @param {string | undefined} name */
  get(name) {
    return this.all.find((queue) => queue.name === name);
  }

  /** Each that a queue has. */
  get roles() {
    return [...new Set(this.all.flatMap(({ roles }) => Object.keys(roles)))];
  }

  /** @param {string} queue */
  penaltyLeftMs(queue) {
    return Math.max(0, (this.#penalties.get(queue) ?? 0) - Date.now());
  }

  /**
   * @param {string} queue
   * @param {Record<string, string>} attributes
   * @param {string[]} roles
   */
  async join(queue, attributes, roles) {
    try {
      await this.#client.queue.join({ queue, attributes, roles, ...company(this.#client) });
      this.#penalties.delete(queue);
    } catch (error) {
      if (hasReason(error, "penalized") && !error.user) {
        this.#penalties.set(queue, Date.now() + (error.retry_after_ms ?? 0));
      }
      throw error;
    }
  }
}
