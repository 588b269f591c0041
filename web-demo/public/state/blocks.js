/** @import { Client, Message } from "../lobbyd.js" */
import { PagedList } from "./paged-list.js";
import { readWhenOnline } from "./poll.js";
import { Signal } from "./signal.js";

/** The users whom the player has blocked. */
export class Blocks {
  changed = new Signal();
  /** Somebody is no longer blocked. */
  lifted = new Signal();

  #client;
  /** @type {Set<string>} */
  #ids = new Set();
  #list = new PagedList(async (cursor) => {
    const { users, next } = await this.#client.user.blocks({ cursor, limit: 200 });
    return { items: users, next };
  });

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#list.changed.listen(() => this.#compare());
    /** No event tells of a change made on another device. */
    this.refresh = readWhenOnline(client, () => this.#list.showAll());
  }

  get users() {
    return this.#list.items ?? [];
  }

  /** @param {string} user */
  has(user) {
    return this.#ids.has(user);
  }

  /**
   * The server hides only what it sends after the block.
   *
   * @param {Message} message
   * @returns {Message}
   */
  screen(message) {
    return this.has(message.from?.id ?? "") ? { ...message, hidden: true } : message;
  }

  /** @param {string} user */
  async block(user) {
    await this.#client.user.block({ user });
    await this.#list.showAll();
  }

  /** @param {string} user */
  async unblock(user) {
    await this.#client.user.unblock({ user });
    await this.#list.showAll();
  }

  #compare() {
    const before = this.#ids;
    this.#ids = new Set(this.users.map(({ id }) => id));
    if ([...before].some((id) => !this.#ids.has(id))) this.lifted.emit();
    this.changed.emit();
  }
}
