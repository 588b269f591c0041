/** @import { Client, QueueInfo } from "../lobbyd.js" */
import { poll, readWhenOnline } from "./poll.js";
import { Signal } from "./signal.js";

const READ_EVERY_MS = 2000;

/** The game's queues. The library keeps the player's entry in one. */
export class Queues {
  /** @type {QueueInfo[]} */
  all = [];
  changed = new Signal();

  #clockOffset = 0;

  /** @param {Client} client */
  constructor(client) {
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
}
